# Yang et al., appendix D.1. Switch a part off with --set, as docs/training.md lists.
architecture: hsm
data:
  - {kind: sceneflow, path: sceneflow, split: train, scale: [0.9, 4.8]}
  - {kind: middlebury, path: MiddEval3/trainingF, scale: [0.225, 1.2]}
  - {kind: hr-vs, path: carla-highres, scale: [0.225, 1.2]}
  - {kind: kitti2015, path: kitti2015, split: train, scale: [0.9, 4.8]}
  - {kind: eth3d, path: eth3d, split: train, scale: [0.9, 4.8]}
validation:
  - {kind: middlebury, path: middlebury-additional}
optimiser: adam
learning_rate: 0.001
warmup_steps: 0
decay: tenth
decay_steps: 10000
weight_decay: 0
gradient_limit: 0
save_every: 500
validate_every: 10000
phases:
  - {steps: 60000, batch: 8, crop: [576, 768], search: 768}
