"""The figures of the scan that a node would publish for a sample, with default settings."""

import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, pixel_rays
from depth_core.geometry.rotations import tilt_of, to_level
from depth_core.obstacles.scan import scan_of
from depth_core.obstacles.scoring import judged, true_scan
from depth_core.obstacles.sight import Mounting, Sight
from depth_core.settings import ScanSettings
from hsm_stereo_ros.rig.calibration import StereoRig

from .scoring import Figures

BAND = ScanSettings.checked()
# A stereo set does not say how its camera was mounted, so the floor is found in the truth.
FLOOR_POINTS, FLOOR_TRIALS = 600, 200
FLOOR_SHARE = 0.2  # of the points in the picture's lowest third
FLOOR_TOLERANCE = 0.02  # of the camera's height
MOST_BELOW = 0.02  # of those points. A table has more beneath it.
STEEPEST_CAMERA = 35  # degrees
HEIGHTS = (0.2, 3)


def scan_figures(sight: Sight, true_distance: np.ndarray) -> Figures:
    shares = judged(scan_of(sight, BAND), true_scan(sight.fan, true_distance, sight.height, BAND))
    return {f"scan/{name}": share for name, share in shares._asdict().items()} if shares else {}


def mounting_in(depth: np.ndarray, rig: StereoRig) -> Mounting | None:
    """By the plane that most of the lowest points lie on, if it can be a floor."""
    lowest = slice(2 * len(depth) // 3, None)
    known = np.isfinite(depth[lowest])
    points = (pixel_rays(rig.camera)[lowest][known] * depth[lowest][known, None]) @ OPTICAL_TO_BODY.T
    if len(points) < FLOOR_POINTS:
        return None
    rng = np.random.default_rng(0)
    points = rng.choice(points, FLOOR_POINTS, replace=False)
    # A plane is given by the vector whose product with its points is −1: its normal over its distance.
    planes = -np.linalg.pinv(rng.choice(points, (FLOOR_TRIALS, 3))).sum(2)
    above = planes @ points.T + 1
    is_on = np.abs(above) < FLOOR_TOLERANCE
    is_possible = np.mean(above < -5 * FLOOR_TOLERANCE, 1) < MOST_BELOW
    is_possible &= planes[:, 2] > np.cos(np.radians(STEEPEST_CAMERA)) * np.linalg.norm(planes, axis=1)
    best = np.argmax(is_on.mean(1) * is_possible)
    if not is_possible[best] or is_on[best].mean() < FLOOR_SHARE:
        return None
    up = -np.linalg.pinv(points[is_on[best]]).sum(1)
    height = 1 / float(np.linalg.norm(up))
    is_plausible = HEIGHTS[0] < height < HEIGHTS[1] and tilt_of(up) < STEEPEST_CAMERA
    return Mounting(height, to_level(up) @ OPTICAL_TO_BODY) if is_plausible else None
