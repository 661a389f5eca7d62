"""A low obstacle leaves the view as the robot closes in. The odometry keeps it in the scan."""

from dataclasses import replace

import numpy as np

from .fan import BEAM
from .scan import Scan
from .sight import Sight

SAME_THING, SAME_THING_SHARE = 0.1, 0.1  # metres, and of the range, from a beam's end
CLEARLY_SEEN = 0.04  # radians by which an obstacle's top is above the lowest ray
CELL = 0.02  # metres
POINT_RADIUS = 0.03  # metres, so that no gaps open between the points as they come nearer
LONGEST_WAY = 5  # metres that the robot may drive before the odometry is no longer trusted with a point
LONGEST_LEAP = 2  # between two frames. More is a jump of the odometry.


class ScanMemory:
    def __init__(self) -> None:
        self._places = np.zeros(0, complex)  # in the odometry's frame
        self._tops = np.zeros(0)  # metres above the camera
        self._ways = np.zeros(0)  # metres driven since each was seen
        self._position = 0j

    def completed(self, scan: Scan, sight: Sight, pose: np.ndarray) -> Scan:
        """`pose` takes the scan's level axes to the odometry's frame."""
        position, heading = complex(*pose[:2, 3]), np.exp(1j * np.arctan2(pose[1, 0], pose[0, 0]))
        leap, self._position = abs(position - self._position), position
        self._ways += leap if leap < LONGEST_LEAP else np.inf

        points = (self._places - position) / heading
        distances = np.abs(points)
        beams = np.round(np.angle(points) / BEAM).astype(int) - sight.fan.first_beam
        beams %= round(2 * np.pi / BEAM)
        is_ahead = beams < len(scan.ranges)
        beams[~is_ahead] = 0
        is_below_view = self._tops < distances * np.tan(_lowest_elevations(sight)[beams] + CLEARLY_SEEN)
        is_recent = self._ways < LONGEST_WAY

        ranges, recalled = scan.ranges, is_ahead & is_below_view & is_recent
        bearings, distance = np.angle(points[recalled])[:, None], distances[recalled, None]
        covers = np.cos(bearings - scan.bearings) > np.cos(np.maximum(np.arctan2(POINT_RADIUS, distance), BEAM))
        ranges = np.where(
            covers.any(0), np.fmin(ranges, np.where(covers, distance, np.inf).min(0, initial=np.inf)), ranges
        )
        ranges[np.isnan(scan.ranges) & (ranges > scan.blind_range)] = np.nan

        is_superseded = is_ahead & ~is_below_view & ~np.isnan(scan.ranges[beams])
        self._keep(is_recent & ~is_superseded & (distances < scan.reach))
        seen = np.isfinite(scan.ranges)
        ends = position + heading * scan.ranges[seen] * np.exp(1j * scan.bearings[seen])
        self._add(ends, _tops(scan, sight)[seen])
        return replace(scan, ranges=ranges.astype(np.float32))

    def _keep(self, chosen: np.ndarray) -> None:
        self._places, self._tops, self._ways = self._places[chosen], self._tops[chosen], self._ways[chosen]

    def _add(self, places: np.ndarray, tops: np.ndarray) -> None:
        """A cell holds only its newest point."""
        self._places, self._tops = np.append(places, self._places), np.append(tops, self._tops)
        self._ways = np.append(np.zeros(len(places)), self._ways)
        self._keep(np.unique((self._places / CELL).round(), return_index=True)[1])


def _lowest_elevations(sight: Sight) -> np.ndarray:
    return np.arctan(sight.fan.by_beam(sight.fan.slopes[sight.blind.argmin(0), 0]).max(1))


def _tops(scan: Scan, sight: Sight) -> np.ndarray:
    """For each beam: how far above the camera the obstacle that ends it reaches."""
    fan = sight.fan
    ranges = np.where(np.isfinite(scan.ranges), scan.ranges, np.nan).repeat(fan.per_beam)
    is_part = (np.abs(sight.nearest - ranges) < SAME_THING + SAME_THING_SHARE * ranges) & ~sight.blind
    heights = np.where(is_part, sight.nearest, 0) * fan.slopes
    return fan.by_beam(heights.max(0, where=is_part, initial=-sight.height)).max(1)
