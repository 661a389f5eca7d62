# He et al., Table 5: Matterport3D, and the two lower views of 3D60's Matterport3D part.
# The paper gives the batch, the rate and its decay. The rest are Detectron2's defaults for DeepLab.
architecture: pano-resnet50
settings: {normalised: true, normal_head: true, plane_head: true}
data:
  - {kind: matterport3d, path: matterport3d, split: train}
  - {kind: 3d60, path: 3d60, split: Matterport3D, weight: 2}
validation:
  - {kind: matterport3d, path: matterport3d, split: val}
optimiser: sgd
learning_rate: 0.01
warmup_steps: 1000
decay: polynomial
weight_decay: 0.0001
gradient_limit: 0
save_every: 500
validate_every: 10000
phases:
  - {steps: 90000, batch: 16}
