"""Camera models. Each gives its pixels' rays, and projects points back to pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

UP = np.array([0.0, 0, 1])
# Takes x right, y down, z forward to x forward, y left, z up.
OPTICAL_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def rotation_of(quaternion: np.ndarray) -> np.ndarray:
    """From x, y, z and w."""
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


@dataclass(frozen=True)
class Pinhole:
    """A rectified camera in its optical frame: x right, y down, z forward. Pixel centres are whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def directions(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Rays with z = 1, so that depth times ray is the point."""
        x, y = np.broadcast_arrays((column - self.cx) / self.fx, (row - self.cy) / self.fy)
        return np.stack([x, y, np.ones_like(x)], -1)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows. Points behind the camera land far outside the image."""
        depth = np.maximum(points[..., 2], 1e-6)
        return self.fx * points[..., 0] / depth + self.cx, self.fy * points[..., 1] / depth + self.cy

    def resized(self, width: int, height: int) -> "Pinhole":
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Pinhole(width, height, self.fx * across, self.fy * down, cx, cy)


@dataclass(frozen=True)
class Equirectangular:
    """A full panorama: x towards the centre column, y left, z up."""

    width: int
    height: int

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

    def resized(self, width: int, height: int) -> "Equirectangular":
        return replace(self, width=width, height=height)


Camera = Pinhole | Equirectangular


def pixel_shares(camera: Camera) -> np.ndarray:
    """Each pixel's share of the view, H×W. A panorama's pixels near the poles see very little."""
    rays = pixel_rays(camera)
    sizes = np.hypot(rays[..., 0], rays[..., 1]) if isinstance(camera, Equirectangular) else rays[..., 2]
    return sizes / sizes.sum()


@lru_cache(maxsize=8)
def pixel_rays(camera: Camera, stride: int = 1) -> np.ndarray:
    """Every `stride`-th pixel's ray, H×W×3. The array is shared between callers, and so is read-only."""
    column, row = (np.arange(0, side, stride, dtype=np.float32) for side in (camera.width, camera.height))
    rays = camera.directions(column[None], row[:, None]).astype(np.float32, copy=False)
    rays.flags.writeable = False
    return rays
