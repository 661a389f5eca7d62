"""A frame's two views, and the rig that took them."""

from dataclasses import dataclass

import numpy as np

from depth_core.errors import InputError
from depth_core.pictures.arrays import as_rgb

from .calibration import StereoRig
from .drift import NO_DRIFT, Drift

MAX_PAIR_PIXELS = 5120 * 3200


@dataclass(frozen=True)
class StereoPair:
    left: np.ndarray  # 8-bit RGB
    right: np.ndarray
    rig: StereoRig
    stamp: int = 0  # nanoseconds
    corrected: Drift = NO_DRIFT  # what has been taken out of `right`
    pose: np.ndarray | None = None  # 4×4: the left optical frame on the robot's base, if TF gives it


def as_pair(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both views as 8-bit RGB of one size."""
    left, right = as_rgb(left, right, limit=MAX_PAIR_PIXELS)
    if left.shape != right.shape:
        sizes = [f"{view.shape[1]}×{view.shape[0]}" for view in (left, right)]
        raise InputError(f"the left image is {sizes[0]} but the right is {sizes[1]}: both cameras must give one size")
    return left, right
