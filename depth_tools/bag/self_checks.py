"""What can be said of a frame without ground truth. Neither figure is an accuracy, and each is NaN if unknown."""

import cv2
import numpy as np

from hsm_stereo_ros.rig.calibration import StereoRig


def temporal_change(distance: np.ndarray, previous: np.ndarray | None) -> float:
    """The median relative change. A pixel that has a distance in only one has changed wholly."""
    if previous is None or previous.shape != distance.shape:
        return np.nan
    known, was_known = np.isfinite(distance), np.isfinite(previous)
    ratios = np.divide(distance, previous, np.zeros_like(distance), where=known & was_known)[known | was_known]
    return float(np.median(np.abs(ratios - 1))) if len(ratios) else np.nan


def photometric_error(views: tuple[np.ndarray, ...], rig: StereoRig, depth: np.ndarray, stride: int) -> float:
    """The mean difference in green between matched pixels. `depth` is of every `stride`-th pixel."""
    known = np.isfinite(depth)
    if not known.any():
        return np.nan
    left, right = views
    row, column = np.meshgrid(*(stride * np.arange(side, dtype=np.float32) for side in depth.shape), indexing="ij")
    shift = rig.shift_at(np.where(known, depth, np.inf))
    matched = cv2.remap(right, (column - shift).astype(np.float32), row, cv2.INTER_LINEAR)
    difference = cv2.absdiff(matched, np.ascontiguousarray(left[::stride, ::stride]))
    return float(cv2.mean(difference, known.view(np.uint8))[1])
