"""Parallax takes everything to stand still. What moves along the line of travel gives itself away only by its foot.

What goes the robot's way reads too far, and so sinks into the floor. What is oncoming reads too near, and floats.
"""

from typing import NamedTuple

import cv2
import numpy as np

from .measurement import Measurement
from .view import FLOOR_TOLERANCE, GRID, RUN, View

SAME_THING = 1.3  # the factor within which a standing thing's guessed distance stays, from its foot up
LEEWAY = 1.12  # by which it may be farther than its foot
FLAT_ROWS, FLAT_SLOPE = 3, 0.3
MORE_THAN_AN_EDGE = np.ones((FLAT_ROWS + 2, 1), np.uint8)
BETWEEN_LEGS = np.ones((1, 7), np.uint8)

TOO_NEAR = 0.8  # of the guess
STANDS_OUT, WIDEST_STRETCH = 1.25, np.ones((1, 71), np.uint8)
PERSON_HEIGHTS, PERSON_WIDTHS = (1.0, 2.3), (0.25, 1.1)  # metres, if it stands where it is guessed to
RIM = 4  # columns
LEAST_FLOATING, LOWEST_SHARE = 0.25, 0.02  # metres, of all but that share of it


class Standing(NamedTuple):
    """What the picture shows standing on the floor: in each column, the nearest such thing."""

    pixels: np.ndarray
    foot: np.ndarray  # each column's, in metres along the floor
    farthest: np.ndarray  # the range that it may be given, and +Inf elsewhere


def standing_in(view: View, measurement: Measurement) -> Standing:
    """Only floor that is measured beyond its guessed foot can move it away."""
    along = view.guess * RUN
    is_above = np.logical_or.accumulate((~view.floor & ~view.hidden)[::-1])  # rows from the nadir up
    foot = along[::-1][is_above.argmax(0), np.arange(GRID.width)]
    has_ended = np.logical_or.accumulate(is_above & ((along > SAME_THING * foot) | (along < foot / SAME_THING))[::-1])
    pixels = (is_above & ~has_ended)[::-1] & ~view.floor

    open_floor = np.maximum.accumulate(_measured_floor(view, measurement.distance)[::-1])[::-1]
    open_floor = cv2.erode(np.maximum(open_floor, along), BETWEEN_LEGS)
    return Standing(pixels, foot, np.where(pixels, LEEWAY * np.maximum(open_floor, along) / RUN, np.float32(np.inf)))


def _measured_floor(view: View, distance: np.ndarray) -> np.ndarray:
    """Its distance along the floor, and 0 elsewhere. What lies flat at the bottom of a drop counts."""
    run, rise = view.slopes(distance, FLAT_ROWS)
    is_flat = (np.abs(rise) < FLAT_SLOPE * run) & (view.heights(distance) < FLOOR_TOLERANCE * view.camera_height)
    is_floor = cv2.morphologyEx(is_flat.view(np.uint8), cv2.MORPH_OPEN, MORE_THAN_AN_EDGE).view(bool)
    return np.where(is_floor, distance * RUN, np.float32(0))


def oncoming(view: View, measurement: Measurement, standing: Standing) -> np.ndarray:
    """Where parallax has something small and in mid-air, while the picture shows a person on the floor."""
    people = np.zeros_like(standing.pixels)
    for columns in _outstanding(standing.foot):
        distance = np.median(standing.foot[columns])
        head = np.median(np.where(standing.pixels[:, columns], view.heights(view.guess[:, columns]), 0).max(0))
        width = distance * len(columns) / GRID.pixels_per_radian
        if not (PERSON_HEIGHTS[0] < head < PERSON_HEIGHTS[1] and PERSON_WIDTHS[0] < width < PERSON_WIDTHS[1]):
            continue
        columns = np.arange(columns[0] - RIM, columns[0] + len(columns) + RIM) % GRID.width
        measured = measurement.distance[:, columns]
        heights = view.heights(measured)
        too_near = (measured < TOO_NEAR * np.minimum(view.guess[:, columns], distance / RUN)) & (heights < head)
        if too_near.any() and np.quantile(heights[too_near], LOWEST_SHARE) > LEAST_FLOATING:
            people[:, columns] |= too_near
    return people


def _outstanding(foot: np.ndarray) -> list[np.ndarray]:
    """Each stretch of columns that is nearer than those on both its sides."""
    start = foot.argmax()  # No stretch spans the farthest column, as one may the seam.
    foot = np.roll(foot, -start)
    behind = cv2.morphologyEx(np.append(foot, foot[0])[None], cv2.MORPH_CLOSE, WIDEST_STRETCH)[0, :-1]
    limits = np.flatnonzero(np.diff(STANDS_OUT * foot < behind, prepend=False, append=False)).reshape(-1, 2)
    return [(np.arange(first, end) + start) % GRID.width for first, end in limits]
