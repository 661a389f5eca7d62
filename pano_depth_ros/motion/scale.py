"""Pictures give a step's direction, but not its length. The floor at `camera_height` gives that."""

from collections import deque
from statistics import median

import numpy as np

from depth_core.geometry.cameras import pixel_rays

from .measurement import Measurement
from .view import GRID, RISE, View

STRIDE = 3
FLOOR_ROWS = (-np.sin(np.radians(15)) > RISE) & (-np.sin(np.radians(72)) < RISE)
FEWEST_POINTS = 60
TOLERANCES = (0.06, 0.03, 0.02)  # of the camera's height, within which a point is on the floor, from round to round
LEAST_FLOOR_SHARE = 0.4  # of the points that the network takes for floor
STIFFNESS = 0.02  # draws the floor towards being level
GREATEST_CORRECTION = 1.6

REMEMBERED_STEPS, FEWEST_STEPS = 30, 10
HEIGHT_TOLERANCE = 0.1


def floor_scale(view: View, measurement: Measurement) -> float | None:
    """The factor that puts the measured floor at the camera's height, if enough of the floor is measured."""
    chosen = (view.floor & FLOOR_ROWS & measurement.known)[::STRIDE, ::STRIDE]
    if chosen.sum() < FEWEST_POINTS:
        return None
    points = pixel_rays(GRID, STRIDE)[chosen] * (measurement.distance[::STRIDE, ::STRIDE][chosen, None])
    points /= view.camera_height
    places, depths = np.column_stack([points[:, :2], np.ones(len(points))]), -points[:, 2]
    plane = np.array([0, 0, np.median(depths)])
    for tolerance in TOLERANCES:
        on_it = np.abs(places @ plane - depths) < tolerance * plane[2]
        if on_it.sum() < FEWEST_POINTS:
            return None
        stiffness = np.diag([STIFFNESS, STIFFNESS, 0]) * on_it.sum()
        plane = np.linalg.solve(places[on_it].T @ places[on_it] + stiffness, places[on_it].T @ depths[on_it])
    scale = np.sqrt(1 + plane[:2] @ plane[:2]) / plane[2]
    is_plausible = on_it.mean() > LEAST_FLOOR_SHARE and 1 / GREATEST_CORRECTION < scale < GREATEST_CORRECTION
    return float(scale) if is_plausible else None


class HeightCheck:
    """Wheels slip now and then. A wrong height makes every step wrong alike."""

    def __init__(self) -> None:
        self._heights: deque[float] = deque(maxlen=REMEMBERED_STEPS)

    def add(self, camera_height: float, step: float, odometry_step: float) -> None:
        self._heights.append(camera_height * odometry_step / step)

    def warning(self, camera_height: float) -> str:
        if len(self._heights) < FEWEST_STEPS or abs(median(self._heights) / camera_height - 1) < HEIGHT_TOLERANCE:
            return ""
        return (
            f"camera_height looks wrong: by the odometry, the camera is {median(self._heights):.2f} m above the floor, "
            f"not {camera_height:.2f} m. Measure it, or calibrate the odometry"
        )
