"""Obstacles within a band of heights, by bearing, as a planar laser would report them."""

from dataclasses import dataclass

import numpy as np

from ..geometry.cameras import Camera, pixel_rays
from ..settings import ScanSettings

BEAM = np.radians(1)
MOST_PIXELS = 150_000
SUPPORT = 3  # points that make an obstacle, so that a stray one does not
SEEN_FOR_OBSTACLE = 0.5  # of the rays that cross the band before it. The rest could hide a nearer one.
SEEN_FOR_FREE = 0.95


@dataclass(frozen=True)
class Scan:
    first_bearing: float  # radians, anticlockwise from x; each next beam is `BEAM` on
    ranges: np.ndarray  # metres along the floor. +Inf is free as far as `reach`, -Inf too near, and NaN unknown.
    reach: float


def scan_of(camera: Camera, distance: np.ndarray, to_level: np.ndarray, height: float, band: ScanSettings) -> Scan:
    """From a depth or range image, taken `height` above the floor. `to_level` turns its axes to x ahead and z up."""
    stride = int((distance.size / MOST_PIXELS) ** 0.5) + 1
    x, y, z = to_level.astype(np.float32) @ pixel_rays(camera, stride).reshape(-1, 3).T
    along = np.maximum(np.hypot(x, y), 1e-6)
    beams = np.round(np.arctan2(y, x) / BEAM).astype(int)
    if camera.sees_all_round:  # Straight behind is one beam, not two.
        beams[beams == round(np.pi / BEAM)] *= -1
    first, count, reach = beams.min(), np.ptp(beams) + 1, band.scan_range_max

    # Along the floor, each ray enters the band, leaves it, and ends.
    slope = np.where(z == 0, 1e-9, z) / along
    bottom, top = (band.scan_min_height - height) / slope, (band.scan_max_height - height) / slope
    enters, leaves = np.minimum(bottom, top).clip(0), np.maximum(bottom, top)
    crossing = (leaves > 0) & (enters < reach)
    ends = (distance[::stride, ::stride].ravel() * along)[crossing]
    beams, enters, leaves = beams[crossing] - first, enters[crossing], leaves[crossing]

    def total(rays: np.ndarray) -> np.ndarray:
        return np.bincount(beams[rays], minlength=count)

    hits = (ends >= enters) & (ends <= np.minimum(leaves, reach))
    ranges = _nearest_supported(beams[hits], ends[hits], count)
    before = enters < ranges[beams]
    seen = total(before & (ends >= enters)) / np.maximum(total(before), 1)
    is_free = (seen >= SEEN_FOR_FREE) & (total((ends > reach) & (leaves > reach)) >= SUPPORT)
    ranges[np.where(np.isinf(ranges), ~is_free, seen < SEEN_FOR_OBSTACLE)] = np.nan
    ranges[total(np.isneginf(ends)) >= SUPPORT] = -np.inf
    return Scan(float(first * BEAM), ranges, reach)


def _nearest_supported(beams: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    """For each beam, the `SUPPORT`-th nearest of its points, or +Inf."""
    points = np.bincount(beams, minlength=count)
    supported = points >= SUPPORT
    ranges = np.full(count, np.inf, np.float32)
    ranges[supported] = ends[np.lexsort((ends, beams))][(points.cumsum() - points)[supported] + SUPPORT - 1]
    return ranges
