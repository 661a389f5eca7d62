# Adapts the shipped stereo weights to your own pairs: --data is their folder.
architecture: hsm-lite
start_from: shipped
data:
  - {kind: stereo-folder, split: train}
learning_rate: 0.0004
warmup_steps: 20
phases:
  - {steps: 1000, batch: 4, crop: [192, 448], freeze_norm: true}
