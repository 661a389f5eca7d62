"""Carries what an earlier frame measured into this one, wherever the picture has not changed."""

import cv2
import numpy as np

from .changes import changed
from .measurement import Measurement, nearest_ranges
from .view import GRID, View, moved, points_of, step_of

SAME_SURFACE = 0.04  # of the range
STEP_DEVIATION = 0.02  # of the step
WEAR = 0.006  # the deviation that resampling adds


def carried(view: View, earlier: View, measurement: Measurement, pose: np.ndarray) -> Measurement:
    """`pose` takes this view's axes to the earlier one's."""
    known = measurement.known.ravel()
    if not known.any():
        return measurement
    rough = nearest_ranges(moved(points_of(measurement.distance).compress(known, 1), np.linalg.inv(pose)))
    is_covered = np.isfinite(rough)
    np.copyto(rough, view.guess, where=~is_covered)

    # Drawing points blurs their ranges. Looking each pixel up where it came from makes them exact again.
    points = moved(points_of(rough), pose)
    column, row = (axis.reshape(rough.shape) for axis in GRID.project(points.T))
    row = row.clip(0, GRID.height - 1)
    expected = np.sqrt((points * points).sum(0)).reshape(rough.shape)
    before, deviation = (
        cv2.remap(image, column, row, cv2.INTER_NEAREST, borderMode=cv2.BORDER_WRAP)
        for image in (measurement.distance, measurement.deviation)
    )
    smooth = cv2.remap(measurement.distance, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    np.copyto(before, smooth, where=np.abs(smooth - before) < SAME_SURFACE * before)
    distance = rough * before / expected
    deviation = np.sqrt(((deviation * before) ** 2 + (STEP_DEVIATION * step_of(pose)) ** 2) / distance**2 + WEAR**2)

    picture = cv2.remap(earlier.small, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    is_same = is_covered & (np.abs(before - expected) < SAME_SURFACE * expected) & ~view.hidden
    return Measurement.of(distance, deviation, is_same & ~changed(view.small, picture, is_same))
