"""What matched features say of a calibration: whether the pictures are raw, and which camera is on the left."""

from typing import NamedTuple

import numpy as np

from .calibration import SET_BASELINE, Calibration, Projection
from .features import FEWEST_MATCHES, Matches
from .pair_check import EXCHANGED, LARGEST_DRIFT, MAJORITY

CLEARLY_WORSE = 2  # times the other's row error, and then
TRACKING_NOISE = 0.05  # pixels more
HARMLESS = 0.5  # pixels of row error that a good calibration may leave
ALIGNED = 1  # and that rectified pictures may have
SOMEWHAT_WORSE = 1.3  # times, which decides once the error is no longer harmless
SLIGHT_DISTORTION = 0.02  # in any coefficient
LEAST_SHIFT = 1  # pixels, that show which camera is on the left


class Fit(NamedTuple):
    row_error: float  # pixels, within which most features are on one row
    disparity: float  # their median

    def beats(self, other: "Fit") -> bool:
        return CLEARLY_WORSE * self.row_error + TRACKING_NOISE < other.row_error


class Verdict(NamedTuple):
    is_raw: bool | None  # None if the pictures fit either way
    fault: str = ""


def verdict_on(matches: Matches, calibration: Calibration, width: int) -> Verdict:
    left, right = calibration.left, calibration.right
    as_rectified, as_raw = _fit(matches, left, right, is_raw=False), _fit(matches, left, right, is_raw=True)
    exchanged = _fit(matches, right, left, is_raw=True)
    if exchanged.beats(as_raw) and exchanged.beats(as_rectified):
        return Verdict(True, EXCHANGED)
    # With a calibration of only the raw cameras, rows that are merely close do not make the pictures rectified.
    aligned = ALIGNED if calibration.is_raw_only else LARGEST_DRIFT * width
    if as_raw.row_error > LARGEST_DRIFT * width and as_rectified.row_error > aligned:
        return Verdict(
            calibration.is_raw_only or as_raw.row_error < as_rectified.row_error,
            f"the images are not rectified, and the calibration leaves features {as_raw.row_error:.0f} px apart "
            "vertically: it is of other cameras, its R and T are inverted, or the cameras have moved, so recalibrate",
        )
    if not as_rectified.beats(as_raw):
        is_better_raw = as_rectified.row_error > max(HARMLESS, SOMEWHAT_WORSE * as_raw.row_error)
        return Verdict(True if is_better_raw or as_raw.beats(as_rectified) else None)
    if not calibration.is_raw_only:
        return Verdict(False)
    # A camera's rectified pictures are often calibrated again, as with Kalibr. That calibration is their own.
    if as_raw.row_error < HARMLESS and _bends_little(left) and _bends_little(right):
        return Verdict(True)
    return Verdict(
        True,
        "the images are rectified already, but the calibration describes only the raw cameras: "
        "give the raw images, or the camera_info of the rectified ones",
    )


def may_have_wrong_sign(calibration: Calibration) -> bool:
    """Whether only the sign of a negative baseline may be wrong. Otherwise the two calibrations are exchanged."""
    left, right = calibration.left.matrix, calibration.right.matrix
    return not calibration.is_raw_only and (right[0, 3] > 0 or left[0, 2] == right[0, 2])


def negative_baseline_fault(matches: Matches, calibration: Calibration) -> str:
    left, right = calibration.left, calibration.right
    disparity, lenses_are_in_order = 0.0, False
    if len(matches[0]) >= FEWEST_MATCHES:
        fits = [_fit(matches, left, right, is_raw=False)]
        if not any(camera.lens and camera.lens.fault for camera in (left, right)):
            own, exchanged = _fit(matches, left, right, is_raw=True), _fit(matches, right, left, is_raw=True)
            lenses_are_in_order = own.beats(exchanged) and own.beats(fits[0])
            fits += [own, exchanged]
        disparity = min(fits).disparity
    swap_both = "swap the cameras, both their images and their calibrations"
    if not may_have_wrong_sign(calibration):
        mend = "swap the two calibrations"
    elif right.matrix[0, 3] > 0 or lenses_are_in_order:
        mend = f"negate p[3]. {SET_BASELINE}"
    else:
        mend = f"swap the two calibrations, or negate p[3]. {SET_BASELINE}"
    if disparity > LEAST_SHIFT:
        advice = f"the images are in the right order, so {mend}"
    elif disparity < -LEAST_SHIFT:
        advice = f"the images are exchanged too, so {swap_both}"
    else:
        advice = f"if the left image is the right camera's, {swap_both}; if not, {mend}"
    return f"the baseline is negative ({calibration.baseline_values()}): {advice}"


def _bends_little(camera: Projection) -> bool:
    lens = camera.lens
    return lens is None or (not lens.is_equidistant and bool((np.abs(lens.distortion) < SLIGHT_DISTORTION).all()))


def _fit(matches: Matches, left: Projection, right: Projection, is_raw: bool) -> Fit:
    """In pixels of about the given pictures' size, so that shrinking a view does not pass for aligning it."""
    on_left, on_right = (
        _from_principal_point(points, camera, is_raw) for points, camera in zip(matches, (left, right), strict=True)
    )
    scale = left.lens.matrix[1, 1] / left.matrix[1, 1] if is_raw and left.lens else 1
    across, down = scale * (on_left - on_right).T
    row_errors = np.nan_to_num(np.abs(down), nan=np.inf)
    return Fit(float(np.quantile(row_errors, MAJORITY, method="lower")), float(np.median(np.nan_to_num(across))))


def _from_principal_point(points: np.ndarray, camera: Projection, is_raw: bool) -> np.ndarray:
    rectified = camera.lens.rectified_points(points, camera.intrinsics) if is_raw and camera.lens else points
    return rectified - camera.matrix[:2, 2]
