"""Turns a tilted panorama upright, and maps that were made from it back again."""

from dataclasses import replace

import cv2
import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_core.geometry.planes import Planes
from depth_core.geometry.rotations import to_level
from depth_core.pictures.arrays import shrunk

from ..networks.conventions import CAMERA

ANTIALIAS_SIGMA = 0.5  # pixels of `CAMERA`, for an upright picture that is smaller


def turned(rgb: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """What lay along a ray then lies along the rotated ray."""
    camera = Equirectangular(rgb.shape[1], rgb.shape[0])
    return cv2.remap(rgb, *_sources(camera, rotation.T, camera), cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def _sources(
    camera: Equirectangular, rotation: np.ndarray, source: Equirectangular = CAMERA
) -> tuple[np.ndarray, np.ndarray]:
    """The column and row in `source` that each pixel's ray is turned onto."""
    rays = rotation.astype(np.float32) @ pixel_rays(camera).reshape(-1, 3).T
    column, row = (axis.reshape(camera.height, -1) for axis in source.project(rays.T))
    return column, row.clip(0, source.height - 1)


class Levelling:
    def __init__(self, up: np.ndarray, size: tuple[int, int]) -> None:
        """`size` is the upright picture's height and width."""
        self._rotation = to_level(up)
        height, width = size
        self._is_smaller = height < CAMERA.height
        self._from_sensor = _sources(Equirectangular(width, height), self._rotation.T)
        column, row = _sources(CAMERA, self._rotation)
        self._from_level, _ = cv2.convertMaps(column, row, cv2.CV_16SC2, nninterpolation=True)

    def upright(self, image: np.ndarray) -> np.ndarray:
        image = shrunk(image, (CAMERA.height, CAMERA.width))
        if self._is_smaller:
            image = cv2.GaussianBlur(image, (3, 3), ANTIALIAS_SIGMA)
        return cv2.remap(image, *self._from_sensor, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def tilted(self, image: np.ndarray) -> np.ndarray:
        """Nothing is interpolated, so no range appears between two surfaces."""
        return cv2.remap(image, self._from_level, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_WRAP)

    def tilted_planes(self, planes: Planes, known: np.ndarray) -> Planes:
        turned_back = planes.rotated(self._rotation.T)
        return replace(turned_back, instance_map=self.tilted(planes.instance_map) * known)
