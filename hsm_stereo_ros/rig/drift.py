"""Measures how far the right view has moved off the left's rows, and puts it back."""

from dataclasses import dataclass

import cv2
import numpy as np

from .pair_check import LARGEST_DRIFT, small_grey

LARGEST_ROLL = np.radians(0.5)
NOTICEABLE = 0.3  # pixels. Resampling a view for less would only blur it.
WORRYING_OFFSET, WORRYING_ROLL = 0.001, np.radians(0.1)  # of the width, but at least a pixel
FEATURES = 300
FEWEST_FEATURES = 30
WINDOW = 15
NOISE = 0.15  # pixels, of a tracked feature
WORST_OFFSET_ERROR, WORST_ROLL_ERROR = 0.1, np.radians(0.01)


@dataclass(frozen=True)
class Drift:
    offset: float = 0  # pixels by which the right view's middle is too low
    roll: float = 0  # radians by which it is turned clockwise

    def is_correctable(self, width: int) -> bool:
        return abs(self.offset) <= LARGEST_DRIFT * width and abs(self.roll) <= LARGEST_ROLL

    def is_worth_correcting(self, width: int) -> bool:
        return self.is_correctable(width) and abs(self.offset) + abs(self.roll) * width / 2 > NOTICEABLE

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
    (left_grey, scale), (right_grey, _) = small_grey(left), small_grey(right)
    if min(left_grey.shape) < 4 * WINDOW:
        return None
    corners = cv2.goodFeaturesToTrack(left_grey, FEATURES, 0.01, WINDOW * 0.7, blockSize=5)
    if corners is None:
        return None
    corners = corners.reshape(-1, 2)
    column, row = ((corners + 0.5) / scale).astype(int).T
    guesses = corners - np.outer(disparity[row, column] * scale, [1, 0]).astype(np.float32)
    matches, found = _tracked(left_grey, right_grey, corners, guesses)
    found &= np.abs(matches - guesses)[:, 0] < 3
    if found.sum() < FEWEST_FEATURES:
        return None
    across = (matches[found, 0] + 0.5) / scale - left.shape[1] / 2
    return _fitted(across, (matches - corners)[found, 1] / scale, NOISE / scale)


def _tracked(
    left: np.ndarray, right: np.ndarray, corners: np.ndarray, guesses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # Lucas-Kanade takes any difference in exposure for motion, so it gets only the detail.
    left, right = (cv2.addWeighted(grey, 1, cv2.blur(grey, (WINDOW, WINDOW)), -1, 128) for grey in (left, right))
    matches, found, _ = cv2.calcOpticalFlowPyrLK(
        left, right, corners, guesses.copy(), winSize=(WINDOW, WINDOW), maxLevel=1, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    return matches, found.ravel() > 0


def _fitted(across: np.ndarray, down: np.ndarray, noise: float) -> Drift | None:
    """A robust line through the features' vertical offsets, if they pin it down."""
    design = np.column_stack([np.ones_like(across), across]).astype(float)
    line = np.array([np.median(down), 0])
    for spread in noise * np.array([16, 8, 4, 2, 2, 2]):
        weights = 1 / (1 + ((down - design @ line) / spread) ** 2) ** 2
        covariance = np.linalg.pinv(design.T * weights @ design)
        line = covariance @ (design.T * weights @ down)
    errors = noise * np.sqrt(covariance.diagonal())
    is_sure = (
        weights.sum() > max(len(down) / 4, FEWEST_FEATURES / 2)
        and (errors < [WORST_OFFSET_ERROR, WORST_ROLL_ERROR]).all()
    )
    return Drift(*line.tolist()) if is_sure else None
