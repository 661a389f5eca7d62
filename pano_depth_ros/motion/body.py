"""What rides along is the robot: the part of the picture round the nadir that stays put while the floor moves."""

from functools import reduce

import cv2
import numpy as np

from .changes import changed, exposed_as
from .view import GRID, RISE, View

ROWS = int((-np.sin(np.radians(15)) > RISE).sum())  # Anything higher may be someone who keeps pace.
REMEMBERED_STEPS, FEWEST_STEPS = 6, 3
WINDOW = (5, 3)
CHANGE = 3.5  # levels of any one colour, on average
STREAK = 15  # columns. A line along the way stays put too.
LEAST_ROWS, RIM = 4, 2
FLOOR_ROWS, FLOOR_SHARE = 8, 0.7  # above its outline, and of the columns. A plain floor stays put up to the walls.


class Body:
    def __init__(self) -> None:
        self._mask = np.zeros((GRID.height, GRID.width), bool)
        self._picture: np.ndarray | None = None  # in which the mask was found
        self._change = np.zeros((ROWS, GRID.width), np.float32)
        self._steps = 0

    def hidden_in(self, small: np.ndarray) -> np.ndarray | None:
        """Only what still looks as it did, so that a plain rug that was taken for the robot hides no obstacle."""
        return None if self._picture is None else self._mask & ~changed(small, self._picture, self._mask)

    def observe(self, view: View, earlier: View) -> None:
        """Of two views that are a step apart. Unless moving floor surrounds what stays put, the last mask stands."""
        picture = view.small[-ROWS:]
        change = reduce(np.maximum, cv2.split(cv2.absdiff(picture, exposed_as(earlier.small, view.small)[-ROWS:])))
        self._steps += 1
        self._change += (cv2.blur(change, WINDOW) - self._change) / min(self._steps, REMEMBERED_STEPS)
        still_rows = np.logical_and.accumulate(self._change[::-1] < CHANGE).sum(0).astype(np.uint8)
        still_rows = cv2.medianBlur(np.pad(still_rows, STREAK, "wrap")[None], STREAK)[0, STREAK:-STREAK].astype(int)
        has_floor_around = view.floor[-1 - FLOOR_ROWS - still_rows, np.arange(GRID.width)].mean() > FLOOR_SHARE
        if self._steps >= FEWEST_STEPS and still_rows.max() < ROWS and has_floor_around:
            tops = np.where(still_rows >= LEAST_ROWS, GRID.height - RIM - still_rows, GRID.height)
            self._mask = np.arange(GRID.height)[:, None] >= tops
            self._picture = view.small if self._mask.any() else None
