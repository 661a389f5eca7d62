"""The conventions that the panorama heads are trained and decoded with."""

from enum import IntEnum

import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays

CAMERA = Equirectangular(1024, 512)
HEAD_CAMERA = Equirectangular(128, 64)  # the size at which planes are decoded
CLASS_TOLERANCE = np.radians(5)


class NormalClass(IntEnum):
    HORIZONTAL = 0
    VERTICAL = 1
    OTHER = 2


def rays_of(image: np.ndarray) -> np.ndarray:
    return pixel_rays(Equirectangular(image.shape[1], image.shape[0]))


def normal_classes(normals: np.ndarray) -> np.ndarray:
    rise = np.abs(normals[..., 2])
    upright = (rise < np.sin(CLASS_TOLERANCE)) & normals.any(-1)
    classes = np.select(
        [rise > np.cos(CLASS_TOLERANCE), upright], [NormalClass.HORIZONTAL, NormalClass.VERTICAL], NormalClass.OTHER
    )
    return classes.astype(np.uint8)


def turned_to_longitude(vectors: np.ndarray, sense: int) -> np.ndarray:
    """Turn each pixel's vector about z by its longitude (`sense` 1), or back (-1)."""
    rays = rays_of(vectors)
    turned = (vectors[..., 0] + 1j * vectors[..., 1]) * np.exp(1j * sense * np.arctan2(rays[..., 1], rays[..., 0]))
    return np.stack([turned.real, turned.imag, vectors[..., 2]], -1)
