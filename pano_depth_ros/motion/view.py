"""One upright panorama, with what the network guesses from it alone."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays

from ..estimator import PanoResult
from ..networks.conventions import CAMERA

GRID = Equirectangular(CAMERA.width // 2, CAMERA.height // 2)  # on which ranges are merged
RISE = pixel_rays(GRID)[:, :1, 2]  # of each row's rays, in a metre of range
RUN = np.sqrt(1 - RISE**2)  # and how far they go along the floor
FARTHEST = np.float32(1000)  # metres, at which the sky is put
FLOOR_TOLERANCE = 0.07  # of the camera's height


@dataclass(frozen=True)
class View:
    rgb: np.ndarray  # of `CAMERA`'s size. The maps have `GRID`'s.
    guess: np.ndarray  # metres
    nearest: np.ndarray
    confidence: np.ndarray
    hidden: np.ndarray
    camera_height: float

    @classmethod
    def of(cls, rgb: np.ndarray, result: PanoResult) -> "View":
        guess, nearest = (on_grid(np.minimum(ranges, FARTHEST)) for ranges in (result.range, result.nearest))
        hidden = on_grid(result.hidden.view(np.uint8) * np.uint8(255)) > 0
        return cls(rgb, guess, nearest, on_grid(result.confidence), hidden, result.camera_height)

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def small(self) -> np.ndarray:
        return on_grid(self.rgb)

    @cached_property
    def floor(self) -> np.ndarray:
        """Bool: where the guess lies on the floor."""
        return self.heights(self.guess) < FLOOR_TOLERANCE * self.camera_height

    def heights(self, distance: np.ndarray) -> np.ndarray:
        return np.float32(self.camera_height) + distance * RISE

    @staticmethod
    def slopes(distance: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """How much farther along the floor each pixel is than the one so many rows below it, and how much higher."""
        along, up = distance * RUN, distance * RISE
        return along - np.roll(along, -rows, 0), up - np.roll(up, -rows, 0)


def on_grid(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (GRID.width, GRID.height), interpolation=cv2.INTER_AREA)


def enlarged(image: np.ndarray) -> np.ndarray:
    """From `GRID` to `CAMERA`."""
    size = CAMERA.width, CAMERA.height
    if image.dtype == bool:
        return cv2.resize(image.view(np.uint8), size, interpolation=cv2.INTER_NEAREST).view(bool)
    return cv2.resize(image, size)


def moved(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """From 3×N points, which NumPy handles far faster than N×3."""
    pose = pose.astype(np.float32)
    return pose[:3, :3] @ points + pose[:3, 3:]


def points_of(distance: np.ndarray) -> np.ndarray:
    """3×N, from a range map of any size."""
    camera = Equirectangular(distance.shape[1], distance.shape[0])
    return pixel_rays(camera).reshape(-1, 3).T * distance.ravel()


def step_of(pose: np.ndarray) -> float:
    return float(np.linalg.norm(pose[:3, 3]))
