# A few minutes on a CPU, to see that pano-resnet50 learns. It is not the paper's recipe.
architecture: pano-resnet50
settings: {height: 64}
data:
  - {kind: rendered, path: rendered/pano, scenes: 100}
validation:
  - {kind: rendered, path: rendered/pano, scenes: 8, seed: 1}
optimiser: adam
weight_decay: 0
learning_rate: 0.001
warmup_steps: 10
phases:
  - {steps: 120, batch: 8}
