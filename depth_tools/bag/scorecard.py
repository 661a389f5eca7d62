"""Keeps score of one sensor with one set of settings. Apart from a few pictures, a frame leaves only numbers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby, pairwise
from typing import Any

import cv2
import numpy as np

from depth_core.messages.types import stamp_of
from depth_core.metrics import STOPPING_RANGES, Braking, disparity_errors, distance_errors

from .estimation import Answer
from .frames import BagFrame
from .pictures import frame_pictures, scene_pictures

BANDS = {"stereo": (0, 2, 5, 10, 15, 25, 40, 60, 85, 115), "pano": (0, 1, 2, 3, 5, 7, 10, 20)}
GOOD_MRE, GOOD_COVERAGE = 0.1, 0.5
FEWEST_PIXELS, MOST_PIXELS = 20, 60_000  # scored in a band, and in a frame
WORST_SHOWN = 3
Range = tuple[float, float]
EVERYWHERE = (0, np.inf)


@dataclass(frozen=True)
class Shown:
    seconds: float
    error: float
    pictures: dict[str, np.ndarray]


class Verdict:
    def __init__(self, sensor: str, label: str, start: int) -> None:
        self.sensor, self.label, self._start = sensor, label, start
        self.series: dict[str, dict[float, float]] = defaultdict(dict)  # by name, and by seconds into the bag
        self.refusals: Counter[str] = Counter()
        self.readings: Mapping[str, str] = {}  # these two as of the last frame
        self.warnings: Collection[str] = ()
        self.shown: list[Shown] = []
        self.worst: list[Shown] = []
        self._ranges = [EVERYWHERE, *pairwise(BANDS[sensor]), *(STOPPING_RANGES if sensor == "stereo" else ())]
        self._sums: dict[Range, Counter[str]] = defaultdict(Counter)
        self._counts: dict[Range, Counter[str]] = defaultdict(Counter)
        self._farthest_truth = 0.0
        self._previous: np.ndarray | None = None
        self._stamps: list[int] = []
        self._times: list[float] = []
        self._lost: dict[float, tuple[int, int]] = {}  # images unpaired, and frames refused, by then

    def refused(self, frame: BagFrame, reason: str) -> None:
        self.refusals[reason] += 1
        self._count(frame)

    def add(self, frame: BagFrame, answer: Answer, truth: np.ndarray | None, illustrate: bool) -> None:
        seconds, stride = self._count(frame), max(round((answer.distance.size / MOST_PIXELS) ** 0.5), 1)
        sample = answer.distance[::stride, ::stride].copy()
        figures = {"density": float(np.isfinite(sample).mean()), "latency_ms": 1000 * answer.latency}
        if answer.rig:
            figures["stamp_skew_ms"] = (stamp_of(frame.images[1]) - stamp_of(frame.images[0])) / 1e6
        if truth is not None:
            figures["mre"] = self._score(answer, truth)
        else:
            figures |= _self_checks(answer, sample, self._previous, stride)
        self._previous, self.readings, self.warnings = sample, answer.readings, answer.warnings
        for name, value in figures.items():
            if np.isfinite(value):
                self.series[name][seconds] = value

        error = figures.get("mre", np.nan)
        if illustrate:
            self.shown.append(Shown(seconds, error, frame_pictures(answer, truth) | scene_pictures(answer)))
        if error > (self.worst[-1].error if len(self.worst) == WORST_SHOWN else -1):
            self.worst = sorted(
                [*self.worst, Shown(seconds, error, frame_pictures(answer, truth))], key=lambda shown: -shown.error
            )[:WORST_SHOWN]

    @property
    def frames(self) -> int:
        return len(self._stamps) - self.refusals.total()

    def dropped(self) -> dict[float, float]:
        """So far: frames refused, and those missing from the camera's usual rhythm or without a partner."""
        gaps = np.diff(self._stamps, prepend=self._stamps[:1])
        period = np.median(gaps[gaps > 0]) if (gaps > 0).any() else np.inf
        missing = dict(zip(self._times, np.cumsum(np.maximum(np.round(gaps / period) - 1, 0)).tolist(), strict=True))
        return {
            seconds: max(missing[seconds], unpaired) + refused for seconds, (unpaired, refused) in self._lost.items()
        }

    def by_range(self) -> dict[Range, dict[str, float]]:
        """Means of per-frame figures."""
        return {
            span: {name: total / self._counts[span][name] for name, total in self._sums[span].items()}
            for span in self._ranges
            if self._sums[span]
        }

    def good_range(self) -> Range | None:
        """The nearest unbroken run of good bands, as far as the ground truth reaches."""
        figures = self.by_range()

        def is_good(band: Range) -> bool:
            return band in figures and figures[band]["coverage"] >= GOOD_COVERAGE and figures[band]["mre"] <= GOOD_MRE

        run = next((list(bands) for good, bands in groupby(pairwise(BANDS[self.sensor]), is_good) if good), None)
        return (run[0][0], min(run[-1][1], self._farthest_truth)) if run else None

    def record(self) -> dict[str, Any]:
        reach = self.good_range()
        return {
            "frames": self.frames,
            "dropped": max(self.dropped().values(), default=0),
            "refusals": dict(self.refusals),
            "readings": self.readings,
            "medians": {name: float(np.median(list(values.values()))) for name, values in self.series.items()},
            "frames_with_truth": self._counts[EVERYWHERE]["coverage"],
            "by_range": {
                "all" if span == EVERYWHERE else f"{span[0]}–{span[1]} m": figures
                for span, figures in self.by_range().items()
            },
            "good_range_m": reach,
            "stopping_speed_m_s": None if reach is None else Braking().speed(reach[1]),
            "worst_frames": [{"seconds": shown.seconds, "mre": shown.error} for shown in self.worst],
        }

    def _count(self, frame: BagFrame) -> float:
        seconds = (frame.time - self._start) / 1e9
        self._stamps.append(stamp_of(frame.images[0]))
        self._times.append(seconds)
        self._lost[seconds] = frame.unpaired, self.refusals.total()
        return seconds

    def _score(self, answer: Answer, truth: np.ndarray) -> float:
        """Returns the frame's mean relative error."""
        known = np.flatnonzero(np.isfinite(truth))
        known = known[:: len(known) // MOST_PIXELS + 1]
        estimate, truth, overall = answer.distance.ravel()[known], truth.ravel()[known], np.nan
        for span in self._ranges:
            inside = (truth > span[0]) & (truth <= span[1])
            if inside.sum() < FEWEST_PIXELS:
                continue
            figures = asdict(distance_errors(estimate[inside], truth[inside]))
            if answer.rig and (both := inside & np.isfinite(estimate)).any():
                product = answer.rig.camera.fx * answer.rig.baseline
                figures |= disparity_errors(product / estimate[both], product / truth[both])
            figures = {name: value for name, value in figures.items() if np.isfinite(value)}
            self._sums[span].update(figures)
            self._counts[span].update(figures.keys())
            if span == EVERYWHERE:
                overall, self._farthest_truth = (
                    figures.get("mre", np.nan),
                    max(self._farthest_truth, float(np.quantile(truth, 0.999))),
                )
        return overall


def _self_checks(answer: Answer, sample: np.ndarray, previous: np.ndarray | None, stride: int) -> dict[str, float]:
    """What can be said without ground truth. Neither figure is an accuracy."""
    figures, known = {}, np.isfinite(sample)
    if previous is not None and previous.shape == sample.shape and (both := known & np.isfinite(previous)).any():
        figures["temporal_change"] = float(np.median(np.abs(sample[both] / previous[both] - 1)))
    if answer.rig and known.any():
        row, column = np.meshgrid(*(stride * np.arange(side, dtype=np.float32) for side in sample.shape), indexing="ij")
        shift = (
            answer.rig.camera.fx * answer.rig.baseline / np.where(known, sample, np.inf) + answer.rig.principal_shift
        )
        matched = cv2.remap(answer.views[1], (column - shift).astype(np.float32), row, cv2.INTER_LINEAR)
        figures["photometric_error"] = float(
            cv2.mean(
                cv2.absdiff(matched, np.ascontiguousarray(answer.views[0][::stride, ::stride])), known.view(np.uint8)
            )[1]
        )
    return figures
