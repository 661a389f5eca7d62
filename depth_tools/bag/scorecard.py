"""Keeps score of one sensor with one set of settings. Apart from a few pictures, a frame leaves only numbers."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from depth_core.geometry.cameras import Camera
from depth_core.messages.types import stamp_of
from depth_core.metrics import Braking
from depth_core.obstacles.fan import Fan
from depth_core.obstacles.scoring import BeamShares, judged, true_scan
from depth_core.runtime.sensor import SomeSensor
from depth_core.runtime.status import Status

from ..reports.pages import data_url
from .band_errors import EVERYWHERE, MOST_PIXELS, Band, BandErrors
from .frames import BagFrame
from .pictures import frame_pictures, scene_pictures
from .processors import FrameResult, PlacedScan
from .self_checks import photometric_error, temporal_change

WORST_SHOWN = 3


@dataclass(frozen=True)
class ShownFrame:
    seconds: float  # into the bag
    error: float  # mean relative; NaN without ground truth
    pictures: dict[str, str]  # as data URLs, which take a fifteenth of the memory


@dataclass(frozen=True)
class Figures:
    """A scorecard's part of metrics.json."""

    frames: int
    dropped: float
    refusals: dict[str, int]
    readings: dict[str, str]
    medians: dict[str, float]
    frames_with_truth: int
    scan: dict[str, float]  # the shares of its beams, where there is ground truth
    by_range: dict[str, dict[str, float]]
    good_range_m: Band | None
    stopping_speed_m_s: float | None
    worst_frames: list[dict[str, float]]


class _Arrival(NamedTuple):
    seconds: float
    stamp: int
    unpaired: int  # images so far
    refused: int  # frames so far


class Scorecard:
    def __init__(self, sensor: SomeSensor, label: str, bag_start: int) -> None:
        self.label = label
        self.series: dict[str, dict[float, float]] = defaultdict(dict)  # by name, and by seconds into the bag
        self.refusals: Counter[str] = Counter()
        self.status = Status()  # as of the last frame
        self.shown: list[ShownFrame] = []
        self.scene: dict[str, np.ndarray] = {}  # the first frame's cloud and planes, by caption
        self._beams: list[BeamShares] = []
        self.worst: list[ShownFrame] = []
        self._bag_start = bag_start
        self._errors = BandErrors(sensor.distance_bands)
        self._previous_distance: np.ndarray | None = None
        self._arrivals: list[_Arrival] = []

    @property
    def frames(self) -> int:
        return len(self._arrivals) - self.refusals.total()

    def add_refusal(self, frame: BagFrame, reason: str) -> None:
        self.refusals[reason] += 1
        self._note_arrival(frame)

    def add(self, frame: BagFrame, result: FrameResult, truth: np.ndarray | None, illustrate: bool) -> None:
        seconds = self._note_arrival(frame)
        self.status = result.status
        measures = self._measure(frame, result, truth)
        true_ranges = None
        if result.scan:
            measures["scan_unknown"] = result.scan.scan.unknown_share
            true_ranges = None if truth is None else _true_scan(result.scan, result.camera, truth)
            if true_ranges is not None and (shares := judged(result.scan.scan, true_ranges)):
                self._beams.append(shares)
                measures["scan_unsafe"] = shares.unsafe
        for name, value in measures.items():
            if np.isfinite(value):
                self.series[name][seconds] = value

        error = measures.get("mre", np.nan)
        self.scene = self.scene or scene_pictures(result)
        is_among_worst = np.isfinite(error) and (len(self.worst) < WORST_SHOWN or error > self.worst[-1].error)
        if not (illustrate or is_among_worst):
            return
        pictures = {caption: data_url(rgb) for caption, rgb in frame_pictures(result, truth, true_ranges).items()}
        if illustrate:
            self.shown.append(ShownFrame(seconds, error, pictures))
        if is_among_worst:
            self.worst.append(ShownFrame(seconds, error, pictures))
            self.worst.sort(key=lambda shown: shown.error, reverse=True)
            del self.worst[WORST_SHOWN:]

    def dropped(self) -> dict[float, float]:
        """By each time: the frames refused, and those missing from the camera's usual rhythm or without a partner."""
        stamps = [arrival.stamp for arrival in self._arrivals]
        gaps = np.diff(stamps, prepend=stamps[:1])
        period = np.median(gaps[gaps > 0]) if (gaps > 0).any() else np.inf
        missing_so_far = np.cumsum(np.maximum(np.round(gaps / period) - 1, 0)).tolist()
        return {
            arrival.seconds: max(missing, arrival.unpaired) + arrival.refused
            for arrival, missing in zip(self._arrivals, missing_so_far, strict=True)
        }

    def figures(self) -> Figures:
        good_range = self._errors.good_range()
        return Figures(
            frames=self.frames,
            dropped=max(self.dropped().values(), default=0),
            refusals=dict(self.refusals),
            readings=dict(self.status.readings),
            medians={name: float(np.median(list(values.values()))) for name, values in self.series.items()},
            frames_with_truth=self._errors.frames,
            scan=BeamShares(*np.mean(self._beams, 0).tolist())._asdict() if self._beams else {},
            by_range={_name_of(band): means for band, means in self._errors.means().items()},
            good_range_m=good_range,
            stopping_speed_m_s=Braking().speed(good_range[1]) if good_range else None,
            worst_frames=[{"seconds": shown.seconds, "mre": shown.error} for shown in self.worst],
        )

    def _note_arrival(self, frame: BagFrame) -> float:
        """Returns its seconds into the bag."""
        seconds = (frame.time - self._bag_start) / 1e9
        self._arrivals.append(_Arrival(seconds, stamp_of(frame.images[0]), frame.unpaired, self.refusals.total()))
        return seconds

    def _measure(self, frame: BagFrame, result: FrameResult, truth: np.ndarray | None) -> dict[str, float]:
        stride = max(round((result.distance.size / MOST_PIXELS) ** 0.5), 1)
        distance = result.distance[::stride, ::stride].copy()
        measures = {"density": float(np.isfinite(distance).mean()), "latency_ms": 1000 * result.latency}
        if len(frame.images) == 2:
            left, right = frame.images
            measures["stamp_skew_ms"] = (stamp_of(right) - stamp_of(left)) / 1e6
        if truth is not None:
            measures["mre"] = self._errors.add(result.distance, truth, result.rig)
        else:
            measures["temporal_change"] = temporal_change(distance, self._previous_distance)
            if result.rig:
                measures["photometric_error"] = photometric_error(result.views, result.rig, distance, stride)
        self._previous_distance = distance
        return measures


def _true_scan(placed: PlacedScan, camera: Camera, truth: np.ndarray) -> np.ndarray:
    return true_scan(Fan.of(camera, placed.mounting.to_level), truth, placed.mounting.height, placed.band)


def _name_of(band: Band) -> str:
    near, far = band
    return "all" if band == EVERYWHERE else f"{near}–{far} m"
