"""The sizes and labels of what a panorama program gives, whichever network it wraps."""

from enum import IntEnum

MAP_HEIGHT, MAP_WIDTH = 512, 1024  # of range, confidence and normal class
PLANE_MAP_HEIGHT, PLANE_MAP_WIDTH = 64, 128  # of the planes' centres and offsets


class NormalClass(IntEnum):
    HORIZONTAL = 0
    VERTICAL = 1
    OTHER = 2
