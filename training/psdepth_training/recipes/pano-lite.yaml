# The shipped panorama weights.
architecture: pano-lite
earlier_runs:
  - pano-lite-first
  # More homes, and a lean towards the nearer of two guesses.
  - seed: 1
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
  # The denser horizon and the two further heads, on what robots see.
  - settings: {dense_horizon: true, margin_head: true, zenith_head: true}
    grow: true
    seed: 2
    data:
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.12}
      - {kind: rendered, path: rendered/pano, scenes: 200, weight: 0.12, style: busy}
      - {kind: rendered, path: rendered/pano, scenes: 260, weight: 0.17, style: fitted}
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.17, style: robot}
      - {kind: rendered, path: rendered/pano, scenes: 400, weight: 0.22, style: city}
      - {kind: rendered, path: rendered/pano, scenes: 360, weight: 0.2, style: halls}
    horizon_weight: 1.5
    overshoot_penalty: 0.2
    learning_rate: 0.002
    weight_decay: 0.1
    warmup_steps: 50
    decay_steps: 1
    phases:
      - {steps: 1400, batch: 8}
  # Ground that is not flat.
  - seed: 3
    data:
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.13}
      - {kind: rendered, path: rendered/pano, scenes: 200, weight: 0.13, style: busy}
      - {kind: rendered, path: rendered/pano, scenes: 260, weight: 0.19, style: fitted}
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.15, style: robot}
      - {kind: rendered, path: rendered/pano, scenes: 200, weight: 0.06, style: city}
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.18, style: banked-city}
      - {kind: rendered, path: rendered/pano, scenes: 360, weight: 0.16, style: halls}
    horizon_weight: 1.5
    overshoot_penalty: 0.6
    learning_rate: 0.0018
    weight_decay: 0.1
    warmup_steps: 20
    decay_steps: 4600
    phases:
      - {steps: 4800, batch: 8}
  # More bare homes, and boxes that cast no shadow.
  - seed: 5
    data:
      - {kind: rendered, path: rendered/pano, scenes: 480, weight: 0.23}
      - {kind: rendered, path: rendered/pano, scenes: 200, weight: 0.12, style: busy}
      - {kind: rendered, path: rendered/pano, scenes: 260, weight: 0.16, style: fitted}
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.11, style: robot}
      - {kind: rendered, path: rendered/pano, scenes: 130, weight: 0.08, style: shadowless}
      - {kind: rendered, path: rendered/pano, scenes: 200, weight: 0.05, style: city}
      - {kind: rendered, path: rendered/pano, scenes: 240, weight: 0.14, style: banked-city}
      - {kind: rendered, path: rendered/pano, scenes: 360, weight: 0.11, style: halls}
    horizon_weight: 1.0
    overshoot_penalty: 0.5
    learning_rate: 0.0014
    weight_decay: 0.1
    warmup_steps: 50
    phases:
      - {steps: 5500, batch: 8}
# Only the confidence and the margin, on a kind of place and on scenes that are new to the network.
calibrate: true
settings: {scaled_tolerance: true, hides_carrier: true}
seed: 4
data:
  - {kind: rendered, path: rendered/pano, scenes: 20, seed: 3, weight: 0.4, style: car-parks}
  - {kind: rendered, path: rendered/pano, scenes: 30, seed: 3, weight: 0.4, style: fitted}
  - {kind: rendered, path: rendered/pano, scenes: 15, seed: 3, weight: 0.2, style: banked-city}
learning_rate: 0.001
warmup_steps: 10
phases:
  - {steps: 150, batch: 8, freeze_norm: true}
