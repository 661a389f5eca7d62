"""Looks for positive evidence that a pair cannot be matched as it is. Blank walls and darkness give none."""

import cv2
import numpy as np

WORKING_WIDTH = 1000
FEWEST_MATCHES = 40
LARGEST_DRIFT = 0.005  # of the width
MAJORITY = 0.7


def pair_fault(left: np.ndarray, right: np.ndarray, infinity_shift: float) -> str:
    """What is wrong and how to mend it, or nothing. `infinity_shift` is the least xL − xR that a real point has."""
    offsets, width = _feature_offsets(left, right), left.shape[1]
    if len(offsets) < FEWEST_MATCHES:
        return ""
    across, down = offsets.T
    if np.mean(np.abs(down) > LARGEST_DRIFT * width) > MAJORITY:
        return (
            f"the images are not rectified (features are {np.median(np.abs(down)):.0f} px apart vertically): "
            "rectify them with a stereo calibration"
        )
    if np.mean(across < infinity_shift - max(width / WORKING_WIDTH, 1)) > MAJORITY:
        return "the left and right images are exchanged (features shift the wrong way): swap them"
    return ""


def small_grey(rgb: np.ndarray) -> tuple[np.ndarray, float]:
    """Halved until it is at most `WORKING_WIDTH` wide, and its scale."""
    grey, scale = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 1.0
    while grey.shape[1] > WORKING_WIDTH and len(grey) > 1:
        height, width = len(grey) // 2, grey.shape[1] // 2
        grey, scale = (
            cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA),
            scale / 2,
        )
    return grey, scale


def _feature_offsets(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Left less right positions of the features that match unambiguously, which those of a fence do not."""
    (left_grey, scale), (right_grey, _) = small_grey(left), small_grey(right)
    if min(left_grey.shape) < 64:
        return np.empty((0, 2))
    (left_points, left_codes), (right_points, right_codes) = (
        cv2.ORB.create(1000, nlevels=1).detectAndCompute(grey, np.ones_like(grey)) for grey in (left_grey, right_grey)
    )
    if min(len(left_points), len(right_points)) < FEWEST_MATCHES:
        return np.empty((0, 2))
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_codes, right_codes, 2)
    matches = [best for best, second in candidates if best.distance < min(0.65 * second.distance, 50)]
    return (
        np.array([np.subtract(left_points[m.queryIdx].pt, right_points[m.trainIdx].pt) for m in matches]).reshape(-1, 2)
        / scale
    )
