"""The story of a frame that has others before it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from depth_core.geometry.rotations import as_pose, to_level
from depth_core.inference.settings import ModelSettings
from depth_core.pictures.arrays import shrunk
from depth_core.runtime.status import Status

from ..estimator import PanoResult
from ..levelling.turning import turned
from ..networks.conventions import CAMERA
from ..panorama import Panorama
from .body import Body
from .carrying import carried
from .credibility import credible
from .measurement import UNMEASURED, Measurement
from .merging import merged
from .movers import oncoming, standing_in
from .parallax import Parallax
from .route import Place, Route
from .scale import HeightCheck, floor_scale
from .stereo_depth import stereo_measurement
from .tracking import Track, Tracker, seen_turn
from .view import GRID, View, enlarged, on_grid, step_of

LONGEST_GAP = 5_000_000_000  # nanoseconds between two frames of one drive
OLDEST_STEREO = 500_000_000
USEFUL_PARALLAX = 0.2  # radians, of the nearest quarter of what is round the horizon
USEFUL_STEPS = (0.2, 0.5)  # camera heights. The floor must stay within the search.
STEP_SHARES = (1, 0.4)  # of it, in turn. What is near or grazing changes too much over a long step.
LEAST_STEP_SHARE = 0.15  # of the useful step, after which a frame is measured and becomes a keyframe
RENEWING_TURN = np.radians(15)  # after which the stereo pair has seen enough that is new to be worth keeping
ODOMETRY_DEVIATION, GUESSED_STEP_DEVIATION = 0.03, 0.06  # of a step that no floor gives the scale of
NEWER_WINS = 2  # unless its deviation is this many times the older measurement's


class Drive:
    """It holds a few keyframes and one map of measurements, however long the drive."""

    def __init__(self, settings: ModelSettings) -> None:
        self.parallax = Parallax(settings)
        self._body = Body()
        self._height_check = HeightCheck()
        self._route = Route()
        self._anchor: Place | None = None  # where `_measurement` was made
        self._measurement = UNMEASURED
        self._step_shares = cycle(STEP_SHARES)
        self._stamp = 0
        self._step = 0.0  # that the last frame was measured over
        self._status = Status()

    def advance(self, panorama: Panorama, result: PanoResult) -> PanoResult:
        """`result` is the picture's own, and comes back as it is where nothing can be measured or carried along."""
        if result.fault or not 0 <= panorama.stamp - self._stamp <= LONGEST_GAP:
            self._anchor, self._body = None, Body()
        self._stamp, self._step = panorama.stamp, 0
        if not result.fault:
            result = self._improved(panorama, result)
        readings = {"step (m)": f"{self._step:.3f}", "measured": f"{np.mean(result.measured[::4, ::4]):.3f}"}
        self._status = Status.of(readings, self._height_check.warning(result.camera_height))
        return result

    def status(self) -> Status:
        return self._status

    def _improved(self, panorama: Panorama, result: PanoResult) -> PanoResult:
        level, to_upright = result.upright or result, as_pose(to_level(result.up))
        rgb = shrunk(panorama.rgb, (CAMERA.height, CAMERA.width))
        if result.upright:
            rgb = turned(rgb, to_upright[:3, :3])
        if (body := self._body.hidden_in(on_grid(rgb))) is not None:
            level = level.hiding(enlarged(body))
        view = View.of(rgb, level)
        odometry = None if panorama.odometry is None else panorama.odometry @ to_upright.T

        place, measurement, fresh = self._measured(view, odometry)
        self._route.passed(panorama.stamp, place.pose)
        pair = self._from_stereo(panorama, place, to_upright)
        measurement, farthest = _without_movers(view, measurement, fresh, pair)
        if self._anchor is None or self._step or (pair and self._has_turned(place)):
            self._anchor, self._measurement = place, measurement
        if measurement.known.any():
            level = merged(level, view, measurement, farthest)
        return result.from_upright(level)

    def _measured(self, view: View, odometry: np.ndarray | None) -> tuple[Place, Measurement, Measurement]:
        """Where the frame is, what is carried along to it, and what its own parallax measures."""
        tracker, anchor = Tracker(view), self._anchor
        track = anchor and tracker.track(anchor.view.grey, self._likely_poses(view, anchor, odometry))
        if not (anchor and track):
            self._anchor, self._route = None, Route()
            self._route.keyframes.append(Place(view, np.eye(4), odometry))
            return self._route.keyframes[-1], UNMEASURED, UNMEASURED

        place, fresh, useful_step = Place(view, anchor.pose @ track.pose, odometry), UNMEASURED, _useful_step(view)
        if step_of(self._route.keyframes[-1].seen_from(place.pose)) > LEAST_STEP_SHARE * useful_step:
            key = self._route.keyframe_for(place.pose, next(self._step_shares) * useful_step)
            if key is not anchor:
                farther = tracker.track(key.view.grey, [key.seen_from(place.pose)])
                key, track = (key, farther) if farther else (anchor, track)
            place, fresh = self._by_parallax(place, key, track)
            self._route.keyframes.append(place)
            self._body.observe(view, key.view)
        return place, carried(view, anchor.view, self._measurement, anchor.seen_from(place.pose)), fresh

    def _likely_poses(self, view: View, anchor: Place, odometry: np.ndarray | None) -> Iterator[np.ndarray]:
        if (by_odometry := anchor.by_odometry(odometry)) is not None:
            yield by_odometry
        yield from map(anchor.seen_from, self._route.expected_poses())
        yield seen_turn(view.grey, anchor.view.grey)

    def _by_parallax(self, place: Place, key: Place, track: Track) -> tuple[Place, Measurement]:
        """With the step's length put right: by the floor, or else by the odometry."""
        view, step, by_odometry = place.view, step_of(track.pose), key.by_odometry(place.odometry)
        fresh = self.parallax.measure(view, key.view.rgb, track)
        scale, deviation = floor_scale(view, fresh), 0.0
        if scale is None:
            scale, deviation = 1.0, GUESSED_STEP_DEVIATION
            if by_odometry is not None and abs(step_of(by_odometry) / step - 1) < 3 * GUESSED_STEP_DEVIATION:
                scale, deviation = step_of(by_odometry) / step, ODOMETRY_DEVIATION
        elif by_odometry is not None:
            self._height_check.add(view.camera_height, scale * step, step_of(by_odometry))
        self._step = scale * step
        pose = track.pose.copy()
        pose[:3, 3] *= scale
        is_credible = credible(view, fresh.scaled(scale))
        return replace(place, pose=key.pose @ pose), fresh.scaled(scale, deviation).within(is_credible)

    def _from_stereo(self, panorama: Panorama, place: Place, to_upright: np.ndarray) -> Measurement | None:
        stereo = panorama.stereo
        if stereo is None or abs(panorama.stamp - stereo.stamp) > OLDEST_STEREO:
            return None
        if (then := self._route.pose_at(stereo.stamp)) is None:
            return None
        return stereo_measurement(stereo, place.seen_from(then) @ to_upright).within(~place.view.hidden)

    def _has_turned(self, place: Place) -> bool:
        assert self._anchor
        return bool(np.linalg.norm(cv2.Rodrigues(self._anchor.seen_from(place.pose)[:3, :3])[0]) > RENEWING_TURN)


def _without_movers(
    view: View, earlier: Measurement, fresh: Measurement, pair: Measurement | None
) -> tuple[Measurement, np.ndarray]:
    """All that is measured, less what motion has falsified; and how far away each pixel may be."""
    measurement = fresh.fused(earlier, wins=fresh.deviation < NEWER_WINS * earlier.deviation)
    if not (pair or measurement.known.any()):
        return measurement, np.full_like(view.guess, np.inf)
    standing = standing_in(view, pair.fused(measurement, wins=pair.known) if pair else measurement)
    measurement = measurement.within(~oncoming(view, measurement, standing))
    if pair:  # It looks from elsewhere, and may see past what hides the way from here.
        measurement = pair.fused(measurement, wins=pair.distance < measurement.distance)
    return measurement.within(measurement.distance < standing.farthest), standing.farthest


def _useful_step(view: View) -> float:
    horizon = view.guess[GRID.height * 3 // 8 : GRID.height * 5 // 8 : 4, ::4]
    return float(np.clip(USEFUL_PARALLAX * np.quantile(horizon, 0.25), *np.multiply(USEFUL_STEPS, view.camera_height)))
