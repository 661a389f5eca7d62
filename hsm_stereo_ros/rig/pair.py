"""A frame's two views, and the rig that took them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depth_core.errors import InputError
from depth_core.pictures.arrays import as_rgb

from .calibration import StereoRig
from .drift import NO_DRIFT, Drift
from .rectification import Rectification

MAX_PAIR_PIXELS = 5120 * 3200


@dataclass(frozen=True)
class StereoPair:
    left: np.ndarray  # 8-bit RGB
    right: np.ndarray
    rig: StereoRig
    stamp: int = 0  # nanoseconds
    corrected: Drift = NO_DRIFT  # what has been taken out of `right`
    pose: np.ndarray | None = None  # 4×4: the rectified left optical frame on the robot's base, if TF gives it
    rectification: Rectification | None = None  # that made the views, if they came raw
    colours: np.ndarray | None = None  # 8-bit RGB for the cloud, in place of `left`

    @property
    def turn(self) -> np.ndarray:
        """Takes the axes of the left image's own frame to those of `rig.camera`."""
        return self.rectification.turn if self.rectification else np.eye(3)


def as_pair(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both views as 8-bit RGB of one size."""
    left, right = as_rgb(left, right, limit=MAX_PAIR_PIXELS)
    if left.shape != right.shape:
        sizes = [f"{view.shape[1]}×{view.shape[0]}" for view in (left, right)]
        raise InputError(f"the left image is {sizes[0]} but the right is {sizes[1]}: both cameras must give one size")
    return left, right


def views_of(pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """As `as_pair` gives them, from two pictures, or from one that has them side by side."""
    if len(pictures) == 2:
        return as_pair(*pictures)
    (both,) = pictures
    if both.shape[1] % 2:
        raise InputError(f"a side-by-side picture must have an even width, not {both.shape[1]}: give it uncropped")
    return as_pair(*np.hsplit(both, 2))
