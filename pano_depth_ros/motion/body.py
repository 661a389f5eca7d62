"""What rides along is the robot: the part of the picture round the nadir that stays put while the floor moves."""

from functools import reduce

import cv2
import numpy as np

from .view import GRID, RISE, View, exposed_as

ROWS = int((-np.sin(np.radians(15)) > RISE).sum())  # Anything higher may be someone who keeps pace.
REMEMBERED_STEPS, FEWEST_STEPS = 6, 3
WINDOW = (5, 3)
CHANGE = 3.5  # levels of any one colour, on average
STREAK = 15  # columns. A line along the way stays put too.
LEAST_ROWS, RIM = 4, 2


class Body:
    def __init__(self) -> None:
        self.hidden = np.zeros((GRID.height, GRID.width), bool)
        self._change = np.zeros((ROWS, GRID.width), np.float32)
        self._steps = 0

    def observe(self, view: View, earlier: View) -> None:
        """Of two views that are a step apart. Unless moving floor surrounds what stays put, the last mask stands."""
        picture = view.small[-ROWS:]
        change = reduce(np.maximum, cv2.split(cv2.absdiff(picture, exposed_as(earlier.small, view.small)[-ROWS:])))
        self._steps += 1
        self._change += (cv2.blur(change, WINDOW) - self._change) / min(self._steps, REMEMBERED_STEPS)
        still_rows = np.logical_and.accumulate(self._change[::-1] < CHANGE).sum(0).astype(np.uint8)
        still_rows = cv2.medianBlur(np.pad(still_rows, STREAK, "wrap")[None], STREAK)[0, STREAK:-STREAK]
        if self._steps >= FEWEST_STEPS and still_rows.max() < ROWS:
            tops = np.where(still_rows >= LEAST_ROWS, GRID.height - RIM - still_rows.astype(int), GRID.height)
            self.hidden = np.arange(GRID.height)[:, None] >= tops
