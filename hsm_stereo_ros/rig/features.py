"""Points that both views show, wherever they are."""

import cv2
import numpy as np

WORKING_WIDTH = 1000  # pixels; a wider view is halved
SHORTEST_SIDE = 64  # pixels; a smaller view is not judged
MOST_FEATURES = 1000
FAINTEST_CORNER = 6  # grey levels; a dim room has few stronger ones
FEWEST_MATCHES = 40
MATCH_RATIO = 0.65  # Lowe's test: the best descriptor distance over the second best is under this.
LEAST_LEAD = 10  # bits. Among tiles, noise alone makes one of many near-perfect matches twice as good.
WORST_MATCH = 50  # bits by which ORB descriptors may differ
NEIGHBOURS = 6
ROW_AGREEMENT, ROW_SLOPE = 2, 0.1  # pixels, and pixels more for each one between two features
WINDOW = 15  # pixels on a side of the patch that is tracked
WIDEST_REFINEMENT = 2  # pixels

Matches = tuple[np.ndarray, np.ndarray]  # N×2 columns and rows, on the left and on the right


def small_grey(rgb: np.ndarray) -> tuple[np.ndarray, float]:
    """Halved until it is at most `WORKING_WIDTH` wide, and its scale."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    scale = 1.0
    while grey.shape[1] > WORKING_WIDTH and grey.shape[0] > 1:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        scale /= 2
    return grey, scale


def feature_matches(left: np.ndarray, right: np.ndarray, refined: bool = False) -> Matches:
    """Those that are unambiguous, which a fence's are not. `refined` ones are exact to a part of a pixel."""
    left_grey, scale = small_grey(left)
    right_grey, _ = small_grey(right)
    on_left, on_right = _coherent(*_corner_matches(left_grey, right_grey))
    if refined and len(on_left):
        exact, found = tracked(left_grey, right_grey, on_left, on_right)
        found &= np.abs(exact - on_right).max(1) < WIDEST_REFINEMENT
        on_left, on_right = on_left[found], exact[found]
    return (on_left + 0.5) / scale - 0.5, (on_right + 0.5) / scale - 0.5


def _corner_matches(left: np.ndarray, right: np.ndarray) -> Matches:
    pairs = []
    if min(left.shape) >= SHORTEST_SIDE:
        orb = cv2.ORB.create(MOST_FEATURES, nlevels=1, fastThreshold=FAINTEST_CORNER)
        left_points, left_descriptors = orb.detectAndCompute(left, np.ones_like(left))
        right_points, right_descriptors = orb.detectAndCompute(right, np.ones_like(right))
        if min(len(left_points), len(right_points)) >= FEWEST_MATCHES:
            for best, second in cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_descriptors, right_descriptors, k=2):
                if best.distance < min(MATCH_RATIO * second.distance, second.distance - LEAST_LEAD, WORST_MATCH):
                    pairs.append((left_points[best.queryIdx].pt, right_points[best.trainIdx].pt))
    on_left, on_right = np.array(pairs, np.float32).reshape(-1, 2, 2).transpose(1, 0, 2).copy()
    return on_left, on_right


def _coherent(on_left: np.ndarray, on_right: np.ndarray) -> Matches:
    """True matches move up or down as their neighbours do, even in raw views. Chance ones among tiles do not."""
    if len(on_left) <= NEIGHBOURS:
        return on_left, on_right
    down = on_left[:, 1] - on_right[:, 1]
    _, found = cv2.batchDistance(on_left, on_left, cv2.CV_32F, K=NEIGHBOURS + 1)
    nearest = found[:, 1:].astype(int)
    apart = np.linalg.norm(on_left[nearest] - on_left[:, None], axis=2)
    agrees = np.abs(down[nearest] - down[:, None]) <= ROW_AGREEMENT + ROW_SLOPE * apart
    kept = agrees.mean(1) >= 0.5
    return on_left[kept], on_right[kept]


def tracked(
    left: np.ndarray, right: np.ndarray, corners: np.ndarray, guesses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # Lucas-Kanade takes any difference in exposure for motion, so it gets only the detail.
    left, right = _high_passed(left), _high_passed(right)
    matches, found, _ = cv2.calcOpticalFlowPyrLK(
        left, right, corners, guesses.copy(), winSize=(WINDOW, WINDOW), maxLevel=1, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    return matches, found.ravel() > 0


def _high_passed(grey: np.ndarray) -> np.ndarray:
    """Less its local mean, around mid-grey."""
    return cv2.addWeighted(grey, 1, cv2.blur(grey, (WINDOW, WINDOW)), -1, 128)
