"""Judges a scan against true distances."""

from typing import NamedTuple

import numpy as np

from ..settings import ScanSettings
from .fan import Fan
from .scan import Scan, true_ranges

NEAREST_SHARE = 0.8  # of the true range
FARTHEST_SHARE, FARTHEST_MARGIN = 1.1, 0.1  # and metres more
LEAST_RAYS = 8  # with truth, for a beam to be judged


class BeamShares(NamedTuple):
    right: float
    nearer: float  # safe, but it stops the robot early
    unknown: float
    unsafe: float  # farther than the obstacle, or free


def judged(scan: Scan, truth: np.ndarray) -> BeamShares | None:
    """`truth` has each beam's range, +Inf if it is free, and NaN if it is not to be judged."""
    told, truth = scan.ranges[~np.isnan(truth)], truth[~np.isnan(truth)]
    if not len(truth):
        return None
    # Just within the scan's reach, or just beyond it, either answer is right.
    unsafe = np.minimum(told, scan.reach) > FARTHEST_SHARE * truth + FARTHEST_MARGIN
    nearer = told < NEAREST_SHARE * np.minimum(truth, scan.reach / NEAREST_SHARE)
    unknown = np.isnan(told)
    return BeamShares(*np.mean([~(unsafe | nearer | unknown), nearer, unknown, unsafe], 1).tolist())


def true_scan(fan: Fan, distance: np.ndarray, height: float, band: ScanSettings) -> np.ndarray:
    """From a true depth or range image, which may be sparse."""
    ends = fan.sampled(distance.astype(np.float32)) * fan.along_floor
    has_truth = fan.by_beam(np.count_nonzero(~np.isnan(ends), 0)).sum(1) >= LEAST_RAYS
    return np.where(has_truth, true_ranges(fan, ends, height, band), np.nan)
