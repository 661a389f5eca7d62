# The second of the four runs that make the shipped stereo weights. It follows `psdepth train hsm-lite-first -o first`.
architecture: hsm-lite
start_from: first/weights.safetensors
grow: true
seed: 1
data:
  - {kind: rendered, path: rendered/stereo, scenes: 360, weight: 0.4}
  - {kind: rendered, path: rendered/stereo, scenes: 190, weight: 0.3, style: busy}
  - {kind: rendered, path: rendered/stereo, scenes: 130, weight: 0.3, style: fitted}
smooth_l1_beta: 0.6
learning_rate: 0.002
warmup_steps: 50
decay_steps: 6000
phases:
  - {steps: 3600, batch: 3, crop: [192, 416]}
  - {steps: 3000, batch: 2, crop: [288, 512], freeze_norm: true, lens_flaws: true}
  - {steps: 900, batch: 2, crop: [288, 512], freeze_norm: true, lens_flaws: true, near_occluders: true}
