# The first of the runs that make the shipped stereo weights.
architecture: hsm-lite
settings: {surfaces: false}
data:
  - {kind: rendered, path: rendered/stereo, scenes: 360, weight: 0.55}
  - {kind: rendered, path: rendered/stereo, scenes: 190, weight: 0.45, style: busy}
learning_rate: 0.004
decay_steps: 7400
phases:
  - {steps: 3500, batch: 4, crop: [128, 320]}
  - {steps: 6000, batch: 3, crop: [192, 384]}
  - {steps: 1400, batch: 2, crop: [256, 576], freeze_norm: true}
