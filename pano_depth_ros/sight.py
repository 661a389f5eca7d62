"""What a panorama's result tells the scan."""

import cv2
import numpy as np

from depth_core.obstacles.fan import STEEPEST, Fan
from depth_core.obstacles.sight import Sight

from .estimator import PanoResult
from .networks.conventions import CAMERA

FLOOR_TOLERANCE = 0.06  # of the camera's height
DOUBTFUL_FLOOR = 0.6  # Floor is believed, unless it could plausibly be at less than this share of its range.
LEAST_SHARE = 0.77  # of its range, at which a surface is put. Any nearer would close doorways.
OUTLINE_ERROR = np.ones((1, 5), np.uint8)  # rays, by which an obstacle may be wider than the network draws it
WIDEST_ERROR = 40  # rays, for the same near the nadir
UNMEASURED = np.float32(1e6)
MASK_RIM = np.ones((9, 9), np.uint8)  # rays round a mask, in which the network blends the robot with the scene


def sight_of(result: PanoResult) -> Sight:
    """Every surface counts, however doubtful, at the nearest that it could plausibly be."""
    level = result.upright or result
    fan, height = Fan.of(CAMERA, np.eye(3), to_nadir=bool(level.measured.any())), level.camera_height
    distance, nearest = (fan.sampled(ranges) * fan.along_floor for ranges in (level.range, level.nearest))
    is_floor = (distance * fan.slopes < (FLOOR_TOLERANCE - 1) * height) & (nearest > DOUBTFUL_FLOOR * distance)
    np.copyto(nearest, distance, where=is_floor)
    nearest = cv2.erode(np.maximum(nearest, LEAST_SHARE * distance), OUTLINE_ERROR)
    distance[fan.sampled(level.confidence) <= level.min_confidence] = np.nan
    blind = cv2.dilate(fan.sampled(level.hidden).view(np.uint8), MASK_RIM).view(bool)
    steep = slice(np.count_nonzero(fan.slopes < -np.tan(STEEPEST)) * bool(level.measured.any()))
    nearest[steep] = _underneath(nearest[steep], fan.sampled(level.measured)[steep], fan.slopes[steep, 0])
    blind[steep] |= np.isnan(nearest[steep])
    return Sight(fan, height, distance, nearest, blind | bool(level.fault))


def _underneath(nearest: np.ndarray, measured: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """What is measured there is not the robot, which has no parallax. An outline's error spans ever more beams."""
    rows = np.pad(np.where(measured, nearest, UNMEASURED), ((0, 0), (WIDEST_ERROR,) * 2), "wrap")
    for row, slope in zip(rows, slopes, strict=True):
        reach = min(int(-slope * (OUTLINE_ERROR.size // 2)), WIDEST_ERROR)
        row[:] = cv2.erode(row[None], np.ones((1, 2 * reach + 1), np.uint8))
    return np.where(rows < UNMEASURED, rows, np.nan)[:, WIDEST_ERROR:-WIDEST_ERROR]
