"""Looks for positive evidence that a picture is not a stitched, upright panorama."""

import cv2
import numpy as np

from .levelling.tilt import seen_tilt

SIDE = 64
_ROW, _COLUMN = (np.mgrid[:SIDE, : 2 * SIDE] % SIDE + 0.5) / SIDE * 2 - 1
_RADIUS = np.hypot(_ROW, _COLUMN)


def picture_fault(rgb: np.ndarray) -> str:
    """Two fisheye circles have dark corners, yet are lit where they touch the top or bottom. Black poles are not."""
    grey = cv2.resize(rgb, (2 * SIDE, SIDE), interpolation=cv2.INTER_NEAREST).max(2)
    corners = np.quantile(grey[_RADIUS > 1.1], 0.9)
    rims = [np.median(grey[(_RADIUS < 0.92) & (side * _ROW > 0.72)]) for side in (-1, 1)]
    if corners < 50 and max(rims) > 2 * corners + 25:
        return "the picture is raw dual fisheye: have the driver stitch it into an equirectangular panorama"
    return ""


def tilt_fault(rgb: np.ndarray, is_levelled: bool) -> str:
    if (tilt := seen_tilt(rgb)) is None:
        return ""
    mend = (
        "even after levelling: check imu_roll_degrees, imu_pitch_degrees and imu_yaw_degrees"
        if is_levelled
        else "or more: stand the camera upright, or give its IMU"
    )
    return f"the panorama is tilted by about {tilt:.0f}° {mend}"
