"""The turn and the step between two panoramas, from the corners that both show."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_core.geometry.rotations import as_pose

from ..networks.conventions import CAMERA
from .changes import exposed_as
from .pose import Matches, fitted_pose
from .view import GRID, View, moved, points_of

MOST_CORNERS, CORNER_QUALITY, CORNER_SPACING = 350, 0.002, 9  # The spacing is in pixels of `GRID`.
POLE_ROWS = GRID.height // 6  # are too stretched to track
HIDDEN_RIM = np.ones((9, 9), np.uint8)
WINDOW, LEVELS = (13, 13), 3  # Lucas and Kanade's
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)
ROUND_TRIP = 0.7  # pixels by which a corner that is tracked there and back may miss itself
WARP = Equirectangular(GRID.width // 2, GRID.height // 2)

MOST_ROUNDS = 4
SETTLED = 2.5  # pixels by which the last round moved the median corner
FEWEST_INLIERS, LEAST_INLIER_SHARE = 25, 0.25  # of the corners
FLOOR_DEVIATION, GUESS_DEVIATION = 0.04, 0.25  # of the network's range

_PIXELS = np.stack(np.meshgrid(np.arange(CAMERA.width), np.arange(CAMERA.height)), 2).astype(np.float32)


class Track(NamedTuple):
    pose: np.ndarray  # 4×4, from this view's axes to the earlier one's
    residual: float  # pixels by which the corners lie off their epipolar lines


class Tracker:
    """Follows one view's corners into earlier pictures."""

    def __init__(self, view: View) -> None:
        self._view = view
        usable = ~cv2.dilate(view.hidden.view(np.uint8), HIDDEN_RIM).view(bool)
        usable[:POLE_ROWS] = usable[-POLE_ROWS:] = False
        grey = cv2.cvtColor(view.small, cv2.COLOR_RGB2GRAY)
        corners = cv2.goodFeaturesToTrack(
            grey, MOST_CORNERS, CORNER_QUALITY, CORNER_SPACING, mask=usable.view(np.uint8)
        )
        corners = np.zeros((0, 2), np.float32) if corners is None else corners[:, 0]
        column, row = corners.astype(int).T
        self._corners = (corners + 0.5) * (CAMERA.width / GRID.width) - 0.5
        self._rays = pixel_rays(GRID)[row, column]
        self._ranges = view.guess[row, column]
        self._deviations = np.where(view.floor[row, column], FLOOR_DEVIATION, GUESS_DEVIATION)
        self._points = points_of(
            1 / cv2.resize(1 / view.guess, (WARP.width, WARP.height), interpolation=cv2.INTER_AREA)
        )

    def track(self, earlier: np.ndarray, starts: Iterable[np.ndarray]) -> Track | None:
        """`earlier` is grey. Each of the poses in `starts` is tried, until the corners agree on one."""
        return next(filter(None, (self._settled(earlier, start) for start in starts)), None)

    def _settled(self, earlier: np.ndarray, pose: np.ndarray) -> Track | None:
        for _ in range(MOST_ROUNDS):
            if (matches := self._matches(earlier, pose)) is None:
                return None
            fit = fitted_pose(matches, pose)
            pose = fit.pose
            if fit.change < SETTLED:
                break
        is_agreed = fit.inliers >= max(FEWEST_INLIERS, LEAST_INLIER_SHARE * len(self._corners))
        return Track(pose, fit.residual) if is_agreed else None

    def _matches(self, earlier: np.ndarray, pose: np.ndarray) -> Matches | None:
        """The earlier picture is warped to look like this one, which leaves little to track, however long the step."""
        if len(self._corners) < FEWEST_INLIERS:
            return None
        grey, sources = self._view.grey, self._sources(pose)
        warped = exposed_as(cv2.remap(earlier, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP), grey)
        there, found = _followed(grey, warped, self._corners, self._corners, LEVELS)
        back, found_back = _followed(warped, grey, there, there, LEVELS)
        kept = found & found_back & (np.linalg.norm(back - self._corners, axis=1) < ROUND_TRIP)
        if kept.sum() < FEWEST_INLIERS:
            return None
        pixels = cv2.remap(sources, there[None, kept], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        return Matches(self._rays[kept], CAMERA.directions(*pixels.T), self._ranges[kept], self._deviations[kept])

    def _sources(self, pose: np.ndarray) -> np.ndarray:
        """Where each pixel would be in the earlier picture, if the guess and the pose were right."""
        column, row = (axis.reshape(WARP.height, -1) for axis in WARP.project(moved(self._points, pose).T))
        turn = -np.arctan2(pose[1, 0], pose[0, 0]) * WARP.pixels_per_radian
        across = column - np.arange(WARP.width)
        across -= WARP.width * np.round((across - turn) / WARP.width)  # so that the flow is smooth across the seam
        flow = np.stack([across, row - np.arange(WARP.height)[:, None]], 2).astype(np.float32)
        return _PIXELS + cv2.resize(flow * (CAMERA.width / WARP.width), (CAMERA.width, CAMERA.height))


def _followed(
    first: np.ndarray, second: np.ndarray, corners: np.ndarray, starts: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, corners, starts.copy(), winSize=WINDOW, maxLevel=levels, criteria=STOP
    )
    return ends, found[:, 0] > 0


def seen_turn(grey: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """A pose that only turns, by the angle at which two pictures' rows correlate best."""
    spectra = []
    for picture in (grey, earlier):
        small = cv2.resize(picture, (WARP.width, WARP.height), interpolation=cv2.INTER_AREA)
        spectrum = np.fft.rfft(small[WARP.height // 4 : -WARP.height // 4].astype(np.float32))
        spectra.append(spectrum * np.sqrt(np.arange(spectrum.shape[1])))  # Shading must not outweigh edges.
    shift = np.fft.irfft((spectra[0] * spectra[1].conj()).sum(0)).argmax()
    return as_pose(cv2.Rodrigues(np.array([0, 0, shift / WARP.pixels_per_radian]))[0])
