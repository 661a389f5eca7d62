"""Obstacles within a band of heights, by bearing. A beam is free only as far as the band was seen to be empty."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..settings import ScanSettings
from .fan import BEAM, Fan, unknown_as_far
from .ground import Ground, ground_of
from .screens import before_margin, before_screens
from .sight import Sight

SUPPORT = 3  # rays that make an obstacle, so that a stray one does not
DROP_DEPTH, DROP_DEPTH_PER_HEIGHT = 0.13, 0.08  # metres, and more for a high camera, whose errors are larger
SMALLEST_DROP = np.ones((3, 3), np.uint8)  # rays
WIDEST_RIM = 16  # rays of unknown distance before a drop, anywhere in which its edge may be
WIDEST_SLIT = 0.2  # metres
SLIT_BEAMS = (3, 5, 7, 11)


@dataclass(frozen=True)
class Scan:
    first_bearing: float  # radians, anticlockwise from x; each next beam is `BEAM` on
    ranges: np.ndarray  # metres along the floor. +Inf is free as far as `reach`, -Inf too near, and NaN unknown.
    reach: float
    blind_range: float = 0  # metres, within which the bottom of the band is mostly out of view

    @property
    def bearings(self) -> np.ndarray:
        return self.first_bearing + BEAM * np.arange(len(self.ranges))

    @property
    def unknown_share(self) -> float:
        return float(np.isnan(self.ranges).mean())


def scan_of(sight: Sight, band: ScanSettings) -> Scan:
    fan, matching, reach = sight.fan, sight.matching, band.scan_range_max
    ground = ground_of(fan, sight.ends, sight.height)
    rises = ground.rises(fan)
    nearest = np.where(sight.blind, np.float32(np.nan), sight.nearest)
    heights = ground.heights(nearest, rises)
    believed = np.where(matching.screened, np.float32(np.nan), nearest) if matching else sight.ends
    enters, leaves = _crossing(ground, rises, band)
    crosses = (leaves > 0) & (enters < reach)

    ranges = np.minimum(_obstacles(fan, nearest, heights, band), _drops(fan, believed, ground, rises))
    if matching:
        ranges = before_screens(sight, matching, heights, np.where(crosses, enters, np.inf), ranges, band)
        ranges = before_margin(fan, matching, _without_slits(ranges, wraps=False))
    else:
        ranges = _without_slits(ranges, wraps=fan.is_all_round)

    blind_ranges = _blind_ranges(fan, sight.blind, ground, rises, band)
    could_pass = sight.ends if matching else nearest
    is_free = _is_supported(fan, crosses & (leaves > reach) & (could_pass > reach)) & (blind_ranges < reach)
    ranges = np.where(ranges > reach, np.where(is_free, np.inf, np.nan), ranges)
    ranges[_is_supported(fan, crosses & np.isneginf(nearest))] = -np.inf
    return Scan(float(fan.first_beam * BEAM), ranges.astype(np.float32), reach, float(np.median(blind_ranges)))


def true_ranges(fan: Fan, ends: np.ndarray, height: float, band: ScanSettings) -> np.ndarray:
    """Where the rays' ends are exact, and so need no caution."""
    ground = ground_of(fan, ends, height)
    rises = ground.rises(fan)
    return np.minimum(_obstacles(fan, ends, ground.heights(ends, rises), band), _drops(fan, ends, ground, rises))


def _crossing(ground: Ground, rises: np.ndarray, band: ScanSettings) -> tuple[np.ndarray, np.ndarray]:
    """Where each ray enters the band, and leaves it. Either may be behind the camera."""
    runs = 1 / rises
    bottom, top = (runs * np.float32(level - ground.height) for level in (band.scan_min_height, band.scan_max_height))
    return np.minimum(bottom, top), np.maximum(bottom, top)


def _is_supported(fan: Fan, rays: np.ndarray) -> np.ndarray:
    return fan.by_beam(np.count_nonzero(rays, 0)).sum(1) >= SUPPORT


def _obstacles(fan: Fan, ends: np.ndarray, heights: np.ndarray, band: ScanSettings) -> np.ndarray:
    """For each beam, the `SUPPORT`-th nearest of its points within the band, or +Inf."""
    in_band = (heights >= band.scan_min_height) & (heights <= band.scan_max_height)
    by_beam = fan.points_by_beam(ends, in_band)
    for _ in range(SUPPORT - 1):
        by_beam[np.arange(len(by_beam)), by_beam.argmin(1)] = np.inf
    return by_beam.min(1)


def _drops(fan: Fan, ends: np.ndarray, ground: Ground, rises: np.ndarray) -> np.ndarray:
    """Each beam's first edge: where a ray that ends well below the ground would have met it."""
    is_below = (ground.heights(ends, rises) < -DROP_DEPTH - DROP_DEPTH_PER_HEIGHT * ground.height) & (rises < 0)
    drops = cv2.morphologyEx(is_below.view(np.uint8), cv2.MORPH_OPEN, SMALLEST_DROP)
    columns, lowest = np.arange(len(fan.bearings)), drops.argmax(0)
    before = np.maximum(lowest - np.arange(1, WIDEST_RIM + 1)[:, None], 0)
    rim = np.logical_and.accumulate(np.isnan(ends[before, columns]) & fan.in_view[before, columns]).sum(0)
    edges = -ground.height / rises[np.maximum(lowest - rim, 0), columns]
    return fan.by_beam(np.where(drops[lowest, columns], edges, np.inf)).min(1)


def _without_slits(ranges: np.ndarray, wraps: bool) -> np.ndarray:
    """A beam through a fence's gap would clear a way that no robot can take."""
    margin = max(SLIT_BEAMS)
    known = unknown_as_far(ranges)[:, 0]
    padded = np.pad(known, margin, "wrap" if wraps else "reflect")[:, None]
    for beams in SLIT_BEAMS:
        closed = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((beams, 1), np.uint8))[margin:-margin, 0]
        ranges = np.where(
            (closed < WIDEST_SLIT / ((beams - 1) * BEAM)) & (closed < known), np.fmin(closed, ranges), ranges
        )
    return ranges


def _blind_ranges(fan: Fan, blind: np.ndarray, ground: Ground, rises: np.ndarray, band: ScanSettings) -> np.ndarray:
    """For each beam: how far its lowest ray goes before it is down to the bottom of the band."""
    descent = -rises[blind.argmin(0), np.arange(len(fan.bearings))]
    above_bottom = max(ground.height - band.scan_min_height, 0)
    return fan.by_beam(np.where(blind.all(0), np.inf, above_bottom / np.maximum(descent, 1e-6))).max(1)
