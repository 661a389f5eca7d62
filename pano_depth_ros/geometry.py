"""The conventions that the panorama heads are trained and decoded with."""

from enum import IntEnum

import numpy as np

from depth_core.cameras import Equirectangular, pixel_rays

from .lite import HEAD_SIZE

HEAD_CAMERA = Equirectangular(HEAD_SIZE[1], HEAD_SIZE[0])
CLASS_TOLERANCE = np.radians(5)


class NormalClass(IntEnum):
    HORIZONTAL = 0
    VERTICAL = 1
    OTHER = 2


def head_rays() -> np.ndarray:
    return pixel_rays(HEAD_CAMERA)


def normal_classes(normals: np.ndarray) -> np.ndarray:
    rise = np.abs(normals[..., 2])
    upright = (rise < np.sin(CLASS_TOLERANCE)) & normals.any(-1)
    classes = np.select(
        [rise > np.cos(CLASS_TOLERANCE), upright], [NormalClass.HORIZONTAL, NormalClass.VERTICAL], NormalClass.OTHER
    )
    return classes.astype(np.uint8)


def turned_to_longitude(vectors: np.ndarray, sense: int) -> np.ndarray:
    """Turn each pixel's vector about z by its longitude (`sense` 1), or back (-1)."""
    rays = head_rays()
    turned = (vectors[..., 0] + 1j * vectors[..., 1]) * np.exp(1j * sense * np.arctan2(rays[..., 1], rays[..., 0]))
    return np.stack([turned.real, turned.imag, vectors[..., 2]], -1)
