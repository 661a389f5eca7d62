"""What a panorama's result tells the scan."""

import numpy as np

from depth_core.obstacles.fan import Fan
from depth_core.obstacles.sight import Sight

from .estimator import PanoResult
from .networks.conventions import CAMERA


def sight_of(result: PanoResult) -> Sight:
    """Every surface counts, however doubtful, at the nearest that it could plausibly be."""
    level = result.upright or result
    fan = Fan.of(CAMERA, np.eye(3))
    distance, nearest = (fan.sampled(ranges) * fan.along_floor for ranges in (level.range, level.nearest))
    distance[fan.sampled(level.confidence) <= level.min_confidence] = np.nan
    return Sight(fan, level.camera_height, distance, nearest, blind=fan.sampled(level.hidden) | bool(level.fault))
