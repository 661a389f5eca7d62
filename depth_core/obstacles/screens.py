"""A *screen* hides the band and has no known distance. No beam is seen past one."""

from typing import NamedTuple

import cv2
import numpy as np

from ..settings import ScanSettings
from .fan import Fan, unknown_as_far
from .sight import Matching, Sight

SMALLEST = np.ones((5, 5), np.uint8)  # rays. What is smaller is the unknown rim that every edge has.
ISLAND = np.ones((17, 1), np.uint8)  # A few matches amid a screen do not divide it, nor part it from its rim.
LEVEL_RIM = np.ones((1, 9), np.uint8)
RIM = 1  # rays
WIDE = np.ones((3, 41), np.uint8)
NEIGHBOURS = np.ones((1, 61), np.uint8)
STEADY = 1.6  # the factor within which a surface's distance stays among those neighbours
MARGIN_BEAMS = np.ones((25, 1), np.uint8)
WELL_SEEN = 32  # rays of a beam
HOLE_BEAMS = np.ones((9, 1), np.uint8)
SAME_THING = 1.25  # the factor within which two distances may be those of one obstacle
TALLEST_BAR = 0.1  # of its distance
STANDING_SHARE = 0.5  # of a screen's rays, that are plain or credible
ENDLESS_SHARE = 0.9  # of the view's width
CREDIBLE_SHARE = 0.5  # of a bar's rays


