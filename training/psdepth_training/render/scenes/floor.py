"""A rectangle of ground, which keeps track of what stands on it."""

from dataclasses import dataclass, field

import numpy as np

from .scene import Scene
from .vectors import about_z

CAMERA_CLEARANCE = 0.3
WALL_OVERLAP, FURNITURE_OVERLAP = 0.01, 0.05  # how far a thing may reach into each
WIDEST_MARGIN = 0.45  # of the floor's side
FREE_POINT_TRIES = 200


@dataclass(eq=False)
class Floor:
    scene: Scene
    low: np.ndarray  # x and y
    high: np.ndarray
    footprints: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list, kw_only=True)  # low and high corners

    @property
    def size(self) -> np.ndarray:
        return self.high - self.low

    @property
    def area(self) -> float:
        return float(np.prod(self.size))

    def contains(self, point: np.ndarray) -> bool:
        return bool(((self.low < point[:2]) & (point[:2] < self.high)).all())

    def random_point(self, margin: float) -> np.ndarray:
        inset = np.minimum(margin, self.size * WIDEST_MARGIN)
        return np.append(self.scene.rng.uniform(self.low + inset, self.high - inset), 0)

    def free_point(self, margin: float) -> np.ndarray:
        """On a floor that is full, any point."""
        for _ in range(FREE_POINT_TRIES):
            point = self.random_point(margin)
            if self.is_free(point[:2] - margin, point[:2] + margin):
                break
        return point

    def is_free(self, low: np.ndarray, high: np.ndarray) -> bool:
        if (low < self.low - WALL_OVERLAP).any() or (high > self.high + WALL_OVERLAP).any():
            return False
        cameras = [(spot[:2] - CAMERA_CLEARANCE, spot[:2] + CAMERA_CLEARANCE) for spot in self.scene.spots]
        used_low, used_high = np.reshape(self.footprints + cameras, (-1, 2, 2)).swapaxes(0, 1)
        return not ((low < used_high) & (high > used_low)).all(1).any()

    def claim(self, base: np.ndarray, size: np.ndarray, yaw: float) -> bool:
        """Take a piece of floor, unless it is in use, outside or too near a camera."""
        reach = np.abs(about_z(yaw))[:2, :2] @ size[:2] / 2
        low, high = base[:2] - reach, base[:2] + reach
        if not self.is_free(low, high):
            return False
        self.footprints.append((low + FURNITURE_OVERLAP, high - FURNITURE_OVERLAP))
        return True
