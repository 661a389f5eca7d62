"""The conventions that the panorama heads are trained and decoded with."""

import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays

from .output_format import MAP_HEIGHT, MAP_WIDTH, PLANE_MAP_HEIGHT, PLANE_MAP_WIDTH, NormalClass

CAMERA = Equirectangular(MAP_WIDTH, MAP_HEIGHT)
HEAD_CAMERA = Equirectangular(PLANE_MAP_WIDTH, PLANE_MAP_HEIGHT)  # the size at which planes are decoded
CLASS_TOLERANCE = np.radians(5)  # by which a horizontal or vertical surface may lean


def rays_of(image: np.ndarray) -> np.ndarray:
    return pixel_rays(Equirectangular(image.shape[1], image.shape[0]))


def normal_classes(normals: np.ndarray) -> np.ndarray:
    """A `NormalClass` for each unit normal. A normal of zeros is unknown, and counts as other."""
    rise = np.abs(normals[..., 2])
    is_horizontal = rise > np.cos(CLASS_TOLERANCE)
    is_vertical = (rise < np.sin(CLASS_TOLERANCE)) & normals.any(-1)
    classes = np.select([is_horizontal, is_vertical], [NormalClass.HORIZONTAL, NormalClass.VERTICAL], NormalClass.OTHER)
    return classes.astype(np.uint8)


def turned_to_longitude(vectors: np.ndarray, sense: int) -> np.ndarray:
    """Turn each pixel's vector about z by its longitude (`sense` 1), or back (-1)."""
    rays = rays_of(vectors)
    longitude = np.arctan2(rays[..., 1], rays[..., 0])
    turned = (vectors[..., 0] + 1j * vectors[..., 1]) * np.exp(1j * sense * longitude)
    return np.stack([turned.real, turned.imag, vectors[..., 2]], -1)
