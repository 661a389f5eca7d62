"""Looks for positive evidence that a pair cannot be matched as it is. Blank walls and darkness give none."""

import cv2
import numpy as np

WORKING_WIDTH = 1000  # pixels; a wider view is halved
SHORTEST_SIDE = 64  # pixels; a smaller view is not judged
MOST_FEATURES = 1000
FEWEST_MATCHES = 40
MATCH_RATIO = 0.65  # Lowe's test: the best descriptor distance over the second best is under this.
WORST_MATCH = 50  # bits by which ORB descriptors may differ
LARGEST_DRIFT = 0.005  # of the width; views that are farther apart vertically are not rectified
MAJORITY = 0.7  # of the matches, that must show a fault
TURNED_SHARE, FEWEST_TURNED = 0.12, 20  # of the matches, beyond infinity. Near things never get there.
SAME_SHARE = 0.9  # of the matches, that do not shift at all
WIDEST_TURN = 0.01  # of the width. Matches that lie farther beyond infinity are of exchanged views.
SAME_PICTURE = "both topics carry the same camera's picture (nothing shifts between them): check the remapping"


def pair_fault(left: np.ndarray, right: np.ndarray, infinity_shift: float) -> str:
    """What is wrong and how to mend it, or nothing. `infinity_shift` is the least xL − xR that a real point has."""
    offsets = _feature_offsets(left, right)
    if len(offsets) < FEWEST_MATCHES:
        return ""
    width = left.shape[1]
    across, down = offsets.T
    is_on_row = np.abs(down) <= LARGEST_DRIFT * width
    if np.mean(~is_on_row) > MAJORITY:
        return (
            f"the images are not rectified (features are {np.median(np.abs(down)):.0f} px apart vertically): "
            "rectify them with a stereo calibration"
        )
    working_pixel = max(width / WORKING_WIDTH, 1)
    if np.mean(np.abs(offsets).max(1) < working_pixel / 2) > SAME_SHARE:
        return SAME_PICTURE
    beyond = infinity_shift - across[(across < infinity_shift - 1.5 * working_pixel) & is_on_row]
    if len(beyond) < max(TURNED_SHARE * len(across), FEWEST_TURNED):
        return ""
    if np.median(beyond) < WIDEST_TURN * width:
        return (
            f"the cameras have turned apart (far things lie {np.median(beyond):.0f} px beyond infinity, "
            "so every distance would be too far): recalibrate"
        )
    if len(beyond) > MAJORITY * len(across):
        return "the left and right images are exchanged (features shift the wrong way): swap them"
    return ""


def small_grey(rgb: np.ndarray) -> tuple[np.ndarray, float]:
    """Halved until it is at most `WORKING_WIDTH` wide, and its scale."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    scale = 1.0
    while grey.shape[1] > WORKING_WIDTH and grey.shape[0] > 1:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        scale /= 2
    return grey, scale


def _feature_offsets(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Left less right positions of the features that match unambiguously, which those of a fence do not."""
    left_grey, scale = small_grey(left)
    right_grey, _ = small_grey(right)
    if min(left_grey.shape) < SHORTEST_SIDE:
        return np.empty((0, 2))
    orb = cv2.ORB.create(MOST_FEATURES, nlevels=1)
    left_points, left_descriptors = orb.detectAndCompute(left_grey, np.ones_like(left_grey))
    right_points, right_descriptors = orb.detectAndCompute(right_grey, np.ones_like(right_grey))
    if min(len(left_points), len(right_points)) < FEWEST_MATCHES:
        return np.empty((0, 2))
    offsets = []
    for best, second in cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_descriptors, right_descriptors, k=2):
        if best.distance < min(MATCH_RATIO * second.distance, WORST_MATCH):
            offsets.append(np.subtract(left_points[best.queryIdx].pt, right_points[best.trainIdx].pt))
    return np.array(offsets).reshape(-1, 2) / scale