class _Runs(NamedTuple):
    """A screen's unbroken stretches up the columns of the fan."""

    column: np.ndarray
    bottom: np.ndarray
    top: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> "_Runs":
        edges = np.diff(mask.T.view(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
        column, row = np.nonzero(edges)
        return cls(column[::2], row[::2], row[1::2] - 1)

    def reduced(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        limits = np.column_stack([self.bottom, self.top + 1]) + len(values) * self.column[:, None]
        return operation.reduceat(np.append(values.T, 0), limits.ravel())[::2]

    def share(self, rays: np.ndarray) -> np.ndarray:
        return self.reduced(np.add, rays.astype(np.int16)) / (self.top + 1 - self.bottom)


def before_screens(
    sight: Sight, matching: Matching, heights: np.ndarray, enters: np.ndarray, ranges: np.ndarray, band: ScanSettings
) -> np.ndarray:
    """The beams' `ranges`, ended at the foot of a screen that stands on the ground, and unknown behind one adrift."""
    fan = sight.fan
    screens = _joined(matching.screened)
    if not screens.any():
        return ranges
    runs = _Runs.of(screens)
    stands, foot = _feet(sight, matching, runs, heights, band)
    limits = ranges.repeat(fan.per_beam)
    np.minimum.at(limits, runs.column[stands], foot[stands])
    limit = limits[runs.column]

    is_in_the_way = runs.reduced(np.fmin, enters) < np.minimum(limit / SAME_THING, band.scan_range_max)
    as_near = np.where(limit <= band.scan_range_max, SAME_THING * limit, 0)
    is_placed = stands | _is_placed(sight, matching, screens, runs, as_near, _well_seen(sight, heights, band))
    limits[runs.column[is_in_the_way & ~is_placed]] = np.nan

    by_beam = fan.by_beam(limits)
    screened = np.where(2 * np.isnan(by_beam).sum(1) >= fan.per_beam, np.nan, np.fmin.reduce(by_beam, 1))
    return _with_holes_filled(screened, ranges)


def _joined(screened: np.ndarray) -> np.ndarray:
    """The screens with their rims, and without specks or islands."""
    screens = cv2.morphologyEx(screened.view(np.uint8), cv2.MORPH_OPEN, SMALLEST)
    rims = cv2.morphologyEx(screened.view(np.uint8), cv2.MORPH_OPEN, LEVEL_RIM)
    rims = np.minimum(rims, cv2.dilate(screens, ISLAND, iterations=2))
    return cv2.morphologyEx(np.maximum(screens, rims), cv2.MORPH_CLOSE, ISLAND)


def _feet(
    sight: Sight, matching: Matching, runs: _Runs, heights: np.ndarray, band: ScanSettings
) -> tuple[np.ndarray, np.ndarray]:
    """For each run: whether it stands on the ground, and how far away."""
    clear_of_rim = (np.maximum(runs.bottom - 1 - RIM, 0), runs.column)
    foot = np.where(runs.bottom > 0, sight.nearest[clear_of_rim], np.nan)
    with np.errstate(invalid="ignore"):
        is_tall = foot * _thickness(sight.fan, runs) > band.scan_min_height
    is_on_ground = np.abs(heights[clear_of_rim]) < band.scan_min_height
    is_no_nearer = runs.reduced(np.fmin, sight.nearest) > foot / SAME_THING
    # Texture that stood there would have half a match at least. With none, it may be too near, and hide the floor.
    could_be_there = runs.share(matching.plain | matching.credible) > STANDING_SHARE
    return is_on_ground & is_tall & is_no_nearer & could_be_there & ~_is_endless(sight.fan, runs), foot


def _is_placed(
    sight: Sight, matching: Matching, screens: np.ndarray, runs: _Runs, as_near: np.ndarray, well_seen: np.ndarray
) -> np.ndarray:
    """For each run: whether its guess can be believed, or it belongs to an obstacle that is `as_near` as its beam's."""
    column, bottom, top = runs
    is_credible = (runs.share(matching.credible) > CREDIBLE_SHARE) & ~_is_endless(sight.fan, runs)
    is_thin = _thickness(sight.fan, runs) < TALLEST_BAR
    is_narrow = ~runs.reduced(np.maximum, cv2.morphologyEx(screens, cv2.MORPH_OPEN, WIDE)).astype(bool)
    is_believed = is_credible & (is_narrow | (is_thin & (runs.reduced(np.fmin, sight.nearest) <= as_near)))
    # Guesses that rest on nothing scatter, so one that agrees with a seen obstacle must have neighbours that do too.
    guesses_around = cv2.erode(np.where(screens, sight.nearest, np.float32(np.inf)), NEIGHBOURS)
    steady_limit = np.where(is_credible, as_near, np.minimum(as_near, STEADY * runs.reduced(np.fmin, guesses_around)))
    below, above = (np.maximum(bottom - 1, 0), column), (np.minimum(top + 1, len(screens) - 1), column)
    is_part_of_obstacle = (np.fmin(sight.ends[below], sight.ends[above]) <= steady_limit) & (is_thin | is_credible)
    return is_believed | is_part_of_obstacle | (well_seen[column // sight.fan.per_beam] <= steady_limit)


def _is_endless(fan: Fan, runs: _Runs) -> np.ndarray:
    """With no end in view, a plain wall on the floor looks just like a plain bar before the lenses."""
    is_thick = _thickness(fan, runs) > TALLEST_BAR
    return is_thick & (len(np.unique(runs.column[is_thick])) > ENDLESS_SHARE * len(fan.bearings))


def _thickness(fan: Fan, runs: _Runs) -> np.ndarray:
    """Each run's height over its distance."""
    return fan.slopes[runs.top, 0] - fan.slopes[runs.bottom, 0]


def _with_holes_filled(ranges: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """A few unknown beams amid an obstacle take their guess, if that agrees with the beams on both sides."""
    beside = cv2.morphologyEx(unknown_as_far(ranges), cv2.MORPH_OPEN, HOLE_BEAMS, borderType=cv2.BORDER_REPLICATE)[:, 0]
    agrees = (guesses / SAME_THING < beside) & (beside / SAME_THING < guesses)
    return np.where(np.isnan(ranges) & agrees, guesses, ranges)


def _well_seen(sight: Sight, heights: np.ndarray, band: ScanSettings) -> np.ndarray:
    """For each beam: how near enough of its known surfaces above the ground are."""
    by_beam = sight.fan.points_by_beam(sight.ends, (heights >= band.scan_min_height) & ~np.isnan(sight.ends))
    rank = min(WELL_SEEN, by_beam.shape[1]) - 1
    return np.partition(by_beam, rank, 1)[:, rank]


def before_margin(fan: Fan, matching: Matching, ranges: np.ndarray) -> np.ndarray:
    """An obstacle that runs up to where only one camera would see it may go on there, so those beams are unknown."""
    beside = cv2.erode(unknown_as_far(ranges), MARGIN_BEAMS)[:, 0]
    may_go_on = (beside < fan.by_beam(matching.least_ranges).max(1)) & (ranges / SAME_THING**2 > beside)
    return np.where(may_go_on, np.nan, ranges)
