"""The augmentation of the HSM paper's appendix B.2."""

from collections.abc import Collection

import cv2
import numpy as np
from numpy.random import Generator

from .photometric import jittered
from ..recipes.recipe import Augmentation
from ..datasets.samples import StereoSample
from .warping import warped_disparity, warped_picture

LARGEST_DROP, LARGEST_ROLL = 2.0, 0.1  # pixels, and degrees
MASK_SIDES = (50, 150)


def augmented(
    rng: Generator,
    sample: StereoSample,
    crop: tuple[int, int],
    scales: tuple[float, float],
    without: Collection[Augmentation],
) -> StereoSample:
    size, source = np.array(crop[::-1]), np.array(sample.disparity.shape[::-1])
    scale = 1.0 if "scale" in without else rng.uniform(*scales)
    slack = np.maximum(source - size / scale, 0)
    corner = np.floor(slack / 2 if "crop" in without else rng.uniform(0, slack))
    to_source = np.array([[1 / scale, 0, corner[0]], [0, 1 / scale, corner[1]], [0, 0, 1]])
    rig_error = np.eye(3)
    if "y_disparity" not in without and rng.random() < 0.5:
        rig_error[:2] = cv2.getRotationMatrix2D((source / 2).tolist(), rng.uniform(-LARGEST_ROLL, LARGEST_ROLL), 1)
        rig_error[1, 2] += rng.uniform(-LARGEST_DROP, LARGEST_DROP)
    left, right = (
        warped_picture(sample.left, to_source, crop),
        warped_picture(sample.right, rig_error @ to_source, crop),
    )
    if "colour" not in without:
        left, right = jittered(rng, left), jittered(rng, right)
    if "masking" not in without and rng.random() < 0.5:
        sides = np.minimum(rng.integers(MASK_SIDES[0], MASK_SIDES[1] + 1, 2), np.array(crop) // 2)
        top, start = rng.integers(0, crop - sides + 1)
        right[top : top + sides[0], start : start + sides[1]] = right.mean((0, 1))
    return StereoSample(left, right, warped_disparity(sample.disparity, to_source, crop))
