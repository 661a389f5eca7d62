"""A pair with slants, edges and blank parts. A flat wall would hide imprecise plane fits."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from .workloads import Pictures, Wall


class Surface(NamedTuple):
    """In shares of the left view's sides, and of the range."""

    box: tuple[float, float, float, float]  # left, top, right, bottom
    plane: tuple[float, float, float]  # the disparity at the top left of the view, and its growth across and down
    colour: tuple[int, int, int] | None = None  # of a blank one


BACKDROP, GROUND, HOUSE = (0.2, 0.1, 0.0), (-0.3, 0.1, 1.0), (0.7, -0.9, 0.0)
SURFACES = (
    Surface((-1, 0, 2, 1), BACKDROP),
    Surface((-1, 0, 2, 1), GROUND),
    Surface((-1, 0, 0.5, 1), HOUSE),
    Surface((0.2, 0.15, 0.35, 0.45), HOUSE, (210, 200, 180)),
    Surface((0.6, 0.84, 0.8, 0.95), GROUND, (90, 90, 95)),
    Surface((0.55, 0.35, 0.72, 0.75), (0.3, 0.3, 0.0)),  # a crate
    Surface((0.85, 0.1, 0.88, 0.85), (0.6, 0.0, 0.0)),  # a post
)


@dataclass(frozen=True)
class Street(Wall):
    def pictures(self, disparity: int | None = None) -> Pictures:
        texture, _ = super().pictures()
        return self._view(texture, 0), self._view(texture, 1)

    def _view(self, texture: np.ndarray, baselines: int) -> np.ndarray:
        """From so many baselines to the right of the left camera."""
        rows, columns = np.indices((self.height, self.width), np.float32)
        down, shift = rows / self.height, baselines * self.max_disparity / self.width
        view, nearest = np.zeros_like(texture), np.zeros_like(rows)
        for number, (box, (corner, growth_across, growth_down), colour) in enumerate(SURFACES):
            left, top, right, bottom = box
            across = (columns / self.width + shift * (corner + growth_down * down)) / (1 - shift * growth_across)
            disparity = corner + growth_across * across + growth_down * down
            seen = (disparity >= nearest) & (across >= left) & (across < right) & (down >= top) & (down < bottom)
            painted = cv2.remap(texture, across * self.width, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
            painted[..., number % 3] = painted[..., number % 3] // 3  # A tint sets it apart.
            view[seen], nearest[seen] = colour or painted[seen], disparity[seen]
        return view
