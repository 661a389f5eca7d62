"""Picks the finest level and scale whose answer comes in time, on this machine and under its present load."""

import threading
import time
from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from depth_core.backends import Runner
from depth_core.errors import InputError

from .estimator import StereoEstimator
from .settings import LEVELS, SCALES, Level

REMEMBERED = 5  # frames
MARGIN_TO_STAY, MARGIN_TO_RISE = 0.95, 0.8  # of the budget


class Rung(NamedTuple):
    level: Level
    scale: float

    def __str__(self) -> str:
        return f"{self.level} at scale {self.scale:g}"


def rungs_below(top: Rung) -> list[Rung]:
    """Finest first. The coarse level is the last resort, since a smaller pair at a finer one is quicker."""
    scales = [scale for scale in SCALES if scale <= top.scale]
    levels = LEVELS[min(LEVELS.index(top.level), 1) : LEVELS.index(top.level) + 1][::-1]
    rungs = [Rung(level, scale) for scale in scales for level in levels]
    return list(dict.fromkeys([*rungs, Rung("coarse", scales[-1])]))


class Pace:
    """Foretells latency as the node's own overhead, plus a rung's measured cost times the machine's load."""

    def __init__(self, rungs: list[Rung]) -> None:
        self.rungs = rungs
        self.costs: dict[Rung, float] = {}  # seconds, of those that are compiled
        self._loads: deque[float] = deque([1], REMEMBERED)
        self._overheads: deque[float] = deque([0], REMEMBERED)
        self._current = len(rungs)

    def choose(self, budget: float) -> Rung:
        """The finest compiled rung that fits, or else the coarsest."""
        # It yields to one slow frame at once, and rises only after several quick ones.
        load, overhead = max(self._loads[-1], median(self._loads)), median(self._overheads)
        for index, rung in enumerate(self.rungs):
            margin = MARGIN_TO_RISE if index < self._current else MARGIN_TO_STAY
            if overhead + load * self.costs.get(rung, np.inf) <= margin * budget:
                break
        self._current = index
        return rung

    def observe(self, rung: Rung, inference: float, latency: float) -> None:
        self._loads.append(inference / self.costs[rung])
        self._overheads.append(latency - inference)


class Ladder:
    """For one image size. It compiles and times the coarsest rung at once, and the rest in the background."""

    def __init__(self, estimator: StereoEstimator, left: np.ndarray, right: np.ndarray, turn: threading.Lock) -> None:
        """Whoever runs inference holds `turn`, so that a rung is timed alone."""
        self.pace = Pace(rungs_below(Rung(estimator.settings.level, estimator.settings.scale)))
        self.abandoned = False
        self._estimator, self._pair, self._turn = estimator, (left, right), turn
        self._runners: list[Runner] = []
        self._prepare(self.pace.rungs[-1])
        threading.Thread(target=self._prepare_the_rest, name="compiling", daemon=True).start()

    def suits(self, estimator: StereoEstimator, shape: tuple[int, ...]) -> bool:
        return shape == self._pair[0].shape and estimator.variant(shape) == self._estimator.variant(shape)

    def _prepare_the_rest(self) -> None:
        for rung in self.pace.rungs[-2::-1]:
            if self.abandoned:
                return
            try:
                self._prepare(rung)
            except InputError:  # The GPU has no room for this rung, nor for any finer.
                return

    def _prepare(self, rung: Rung) -> None:
        estimator, seconds = self._estimator.changed(**rung._asdict()), []
        self._runners.append(estimator.compiled(self._pair[0].shape))
        for _ in range(2):  # The first run also maps its memory.
            with self._turn:
                began = time.perf_counter()
                estimator(*self._pair)
                seconds.append(time.perf_counter() - began)
        self.pace.costs[rung] = min(seconds)
