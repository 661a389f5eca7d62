"""How a stereo camera sits on its robot."""

import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.geometry.rotations import to_level
from depth_core.obstacles.sight import Mounting

LOWEST = 0.02  # metres
STEEPEST_UPWARDS = 0.9  # The sine of its pitch. A frame that seems to look at the ceiling is not optical.


def pitched(height: float, degrees_down: float) -> Mounting:
    pitch = np.radians(degrees_down)
    return Mounting(height, to_level(np.array([-np.sin(pitch), 0, np.cos(pitch)])) @ OPTICAL_TO_BODY)


def mounting_of(height: float, degrees_down: float, pose: np.ndarray | None) -> Mounting:
    """The parameters, where they are set, override the optical frame's `pose` on the robot's base."""
    if height or pose is None or pose[2, 3] < LOWEST or pose[2, 2] > STEEPEST_UPWARDS:
        return pitched(height, degrees_down)
    if degrees_down:
        return pitched(pose[2, 3], degrees_down)
    return Mounting(pose[2, 3], to_level(OPTICAL_TO_BODY @ pose[2, :3]) @ OPTICAL_TO_BODY)
