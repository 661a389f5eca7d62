# A few minutes on a CPU, to see that hsm learns. It is not the paper's recipe.
architecture: hsm
data:
  - {kind: rendered, path: rendered/stereo, scenes: 100, scale: [0.7, 1.3]}
validation:
  - {kind: rendered, path: rendered/stereo, scenes: 8, seed: 1}
learning_rate: 0.004
warmup_steps: 10
phases:
  - {steps: 150, batch: 2, crop: [128, 384], search: 128}
