"""Measures how far the right view has moved off the left's rows, and puts it back."""

from dataclasses import dataclass

import cv2
import numpy as np

from .features import WINDOW, small_grey, tracked
from .pair_check import LARGEST_DRIFT

LARGEST_ROLL = np.radians(0.5)  # that is corrected
NOTICEABLE = 0.3  # pixels. Resampling a view for less would only blur it.
# Beyond either of these, the user is told to recalibrate.
WORRYING_OFFSET = 0.001  # of the width, but at least a pixel
WORRYING_ROLL = np.radians(0.1)

# Tracking. Its pixels are those of the reduced views.
MOST_FEATURES = 300
FEWEST_FEATURES = 30
WEAKEST_CORNER = 0.01  # of the strongest
CORNER_BLOCK = 5  # pixels on a side
CORNER_SPACING = 0.7 * WINDOW
SHORTEST_SIDE = 4 * WINDOW
WIDEST_DISAGREEMENT = 3  # pixels along the row, between a track and the network's disparity
TRACKING_NOISE = 0.15  # pixels

# Fitting.
OUTLIER_SCALES = np.array([16, 8, 4, 2, 2, 2])  # in multiples of the noise, for each round of reweighting
LEAST_INLIER_SHARE = 0.25
WORST_OFFSET_ERROR = 0.1  # pixels of standard error
WORST_ROLL_ERROR = np.radians(0.01)


@dataclass(frozen=True)
class Drift:
    offset: float = 0  # pixels by which the right view's middle is too low
    roll: float = 0  # radians by which it is turned clockwise

    def is_correctable(self, width: int) -> bool:
        return abs(self.offset) <= LARGEST_DRIFT * width and abs(self.roll) <= LARGEST_ROLL

    def is_worth_correcting(self, width: int) -> bool:
        offset_at_side = abs(self.offset) + abs(self.roll) * width / 2
        return self.is_correctable(width) and offset_at_side > NOTICEABLE

    def advice(self, width: int) -> str:
        if abs(self.offset) <= max(WORRYING_OFFSET * width, 1) and abs(self.roll) <= WORRYING_ROLL:
            return ""
        return (
            f"the right camera has drifted by {self.offset:+.1f} px vertically and {np.degrees(self.roll):+.2f}°: "
            "recalibrate, since a sideways drift, which would bias every distance, cannot be seen"
        )

    def undone(self, right: np.ndarray) -> np.ndarray:
        height, width = right.shape[:2]
        to_source = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -np.degrees(self.roll), 1)
        to_source[1, 2] += self.offset
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(right, to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


NO_DRIFT = Drift()


def measure_drift(left: np.ndarray, right: np.ndarray, disparity: np.ndarray) -> Drift | None:
    """From 8-bit RGB views and their dense disparity. None if they have too little texture to tell."""
    left_grey, scale = small_grey(left)
    right_grey, _ = small_grey(right)
    if min(left_grey.shape) < SHORTEST_SIDE:
        return None
    corners = cv2.goodFeaturesToTrack(left_grey, MOST_FEATURES, WEAKEST_CORNER, CORNER_SPACING, blockSize=CORNER_BLOCK)
    if corners is None:
        return None
    corners = corners.reshape(-1, 2)
    column, row = ((corners + 0.5) / scale).astype(int).T
    guesses = corners - np.outer(disparity[row, column] * scale, [1, 0]).astype(np.float32)
    matches, found = tracked(left_grey, right_grey, corners, guesses)
    found &= np.abs(matches - guesses)[:, 0] < WIDEST_DISAGREEMENT
    if found.sum() < FEWEST_FEATURES:
        return None
    from_middle = (matches[found, 0] + 0.5) / scale - left.shape[1] / 2
    vertical_offsets = (matches - corners)[found, 1] / scale
    return _fitted(from_middle, vertical_offsets, TRACKING_NOISE / scale)


def _fitted(from_middle: np.ndarray, offsets: np.ndarray, noise: float) -> Drift | None:
    """A robust line through the features' vertical offsets, if they pin it down. Its slope is the roll."""
    design = np.column_stack([np.ones_like(from_middle), from_middle]).astype(float)
    line = np.array([np.median(offsets), 0])
    for scale in noise * OUTLIER_SCALES:
        weights = 1 / (1 + ((offsets - design @ line) / scale) ** 2) ** 2  # Geman-McClure
        covariance = np.linalg.pinv(design.T * weights @ design)
        line = covariance @ (design.T * weights @ offsets)
    offset_error, roll_error = noise * np.sqrt(covariance.diagonal())
    has_inliers = weights.sum() > max(LEAST_INLIER_SHARE * len(offsets), FEWEST_FEATURES / 2)
    if has_inliers and offset_error < WORST_OFFSET_ERROR and roll_error < WORST_ROLL_ERROR:
        return Drift(offset=float(line[0]), roll=float(line[1]))
    return None
