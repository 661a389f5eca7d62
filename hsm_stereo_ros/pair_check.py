"""Looks for positive evidence that a pair cannot be matched as it is. Blank walls and darkness give none."""

import cv2
import numpy as np

WORKING_WIDTH = 800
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


def _feature_offsets(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Left less right positions of the features that match unambiguously, which those of a fence do not."""
    scale = min(WORKING_WIDTH / left.shape[1], 1)
    if min(left.shape[:2]) * scale < 64:
        return np.empty((0, 2))
    greys = (
        cv2.resize(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for view in (left, right)
    )
    (left_points, left_codes), (right_points, right_codes) = (
        cv2.ORB.create(1000, nlevels=1).detectAndCompute(grey, np.ones_like(grey)) for grey in greys
    )
    if min(len(left_points), len(right_points)) < FEWEST_MATCHES:
        return np.empty((0, 2))
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_codes, right_codes, 2)
    matches = [best for best, second in candidates if best.distance < min(0.65 * second.distance, 50)]
    return (
        np.array([np.subtract(left_points[m.queryIdx].pt, right_points[m.trainIdx].pt) for m in matches]).reshape(-1, 2)
        / scale
    )
