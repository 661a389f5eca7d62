"""The sizes and labels of what a panorama program gives, whichever network it wraps."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

MAP_HEIGHT, MAP_WIDTH = 512, 1024  # of the ranges, the confidence and the normal class
PLANE_MAP_HEIGHT, PLANE_MAP_WIDTH = 64, 128  # of the planes' centres and offsets


class NormalClass(IntEnum):
    HORIZONTAL = 0
    VERTICAL = 1
    OTHER = 2


class Outputs(NamedTuple):
    range: np.ndarray  # in camera heights, or in metres if the network is not `normalised`
    confidence: np.ndarray
    normal_class: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray
    nearest: np.ndarray  # as the range, which it equals if the network gives no margin
    zenith: np.ndarray  # in the picture's axes, and shorter than 1 by its doubt; zero if the network gives none
