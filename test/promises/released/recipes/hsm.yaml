# Yang et al., appendix B.2: five sets of equal share, and ten epochs of 170,000 samples.
# The scale ranges are those of the authors' code for a search of 768.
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
decay_steps: 7083
weight_decay: 0
gradient_limit: 0
save_every: 500
validate_every: 7083
phases:
  - {steps: 70830, batch: 24, crop: [576, 768], search: 768}
