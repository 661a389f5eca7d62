"""What a node reports about itself. A node that publishes nothing always says why."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from statistics import median

WINDOW = 20  # frames over which rates and latency are taken


class Level(IntEnum):
    """As in diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


class Health:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._arrivals: dict[str, deque[float]] = {}
        self._received: Counter[str] = Counter()
        self._outcomes = Counter({"published": 0, "dropped": 0, "refused": 0})
        self._finishes: deque[float] = deque(maxlen=WINDOW)
        self._latencies: deque[float] = deque(maxlen=WINDOW)
        self._notes: dict[str, str] = {}
        self._refusal, self._started = "", time.monotonic()
        self._working_since: float | None = None

    def expect(self, topic: str) -> None:
        self._arrivals[topic] = deque(maxlen=WINDOW)

    def arrived(self, topic: str) -> None:
        self._arrivals[topic].append(time.monotonic())
        self._received[topic] += 1

    def counts(self) -> str:
        return ", ".join(f"{self._received[topic]} on {topic}" for topic in self._arrivals)

    def note(self, key: str, value: str) -> None:
        with self._lock:
            self._notes[key] = value

    def dropped(self) -> None:
        with self._lock:
            self._outcomes["dropped"] += 1

    def refused(self, reason: str) -> None:
        with self._lock:
            self._outcomes["refused"] += 1
            self._refusal = reason

    def skipped(self) -> None:
        """Good input arrived, which nothing wanted."""
        self._refusal = ""

    @contextmanager
    def working(self) -> Iterator[None]:
        self._working_since = time.monotonic()
        try:
            yield
        finally:
            self._working_since = None

    def published(self, submitted: float, density: float) -> None:
        with self._lock:
            self._outcomes["published"] += 1
            self._finishes.append(time.monotonic())
            self._latencies.append(self._finishes[-1] - submitted)
            self._notes["density"], self._refusal = f"{density:.3f}", ""

    def status(self, stale_after: float, wanted: bool, warnings: Iterable[str]) -> tuple[Level, str]:
        newest = {topic: times[-1] if times else self._started for topic, times in self._arrivals.items()}
        if silent := [topic for topic, when in newest.items() if time.monotonic() - when > stale_after]:
            cause = f"; the last frame was refused: {self._refusal}" if self._refusal else ""
            return (
                Level.STALE,
                f"no images on {' or '.join(silent)}: check the camera, the remapping and image_transport{cause}",
            )
        if self._refusal:
            return Level.ERROR, self._refusal
        if not all(self._arrivals.values()):
            return Level.WARN, "waiting for the first images"
        if (since := self._working_since) and time.monotonic() - since > stale_after:
            return Level.WARN, "still working on a frame: a new size or level is being compiled, or the machine is slow"
        if warning := "; ".join(filter(None, warnings)):
            return Level.WARN, warning
        return Level.OK, "running" if wanted else "idle: nothing subscribes to the outputs"

    def values(self) -> dict[str, str]:
        with self._lock:
            values = {f"frames {outcome}": str(count) for outcome, count in self._outcomes.items()}
            for topic, times in self._arrivals.items():
                values |= {f"{topic} received": str(self._received[topic]), f"{topic} rate (Hz)": _rate(times)}
            values["output rate (Hz)"] = _rate(self._finishes)
            if self._latencies:
                values["latency (ms)"] = f"{1000 * median(self._latencies):.0f}"
            return values | self._notes


def _rate(times: deque[float]) -> str:
    """Falls towards zero once the events stop."""
    if len(times) < 2:
        return "0.0"
    period = (times[-1] - times[0]) / (len(times) - 1)
    return f"{1 / max(period, time.monotonic() - times[-1]):.1f}"
