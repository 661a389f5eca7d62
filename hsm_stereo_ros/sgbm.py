"""The baseline: OpenCV's semi-global matcher, with the HSM paper's settings."""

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


def sgbm_matcher(max_disparity: int, mode: int) -> cv2.StereoSGBM:
    return cv2.StereoSGBM.create(numDisparities=16 * -(-max_disparity // 16), mode=mode, **PAPER_SETTINGS)


def sgbm(left: np.ndarray, right: np.ndarray, max_disparity: int) -> np.ndarray:
    """Dense: the left edge is matched too, and a hole takes the farther of its two neighbours in the row."""
    search = 16 * -(-max_disparity // 16)
    mode = cv2.STEREO_SGBM_MODE_HH if left[..., 0].size * search <= LARGEST_VOLUME else cv2.STEREO_SGBM_MODE_SGBM
    padded = [np.pad(view, ((0, 0), (search, 0), (0, 0)), "edge") for view in (left, right)]
    sixteenths = sgbm_matcher(search, mode).compute(padded[0], padded[1])[:, search:]
    holed = np.where(sixteenths < 0, np.nan, sixteenths / 16).astype(np.float32)
    return np.nan_to_num(np.fmin(_carried_right(holed), _carried_right(holed[:, ::-1])[:, ::-1]))


def _carried_right(values: np.ndarray) -> np.ndarray:
    last_known = np.maximum.accumulate(np.isfinite(values) * np.arange(values.shape[1]), axis=1)
    return np.take_along_axis(values, last_known, axis=1)
