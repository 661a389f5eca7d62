# The shipped panorama weights. It follows `psdepth train pano-lite-first -o first`.
architecture: pano-lite
start_from: first/weights.safetensors
seed: 1
data:
  - {kind: rendered, path: rendered/pano, scenes: 900, weight: 0.7}
  - {kind: rendered, path: rendered/pano, scenes: 450, weight: 0.3, busy: true}
without: [flip]
caution: 1.5
learning_rate: 0.0007
weight_decay: 0.1
warmup_steps: 20
save_every: 100
phases:
  - {steps: 520, batch: 8}
