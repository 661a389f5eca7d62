"""Obstacles within a band of heights, by bearing, as a planar laser would report them."""

from dataclasses import dataclass

import numpy as np

from ..geometry.cameras import Camera, pixel_rays
from ..settings import ScanSettings

BEAM = np.radians(1)  # the width of each
MOST_PIXELS = 150_000  # A larger image is thinned to fewer.
SUPPORT = 3  # points that make an obstacle, so that a stray one does not
# The share of a beam's rays that must be known to reach the band, before it may report
SEEN_FOR_OBSTACLE = 0.5  # an obstacle, since the rest could hide a nearer one,
SEEN_FOR_FREE = 0.95  # or free space.


@dataclass(frozen=True)
class Scan:
    first_bearing: float  # radians, anticlockwise from x; each next beam is `BEAM` on
    ranges: np.ndarray  # metres along the floor. +Inf is free as far as `reach`, -Inf too near, and NaN unknown.
    reach: float


@dataclass(frozen=True)
class _Crossings:
    """The rays that cross the band within reach. Distances are in metres along the floor."""

    first_beam: int  # its bearing, in multiples of `BEAM`
    beam_count: int
    beams: np.ndarray  # of each ray, counted from the first
    enters: np.ndarray
    leaves: np.ndarray
    ends: np.ndarray  # at the surface that the ray meets; NaN or infinite as the image has it

    def count_by_beam(self, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self.beams[chosen], minlength=self.beam_count)


def scan_of(camera: Camera, distance: np.ndarray, to_level: np.ndarray, height: float, band: ScanSettings) -> Scan:
    """From a depth or range image, taken `height` above the floor. `to_level` turns its axes to x ahead and z up."""
    reach = band.scan_range_max
    rays = _crossings(camera, distance, to_level, height, band)
    ranges = _nearest_obstacles(rays, reach)

    seen = _share_seen(rays, ranges)
    passes_beyond_reach = (rays.ends > reach) & (rays.leaves > reach)
    is_free = (seen >= SEEN_FOR_FREE) & (rays.count_by_beam(passes_beyond_reach) >= SUPPORT)
    is_unknown = np.where(np.isinf(ranges), ~is_free, seen < SEEN_FOR_OBSTACLE)
    is_too_near = rays.count_by_beam(np.isneginf(rays.ends)) >= SUPPORT
    ranges[is_unknown] = np.nan
    ranges[is_too_near] = -np.inf
    return Scan(float(rays.first_beam * BEAM), ranges, reach)


def _crossings(
    camera: Camera, distance: np.ndarray, to_level: np.ndarray, height: float, band: ScanSettings
) -> _Crossings:
    stride = int((distance.size / MOST_PIXELS) ** 0.5) + 1
    x, y, z = to_level.astype(np.float32) @ pixel_rays(camera, stride).reshape(-1, 3).T
    beams = np.round(np.arctan2(y, x) / BEAM).astype(int)
    if camera.sees_all_round:  # Straight behind is one beam, not two.
        beams[beams == round(np.pi / BEAM)] *= -1
    first_beam = beams.min()

    # The tiny numbers spare a vertical ray and a level one a division by zero.
    along_floor = np.maximum(np.hypot(x, y), 1e-6)
    slope = np.where(z == 0, 1e-9, z) / along_floor
    meets_bottom = (band.scan_min_height - height) / slope
    meets_top = (band.scan_max_height - height) / slope
    enters = np.minimum(meets_bottom, meets_top).clip(0)
    leaves = np.maximum(meets_bottom, meets_top)
    ends = distance[::stride, ::stride].ravel() * along_floor
    crosses = (leaves > 0) & (enters < band.scan_range_max)
    return _Crossings(
        first_beam=first_beam,
        beam_count=np.ptp(beams) + 1,
        beams=beams[crosses] - first_beam,
        enters=enters[crosses],
        leaves=leaves[crosses],
        ends=ends[crosses],
    )


def _nearest_obstacles(rays: _Crossings, reach: float) -> np.ndarray:
    """For each beam, the `SUPPORT`-th nearest of its points within the band, or +Inf."""
    hits = (rays.ends >= rays.enters) & (rays.ends <= np.minimum(rays.leaves, reach))
    beams, ends = rays.beams[hits], rays.ends[hits]
    counts = np.bincount(beams, minlength=rays.beam_count)
    sorted_ends = ends[np.lexsort((ends, beams))]  # by beam, and then by distance
    beam_starts = counts.cumsum() - counts
    supported = counts >= SUPPORT
    ranges = np.full(rays.beam_count, np.inf, np.float32)
    ranges[supported] = sorted_ends[beam_starts[supported] + SUPPORT - 1]
    return ranges


def _share_seen(rays: _Crossings, ranges: np.ndarray) -> np.ndarray:
    """For each beam: of the rays that would enter the band before its obstacle, those that are known to get there."""
    before_obstacle = rays.enters < ranges[rays.beams]
    arrives = rays.ends >= rays.enters
    return rays.count_by_beam(before_obstacle & arrives) / np.maximum(rays.count_by_beam(before_obstacle), 1)
