"""A frame's picture, and what other sensors say of its moment."""

from dataclasses import dataclass

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import Pinhole
from depth_core.pictures.arrays import as_rgb

ASPECT_TOLERANCE = 0.01  # of the width


@dataclass(frozen=True)
class StereoDepth:
    depth: np.ndarray  # metres
    camera: Pinhole
    pose: np.ndarray  # 4×4, from its optical frame to the panorama's axes
    stamp: int


@dataclass(frozen=True)
class Panorama:
    rgb: np.ndarray  # 8-bit, 2:1
    up: np.ndarray | None  # the zenith, in the picture's axes, unless only the picture can tell
    stamp: int = 0  # nanoseconds
    hidden: np.ndarray | None = None  # bool, of any 2:1 size: where the picture shows nothing of the scene
    odometry: np.ndarray | None = None  # 4×4, from the picture's axes to those of a frame that stands still
    stereo: StereoDepth | None = None  # the stereo node's newest

    @classmethod
    def checked(
        cls, picture: np.ndarray, up: np.ndarray | None, stamp: int = 0, hidden: np.ndarray | None = None
    ) -> "Panorama":
        (rgb,) = as_rgb(picture)
        height, width = rgb.shape[:2]
        if abs(width - 2 * height) > max(ASPECT_TOLERANCE * width, 1):
            raise InputError(
                f"the panorama is {width}×{height}, not 2:1: give a full, stitched equirectangular picture"
            )
        return cls(rgb, up, stamp, hidden)
