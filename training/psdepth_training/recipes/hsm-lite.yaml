# The shipped stereo weights.
architecture: hsm-lite
earlier_runs:
  - hsm-lite-first
  # Planes, lens flaws, and things that are too near to match.
  - grow: true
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
  # Rails, fences, meshes and tiles.
  - seed: 2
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
  # The doubt about what is too near, which barriers wear down.
  - settings: {scaled_tolerance: true}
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
  # All of that, with cities and halls.
  - seed: 4
    data:
      - {kind: rendered, path: rendered/stereo, scenes: 120, seed: 2, weight: 0.24}
      - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.22, style: busy}
      - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.2, style: fitted}
      - {kind: rendered, path: rendered/stereo, scenes: 100, seed: 2, weight: 0.2, style: city}
      - {kind: rendered, path: rendered/stereo, scenes: 70, seed: 2, weight: 0.14, style: halls}
    smooth_l1_beta: 0.6
    learning_rate: 0.0008
    warmup_steps: 50
    decay_steps: 6000
    phases:
      - {steps: 7000, batch: 2, crop: [256, 512], freeze_norm: true, lens_flaws: true, barriers: 0.25, near_occluders: true}
# The doubt about what is too near, once more.
seed: 5
data:
  - {kind: rendered, path: rendered/stereo, scenes: 120, seed: 2, weight: 0.24}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.22, style: busy}
  - {kind: rendered, path: rendered/stereo, scenes: 90, seed: 2, weight: 0.2, style: fitted}
  - {kind: rendered, path: rendered/stereo, scenes: 100, seed: 2, weight: 0.2, style: city}
  - {kind: rendered, path: rendered/stereo, scenes: 70, seed: 2, weight: 0.14, style: halls}
smooth_l1_beta: 0.6
learning_rate: 0.0003
warmup_steps: 20
phases:
  - {steps: 300, batch: 2, crop: [256, 512], freeze_norm: true, lens_flaws: true, barriers: 0.12, near_occluders: true}
