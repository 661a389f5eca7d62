"""The polygon that bounds a plane's pixels, in metres."""

from typing import NamedTuple

import cv2
import numpy as np

from .cameras import Camera
from .planes import axes_of

GRID_CELLS = 72  # on a side of the grid on which an outline is traced
MARGIN_CELLS = 4  # The mask may reach a little beyond the points.
LEAST_EXTENT = 1e-3  # metres
SIMPLIFICATION = 1.2  # cells by which the polygon may stray from the traced contour


class Outline(NamedTuple):
    corners: np.ndarray  # N×3 metres, anticlockwise as the sensor sees them
    area: float  # square metres


def outline_of(equation: np.ndarray, points: np.ndarray, mask: np.ndarray, camera: Camera) -> Outline:
    """Of the largest piece of `mask`, whose pixels lie at `points`.

    The mask is resampled on the plane itself, where a panorama's seam and poles do not exist.
    """
    axes = axes_of(equation[:3])
    origin = -equation[3] * equation[:3]  # the plane's nearest point to the sensor
    in_plane = points @ axes.T
    low, high = in_plane.min(0), in_plane.max(0)
    cell_size = np.maximum(high - low, LEAST_EXTENT) / (GRID_CELLS - 1 - 2 * MARGIN_CELLS)
    low = low - MARGIN_CELLS * cell_size

    steps = np.arange(GRID_CELLS, dtype=np.float32)[:, None]
    across = (low[0] + steps * cell_size[0]) * axes[0]
    along = (low[1] + steps * cell_size[1]) * axes[1]
    grid = (origin + across).astype(np.float32)[None] + along.astype(np.float32)[:, None]
    column, row = camera.project(grid)
    covered = cv2.remap(mask.view(np.uint8), column, row, cv2.INTER_NEAREST)

    contours, _ = cv2.findContours(cv2.medianBlur(covered, 3), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return Outline(np.empty((0, 3)), 0)
    polygon = cv2.approxPolyDP(max(contours, key=cv2.contourArea), SIMPLIFICATION, closed=True)
    signed_area = cv2.contourArea(polygon, oriented=True) * cell_size.prod()
    corners = polygon[:, 0] if signed_area > 0 else polygon[::-1, 0]
    return Outline(origin + (low + corners * cell_size) @ axes, abs(signed_area))
