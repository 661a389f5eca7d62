# A few minutes on a CPU, to see that hsm learns. It is not the paper's recipe.
architecture: hsm
data:
  - {kind: rendered, path: rendered/stereo, scenes: 100, scale: [0.7, 1.3]}
validation:
  - {kind: rendered, path: rendered/stereo, scenes: 8, seed: 1}
without: [colour, masking]
learning_rate: 0.004
warmup_steps: 10
phases:
  - {steps: 240, batch: 4, crop: [64, 320], search: 128}
  - {steps: 40, batch: 2, crop: [128, 384], search: 128, freeze_norm: true}
