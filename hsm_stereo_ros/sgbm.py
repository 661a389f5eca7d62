"""The baseline: OpenCV's semi-global matcher, with the HSM paper's settings."""

import math

import cv2
import numpy as np

PAPER_SETTINGS = {
    "blockSize": 3,
    "P1": 216,
    "P2": 864,
    "preFilterCap": 63,
    "uniquenessRatio": 10,
    "speckleWindowSize": 100,
    "speckleRange": 32,
}
LARGEST_VOLUME = 1 << 30  # cells; the two-pass mode keeps 4 bytes for each
RANGE_STEP = 16  # OpenCV searches a multiple of this many disparities.
SUBPIXELS = 16  # It counts disparity in these, and marks a hole as negative.


def sgbm_matcher(max_disparity: int, mode: int) -> cv2.StereoSGBM:
    return cv2.StereoSGBM.create(numDisparities=_search_range(max_disparity), mode=mode, **PAPER_SETTINGS)


def sgbm(left: np.ndarray, right: np.ndarray, max_disparity: int) -> np.ndarray:
    """Dense: the left edge is matched too, and a hole takes the farther of its two neighbours in the row."""
    search = _search_range(max_disparity)
    height, width = left.shape[:2]
    mode = cv2.STEREO_SGBM_MODE_HH if height * width * search <= LARGEST_VOLUME else cv2.STEREO_SGBM_MODE_SGBM
    left, right = (np.pad(view, ((0, 0), (search, 0), (0, 0)), "edge") for view in (left, right))
    fixed_point = sgbm_matcher(search, mode).compute(left, right)[:, search:]
    with_holes = np.where(fixed_point < 0, np.nan, fixed_point / SUBPIXELS).astype(np.float32)
    from_left = _filled_from_left(with_holes)
    from_right = _filled_from_left(with_holes[:, ::-1])[:, ::-1]
    return np.nan_to_num(np.fmin(from_left, from_right))


def _search_range(max_disparity: int) -> int:
    return RANGE_STEP * math.ceil(max_disparity / RANGE_STEP)


def _filled_from_left(values: np.ndarray) -> np.ndarray:
    known_columns = np.where(np.isfinite(values), np.arange(values.shape[1]), 0)
    last_known = np.maximum.accumulate(known_columns, axis=1)
    return np.take_along_axis(values, last_known, axis=1)
