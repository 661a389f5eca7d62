"""Camera models. Each gives its pixels' rays, and projects points back to pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

UP = np.array([0.0, 0, 1])
# Takes x right, y down, z forward to x forward, y left, z up.
OPTICAL_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


@dataclass(frozen=True)
class Pinhole:
    """A rectified camera in its optical frame: x right, y down, z forward. Pixel centres are whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    sees_all_round: ClassVar[bool] = False

    @property
    def pixels_per_radian(self) -> float:
        return self.fx

    def directions(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Rays with z = 1, so that depth times ray is the point."""
        x, y = np.broadcast_arrays((column - self.cx) / self.fx, (row - self.cy) / self.fy)
        return np.stack([x, y, np.ones_like(x)], -1)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows. Points behind the camera land far outside the image."""
        depth = np.maximum(points[..., 2], 1e-6)
        return self.fx * points[..., 0] / depth + self.cx, self.fy * points[..., 1] / depth + self.cy

    def distance_to(self, points: np.ndarray) -> np.ndarray:
        """As its maps hold it: the depth along the optical axis."""
        return points[..., 2]

    def ray_components(self, stride: int) -> list[np.ndarray]:
        """x, y and z of every `stride`-th pixel's ray. They repeat along a side, and so are left to be broadcast."""
        column, row = np.arange(0, self.width, stride), np.arange(0, self.height, stride)[:, None]
        return [(column - self.cx) / self.fx, (row - self.cy) / self.fy, np.ones(1)]

    def pixel_shares(self) -> np.ndarray:
        """Each pixel's share of the view, H×W."""
        return np.full((self.height, self.width), np.float32(1) / (self.height * self.width), np.float32)

    def resized(self, width: int, height: int) -> "Pinhole":
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Pinhole(width, height, self.fx * across, self.fy * down, cx, cy)


@dataclass(frozen=True)
class Equirectangular:
    """A full panorama: x towards the centre column, y left, z up."""

    width: int
    height: int
    sees_all_round: ClassVar[bool] = True

    @property
    def pixels_per_radian(self) -> float:
        return self.height / np.pi

    def directions(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Unit rays, so that range times ray is the point."""
        longitude = (0.5 - (column + 0.5) / self.width) * 2 * np.pi
        latitude = (0.5 - (row + 0.5) / self.height) * np.pi
        level = np.cos(latitude)
        return np.stack(np.broadcast_arrays(level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)), -1)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y, z = np.moveaxis(points, -1, 0)
        column = (0.5 - np.arctan2(y, x) / (2 * np.pi)) * self.width - 0.5
        return column, (0.5 - np.arctan2(z, np.sqrt(x * x + y * y)) / np.pi) * self.height - 0.5

    def distance_to(self, points: np.ndarray) -> np.ndarray:
        """As its maps hold it: the range from the centre."""
        return np.linalg.norm(points, axis=-1)

    def ray_components(self, stride: int) -> list[np.ndarray]:
        """x, y and z of every `stride`-th pixel's ray."""
        return list(np.moveaxis(pixel_rays(self, stride), 2, 0))

    def pixel_shares(self) -> np.ndarray:
        """Each pixel's share of the view, H×W. Those near the poles see very little."""
        rays = pixel_rays(self)
        sizes = np.hypot(rays[..., 0], rays[..., 1])
        return sizes / sizes.sum()

    def resized(self, width: int, height: int) -> "Equirectangular":
        return replace(self, width=width, height=height)


Camera = Pinhole | Equirectangular


@lru_cache(maxsize=8)
def pixel_rays(camera: Camera, stride: int = 1) -> np.ndarray:
    """Every `stride`-th pixel's ray, H×W×3. The array is shared between callers, and so is read-only."""
    column, row = (np.arange(0, side, stride, dtype=np.float32) for side in (camera.width, camera.height))
    rays = camera.directions(column[None], row[:, None]).astype(np.float32, copy=False)
    rays.flags.writeable = False
    return rays
