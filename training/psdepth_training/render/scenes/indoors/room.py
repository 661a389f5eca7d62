"""A rectangular room, which keeps track of its free floor."""

from dataclasses import dataclass, field

import numpy as np

from ..chance import one_of
from ..scene import Scene
from ..vectors import about_z
from .walls import Patch, Wall

CAMERA_CLEARANCE = 0.3
WALL_OVERLAP, FURNITURE_OVERLAP = 0.01, 0.05  # how far a thing may reach into each
WIDEST_MARGIN = 0.45  # of the room's side


@dataclass(eq=False)
class Room:
    scene: Scene
    low: np.ndarray  # x and y
    high: np.ndarray
    walls: list[Wall]  # at low x, high x, low y and high y. Each runs towards higher coordinates.
    footprints: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)  # low and high corners

    @property
    def size(self) -> np.ndarray:
        return self.high - self.low

    @property
    def area(self) -> float:
        return float(np.prod(self.size))

    @property
    def height(self) -> float:
        return self.walls[0].height

    def low_wall(self, axis: int) -> Wall:
        return self.walls[2 * axis]

    def high_wall(self, axis: int) -> Wall:
        return self.walls[2 * axis + 1]

    def span_from(self, wall: Wall) -> float:
        """The distance to the opposite wall."""
        return abs(self.size @ wall.inward[:2])

    def contains(self, point: np.ndarray) -> bool:
        return bool(((self.low < point[:2]) & (point[:2] < self.high)).all())

    def random_wall(self) -> Wall:
        return one_of(self.scene.rng, self.walls)

    def random_point(self, margin: float) -> np.ndarray:
        inset = np.minimum(margin, self.size * WIDEST_MARGIN)
        return np.append(self.scene.rng.uniform(self.low + inset, self.high - inset), 0)

    def claim(self, base: np.ndarray, size: np.ndarray, yaw: float) -> bool:
        """Take a piece of floor, unless it is in use, outside the room or too near a camera."""
        reach = np.abs(about_z(yaw))[:2, :2] @ size[:2] / 2
        low, high = base[:2] - reach, base[:2] + reach
        if (low < self.low - WALL_OVERLAP).any() or (high > self.high + WALL_OVERLAP).any():
            return False
        cameras = [(spot[:2] - CAMERA_CLEARANCE, spot[:2] + CAMERA_CLEARANCE) for spot in self.scene.spots]
        if any(
            (low < used_high).all() and (high > used_low).all() for used_low, used_high in self.footprints + cameras
        ):
            return False
        self.footprints.append((low + FURNITURE_OVERLAP, high - FURNITURE_OVERLAP))
        return True

    def claim_before(self, wall: Wall, area: Patch, depth: float) -> bool:
        """Take the floor in front of a patch of wall."""
        return self.claim(wall.point(area.middle, depth / 2, 0), np.array([area.width, depth]), wall.yaw)
