# The last of the four runs that make the shipped stereo weights. It follows `psdepth train hsm-lite-barriers -o third`,
# and restores the doubt about things that are too near to match, which barriers wear down.
architecture: hsm-lite
settings: {scaled_tolerance: true}
start_from: third/weights.safetensors
seed: 3
data:
  - {kind: rendered, path: rendered/stereo, scenes: 120, seed: 2, weight: 0.4}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.3, style: busy}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.3, style: fitted}
smooth_l1_beta: 0.6
learning_rate: 0.0003
warmup_steps: 20
phases:
  - {steps: 500, batch: 2, crop: [256, 512], freeze_norm: true, lens_flaws: true, barriers: 0.2, near_occluders: true}
