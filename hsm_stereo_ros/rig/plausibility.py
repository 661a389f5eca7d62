"""Refuses a calibration that is sound in itself, but is unlikely to belong to the pictures."""

import numpy as np

from depth_core.errors import InputError

from .calibration import Calibration, Projection

USUAL_BASELINES = 0.01, 1.5  # metres. Small cameras have 1.8 cm and up, and cars about 0.55 m.
# A principal point is near the middle. These bound twice its place over the picture's side, on both axes at once.
WITH_A_SIZE = 0.85, 1.17
WITHOUT_A_SIZE = 0.89, 1.11  # Here it is the only sign that the pictures were resized.
ACROSS_ALONE = 0.55, 1.45  # Down alone it may be anywhere, since drivers crop the sky or the bonnet.
WIDTH_TOLERANCE = 0.02
SWITCH_OFF = "If the rig really is like that, turn check_calibration off"


def check_scale(calibration: Calibration, size: tuple[int, int], is_raw: bool) -> None:
    """Intrinsics for another size would scale every distance."""
    width, height = size
    likely = calibration.likely_width
    if likely and abs(width / likely - 1) > WIDTH_TOLERANCE:
        raise InputError(
            f"the calibration is of KITTI's cameras, whose pictures are about {likely} pixels wide, but these are "
            f"{width}×{height}: give them at their own size, or scale P as they were resized. {SWITCH_OFF}"
        )
    left, right = calibration.left, calibration.right
    if left.is_cropped:
        return
    centre = (_principal_point(left, is_raw) + _principal_point(right, is_raw)) / 2
    factors = (2 * centre + 1) / size
    least, greatest = WITH_A_SIZE if left.size else WITHOUT_A_SIZE
    if factors.max() > least and factors.min() < greatest and ACROSS_ALONE[0] < factors[0] < ACROSS_ALONE[1]:
        return
    if max(left.binning) > 1 and factors.max() < 1:
        cause = (
            "they seem to be binned twice: publish them for the whole sensor, or set binning to 1 and the size to this"
        )
    else:
        meant = "×".join(f"{2 * place + 1:.0f}" for place in centre)
        cause = (
            f"they seem to be for about {meant}, or a default: calibrate at this size, or do not resize the pictures"
        )
    raise InputError(
        f"the intrinsics put the principal point at ({centre[0]:g}, {centre[1]:g}), far off the centre of "
        f"{width}×{height}, so {cause}. {SWITCH_OFF}"
    )


def _principal_point(camera: Projection, is_raw: bool) -> np.ndarray:
    return (camera.lens.matrix if is_raw and camera.lens else camera.matrix)[:2, 2]
