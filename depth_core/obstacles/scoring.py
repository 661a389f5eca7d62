"""Judges a scan against true distances."""

from typing import NamedTuple

import numpy as np

from ..settings import ScanSettings
from .fan import Fan
from .scan import Scan, true_ranges

NEAREST_SHARE = 0.8  # of the true range
FARTHEST_SHARE, FARTHEST_MARGIN = 1.1, 0.1  # and metres more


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
    """From a true depth or range image, which may be sparse. A beam of which it shows nothing is NaN."""
    ends = fan.sampled(distance.astype(np.float32)) * fan.along_floor
    ranges = true_ranges(fan, ends, height, band)
    at_reach = height + band.scan_range_max * fan.slopes
    passes = (ends > band.scan_range_max) & (at_reach > band.scan_min_height) & (at_reach < band.scan_max_height)
    is_seen_free = fan.by_beam(passes.any(0)).any(1)
    return np.where((ranges <= band.scan_range_max) | is_seen_free, ranges, np.nan)
