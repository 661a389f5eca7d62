# The shipped panorama weights.
architecture: pano-lite
data:
  - {kind: rendered, path: rendered/pano, scenes: 900}
without: [flip]
learning_rate: 0.003
weight_decay: 0.1
warmup_steps: 50
decay_steps: 1800
save_every: 100
phases:
  - {steps: 2600, batch: 8}
