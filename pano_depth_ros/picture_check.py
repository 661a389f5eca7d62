"""Looks for positive evidence that a picture is not a stitched, upright panorama."""

import cv2
import numpy as np

from .estimator import PanoResult
from .levelling.zenith import remaining_tilt

SIDE = 64  # pixels across each fisheye circle, in the small copy that is inspected
# Regions, in radii from a circle's centre.
CORNERS_BEYOND = 1.1
RIM_WITHIN = 0.92
RIM_HEIGHT = 0.72  # The top and bottom rims lie farther above and below the centre.
# Brightness, from 0 to 255.
CORNER_QUANTILE = 0.9
DARK = 50
LIT_FACTOR, LIT_MARGIN = 2, 25  # A lit rim is brighter than the corners by the factor, and then by the margin.

_Y, _X = (np.mgrid[:SIDE, : 2 * SIDE] % SIDE + 0.5) / SIDE * 2 - 1  # from −1 to 1 across each circle
_RADIUS = np.hypot(_Y, _X)
_CORNERS = _RADIUS > CORNERS_BEYOND
_TOP_RIM = (_RADIUS < RIM_WITHIN) & (_Y < -RIM_HEIGHT)
_BOTTOM_RIM = (_RADIUS < RIM_WITHIN) & (_Y > RIM_HEIGHT)


def picture_fault(rgb: np.ndarray) -> str:
    """Two fisheye circles have dark corners, yet are lit where they touch the top or bottom. Black poles are not."""
    brightness = cv2.resize(rgb, (2 * SIDE, SIDE), interpolation=cv2.INTER_NEAREST).max(2)
    corners = np.quantile(brightness[_CORNERS], CORNER_QUANTILE)
    rim = max(np.median(brightness[_TOP_RIM]), np.median(brightness[_BOTTOM_RIM]))
    if corners < DARK and rim > LIT_FACTOR * corners + LIT_MARGIN:
        return (
            "the picture is raw dual fisheye: have the driver stitch it into an equirectangular panorama, "
            "as insta360_ros_driver does with equirectangular:=true"
        )
    return ""


def tilt_fault(result: PanoResult, is_told: bool) -> str:
    """Whether the levelled picture is still clearly tilted. `is_told` if an IMU, TF or the user gave its zenith."""
    if result.fault or (tilt := remaining_tilt(result.seen, result.seen_zenith)) is None:
        return ""
    fault = f"the panorama is tilted by about {tilt:.0f}°"
    if is_told:
        return (
            f"{fault} even after levelling, so the IMU or TF contradicts the picture: "
            "check the camera's mounting, and imu_roll_degrees, imu_pitch_degrees and imu_yaw_degrees"
        )
    return f"{fault} or more, and cannot be levelled from the picture: stand the camera upright, or give its IMU"
