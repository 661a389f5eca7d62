"""A rectangular room."""

from dataclasses import dataclass

import numpy as np

from ..chance import one_of
from ..floor import Floor
from .walls import Patch, Wall


@dataclass(eq=False)
class Room(Floor):
    walls: list[Wall]  # at low x, high x, low y and high y. Each runs towards higher coordinates.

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

    def random_wall(self) -> Wall:
        return one_of(self.scene.rng, self.walls)

    def claim_before(self, wall: Wall, area: Patch, depth: float) -> bool:
        """Take the floor in front of a patch of wall."""
        return self.claim(wall.point(area.middle, depth / 2, 0), np.array([area.width, depth]), wall.yaw)
