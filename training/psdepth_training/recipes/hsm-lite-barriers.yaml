# The third of the four runs that make the shipped stereo weights. It follows `psdepth train hsm-lite -o second`.
architecture: hsm-lite
start_from: second/weights.safetensors
seed: 2
data:
  - {kind: rendered, path: rendered/stereo, scenes: 120, seed: 2, weight: 0.4}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.3, style: busy}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.3, style: fitted}
smooth_l1_beta: 0.6
learning_rate: 0.001
warmup_steps: 50
decay_steps: 3600
phases:
  - {steps: 3800, batch: 2, crop: [256, 512], freeze_norm: true, lens_flaws: true, barriers: 0.45}
  - {steps: 1000, batch: 2, crop: [256, 512], freeze_norm: true, lens_flaws: true, barriers: 0.3, near_occluders: true}
