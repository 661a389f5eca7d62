# The shipped stereo weights.
architecture: hsm-lite
data:
  - {kind: rendered, path: rendered/stereo, scenes: 360}
learning_rate: 0.004
decay_steps: 4500
phases:
  - {steps: 5000, batch: 4, crop: [128, 320]}
  - {steps: 3000, batch: 4, crop: [160, 448]}
  - {steps: 800, batch: 3, crop: [224, 512], freeze_norm: true}
