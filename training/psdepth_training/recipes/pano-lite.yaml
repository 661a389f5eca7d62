# The shipped panorama weights. It follows `psdepth train pano-lite-first -o first`.
architecture: pano-lite
start_from: first/weights.safetensors
seed: 1
data:
  - {kind: rendered, path: rendered/pano, scenes: 900, weight: 0.42}
  - {kind: rendered, path: rendered/pano, scenes: 450, weight: 0.28, style: busy}
  - {kind: rendered, path: rendered/pano, scenes: 300, weight: 0.3, style: fitted}
without: [flip]
overshoot_penalty: 0.4
learning_rate: 0.0018
weight_decay: 0.1
warmup_steps: 30
save_every: 100
phases:
  - {steps: 3200, batch: 8}
