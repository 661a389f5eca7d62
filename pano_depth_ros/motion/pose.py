"""Fits a pose to matched rays. A guessed range tells roughly how far along its epipolar line a match should lie."""

from typing import NamedTuple

import cv2
import numpy as np

from ..networks.conventions import CAMERA

PIXEL = 1 / CAMERA.pixels_per_radian
TRACKING_DEVIATION = 0.4 * PIXEL
INLIER_DEVIATIONS = 3.5
WIDENINGS = (8, 4, 2, 1, 1, 1)  # of the deviation, from round to round, so that a poor start is no outlier
SHARED_ERROR = 3  # on the deviations of the guesses, whose errors are alike and so do not average out
DAMPING = 1e-9


class Matches(NamedTuple):
    rays: np.ndarray  # N×3, in this view
    earlier_rays: np.ndarray
    ranges: np.ndarray  # as guessed in this view
    deviations: np.ndarray  # of the ranges, as shares of them


class Fit(NamedTuple):
    pose: np.ndarray
    inliers: int
    residual: float  # pixels, across the epipolar lines
    change: float  # pixels by which the median match moved from where the first pose put it


def fitted_pose(matches: Matches, pose: np.ndarray) -> Fit:
    """Gauss-Newton with Cauchy's weights."""
    rotation, step = pose[:3, :3], pose[:3, 3]
    seen, nearness = matches.earlier_rays.astype(float), 1 / matches.ranges[:, None]
    first = None
    for widening in WIDENINGS:
        turned = matches.rays @ rotation.T
        predicted = turned + nearness * step
        length = np.linalg.norm(predicted, axis=1, keepdims=True)
        predicted /= length
        first = predicted if first is None else first

        across = np.cross(predicted, step + 1e-9)
        across /= np.linalg.norm(across, axis=1, keepdims=True)
        axes = np.stack([across, np.cross(across, predicted)])  # 2×N×3
        parallax = np.linalg.norm(predicted - turned, axis=1)
        floor = np.full(len(seen), widening * TRACKING_DEVIATION)
        deviations = np.stack([floor, np.hypot(floor, SHARED_ERROR * matches.deviations * parallax)])
        misses = (axes * seen).sum(2)
        outlying = ((misses / deviations) ** 2).sum(0)

        slopes = np.concatenate([np.cross(turned, axes), nearness * axes], 2) / length
        weights = 1 / (deviations**2 * (1 + outlying / 4))
        weighted, slopes = (slopes * weights[..., None]).reshape(-1, 6), slopes.reshape(-1, 6)
        update = np.linalg.solve(weighted.T @ slopes + DAMPING * np.eye(6), weighted.T @ misses.ravel())
        rotation, step = cv2.Rodrigues(update[:3])[0] @ rotation, step + update[3:]

    fitted = np.eye(4)
    fitted[:3, :3], fitted[:3, 3] = rotation, step
    is_inlier = outlying < INLIER_DEVIATIONS**2
    change = np.median(np.linalg.norm(predicted - first, axis=1))
    return Fit(fitted, int(is_inlier.sum()), float(np.median(np.abs(misses[0])) / PIXEL), float(change / PIXEL))
