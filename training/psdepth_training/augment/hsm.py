"""The augmentation of the HSM paper's appendix B.2."""

from collections.abc import Collection

import cv2
import numpy as np
from numpy.random import Generator

from ..datasets.samples import StereoSample
from .choices import Augmentation, happens
from .photometric import jittered
from .warping import warped_disparity, warped_picture

MISALIGNMENT_CHANCE = 0.5  # a rig whose calibration has drifted
LARGEST_DROP = 2.0  # pixels
LARGEST_ROLL = 0.1  # degrees
MASK_CHANCE = 0.5  # something that hides a part of the right view
MASK_SIDES = (50, 150)  # pixels


def augmented(
    rng: Generator,
    sample: StereoSample,
    crop: tuple[int, int],
    scales: tuple[float, float],
    without: Collection[Augmentation],
) -> StereoSample:
    size = np.array(crop[::-1])
    source_size = np.array(sample.disparity.shape[::-1])
    scale = 1.0 if "scale" in without else rng.uniform(*scales)
    margin = np.maximum(source_size - size / scale, 0)
    corner = np.floor(margin / 2 if "crop" in without else rng.uniform(0, margin))
    to_source = np.array([[1 / scale, 0, corner[0]], [0, 1 / scale, corner[1]], [0, 0, 1]])
    rig_error = np.eye(3)
    if "y_disparity" not in without and happens(rng, MISALIGNMENT_CHANCE):
        rig_error[:2] = cv2.getRotationMatrix2D((source_size / 2).tolist(), rng.uniform(-LARGEST_ROLL, LARGEST_ROLL), 1)
        rig_error[1, 2] += rng.uniform(-LARGEST_DROP, LARGEST_DROP)
    left = warped_picture(sample.left, to_source, crop)
    right = warped_picture(sample.right, rig_error @ to_source, crop)
    if "colour" not in without:
        left, right = jittered(rng, left), jittered(rng, right)
    if "masking" not in without and happens(rng, MASK_CHANCE):
        sides = np.minimum(rng.integers(MASK_SIDES[0], MASK_SIDES[1] + 1, 2), np.array(crop) // 2)
        top, start = rng.integers(0, crop - sides + 1)
        right[top : top + sides[0], start : start + sides[1]] = right.mean((0, 1))
    return StereoSample(left, right, warped_disparity(sample.disparity, to_source, crop))
