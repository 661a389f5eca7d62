# The first of the runs that make the shipped panorama weights.
architecture: pano-lite
data:
  - {kind: rendered, path: rendered/pano, scenes: 900, weight: 0.55}
  - {kind: rendered, path: rendered/pano, scenes: 450, weight: 0.45, style: busy}
without: [flip]
learning_rate: 0.003
weight_decay: 0.1
warmup_steps: 50
decay_steps: 2000
save_every: 100
phases:
  - {steps: 2900, batch: 8}
