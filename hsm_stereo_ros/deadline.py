"""Picks the finest level and scale whose answer comes in time, on this machine and under its present load."""

import threading
import time
from collections import deque
from queue import SimpleQueue
from statistics import median
from typing import NamedTuple

import numpy as np

from depth_core.errors import InputError
from depth_core.runtime.status import Status

from .estimator import StereoEstimator
from .levels import LEVELS, Level, refinements
from .rig.pair import StereoPair
from .settings import SCALES, StereoNodeSettings, StereoSettings

REMEMBERED = 5  # frames
MARGIN_TO_STAY, MARGIN_TO_RISE = 0.95, 0.8  # of the budget. The gap between them keeps the choice from flickering.


class Quality(NamedTuple):
    level: Level
    scale: float

    def __str__(self) -> str:
        return f"{self.level} at scale {self.scale:g}"


def qualities_up_to(best: Quality) -> list[Quality]:
    """Finest first. The coarse level is the last resort, since a smaller pair at a finer one is quicker."""
    scales = [scale for scale in SCALES if scale <= best.scale]
    levels = LEVELS[refinements(best.level) : 0 : -1] or [best.level]
    qualities = [Quality(level, scale) for scale in scales for level in levels]
    if best.level == "finest":  # Enlarging a pair that was shrunk would gain nothing.
        qualities.insert(0, best)
    last_resort = Quality("coarse", scales[-1])
    return qualities if last_resort in qualities else [*qualities, last_resort]


class LatencyModel:
    """Predicts latency as the node's own overhead, plus a quality's measured cost times the machine's load."""

    def __init__(self, qualities: list[Quality]) -> None:
        self.qualities = qualities
        self.costs: dict[Quality, float] = {}  # seconds, of those that are compiled
        self._loads: deque[float] = deque([1], REMEMBERED)
        self._overheads: deque[float] = deque([0], REMEMBERED)
        self._current = len(qualities)

    def choose(self, budget: float) -> Quality:
        """The finest compiled quality that fits, or else the coarsest."""
        # It yields to one slow frame at once, and rises only after several quick ones.
        load = max(self._loads[-1], median(self._loads))
        overhead = median(self._overheads)
        for index, quality in enumerate(self.qualities):
            margin = MARGIN_TO_RISE if index < self._current else MARGIN_TO_STAY
            if overhead + load * self.costs.get(quality, np.inf) <= margin * budget:
                break
        self._current = index
        return quality

    def observe(self, quality: Quality, inference: float, latency: float) -> None:
        self._loads.append(inference / self.costs[quality])
        self._overheads.append(latency - inference)


class WarmUp:
    """Compiles and times each quality for one pair's size: the coarsest at once, and the rest on a thread of its own.

    They stay compiled for as long as it lives.
    """

    def __init__(
        self, pair: StereoPair, settings: StereoNodeSettings, qualities: list[Quality], inference_lock: threading.Lock
    ) -> None:
        self.costs: SimpleQueue[tuple[Quality, float]] = SimpleQueue()  # seconds, as each is measured
        self.cancelled = threading.Event()
        self._pair = pair
        self._settings = settings
        self._inference_lock = inference_lock
        self._estimator = StereoEstimator(**settings.only(StereoSettings))
        self._estimator.kept_programs = len(qualities)
        *finer, coarsest = qualities
        self._time(coarsest)
        threading.Thread(target=self._time_each, args=[finer[::-1]], name="compiling", daemon=True).start()

    def suits(self, pair: StereoPair, settings: StereoSettings) -> bool:
        shape, variant_for = pair.left.shape, self._estimator.variant
        return shape == self._pair.left.shape and variant_for(shape, settings) == variant_for(shape, self._settings)

    def _time_each(self, qualities: list[Quality]) -> None:
        for quality in qualities:
            if self.cancelled.is_set():
                return
            try:
                self._time(quality)
            except InputError:  # The GPU has no room for this quality, nor for any finer.
                return

    def _time(self, quality: Quality) -> None:
        left, right = self._pair.left, self._pair.right
        settings = self._settings.replaced(**quality._asdict())
        self._estimator.compiled(self._estimator.variant(left.shape, settings), (left.shape, right.shape))
        seconds = []
        for _ in range(2):  # The first run also maps its memory.
            with self._inference_lock:
                began = time.perf_counter()
                self._estimator.estimate(left, right, settings)
                seconds.append(time.perf_counter() - began)
        self.costs.put((quality, min(seconds)))


class Deadline:
    def __init__(self) -> None:
        self.inference_lock = threading.Lock()  # Whoever runs a network holds it, so that each run is timed alone.
        self._warm_up: WarmUp | None = None
        self._model = LatencyModel([])
        self._status = Status()

    def choose(self, pair: StereoPair, settings: StereoNodeSettings) -> Quality:
        best = Quality(settings.level, settings.scale)
        if self._warm_up and not (settings.latency_budget and self._warm_up.suits(pair, settings)):
            self._warm_up.cancelled.set()
            self._warm_up = None
            self._model = LatencyModel([])
        if not settings.latency_budget:
            return best
        if self._warm_up is None:
            self._model = LatencyModel(qualities_up_to(best))
            self._warm_up = WarmUp(pair, settings, self._model.qualities, self.inference_lock)
        while not self._warm_up.costs.empty():
            quality, seconds = self._warm_up.costs.get()
            self._model.costs[quality] = seconds
        return self._model.choose(settings.latency_budget)

    def observe(self, quality: Quality, inference: float, latency: float, budget: float) -> None:
        """Learn from a frame's seconds."""
        model, readings, warning = self._model, {"level": str(quality)}, ""
        if budget and quality in model.costs:
            model.observe(quality, inference, latency)
            readings["variants compiled"] = f"{len(model.costs)} of {len(model.qualities)}"
            if latency > budget and quality == model.qualities[-1]:
                warning = (
                    f"even {quality} took {latency:.3f} s: raise latency_budget from {budget:g}, "
                    "thin the cloud, or use smaller images"
                )
        self._status = Status.of(readings, warning)

    def status(self) -> Status:
        return self._status
