# Adapts the shipped panorama weights to your own depth panoramas: --data is their folder.
architecture: pano-lite
start_from: shipped
data:
  - {kind: pano-folder, split: train}
learning_rate: 0.0004
warmup_steps: 20
phases:
  - {steps: 400, batch: 8, freeze_norm: true}
