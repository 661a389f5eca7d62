"""What a node reports about itself. A node that publishes nothing always says why."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from statistics import median

from .status import Status

WINDOW = 20  # frames over which rates and latency are taken
REPEAT_PERIOD = 10.0  # seconds before the same complaint is logged again


class Level(IntEnum):
    """As in diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


class Health:
    """Every thread reports here, so all of its state is behind one lock."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._started = time.monotonic()
        self._arrivals: dict[str, deque[float]] = {}
        self._received: Counter[str] = Counter()
        self._outcomes = Counter({"published": 0, "dropped": 0, "refused": 0})
        self._finishes: deque[float] = deque(maxlen=WINDOW)
        self._latencies: deque[float] = deque(maxlen=WINDOW)
        self._parts: dict[str, Status] = {}
        self._refusal = ""
        self._working_since: float | None = None
        self._logged: dict[str, float] = {}

    def expect(self, topic: str) -> None:
        with self._lock:
            self._arrivals[topic] = deque(maxlen=WINDOW)

    def arrived(self, topic: str) -> None:
        with self._lock:
            self._arrivals[topic].append(time.monotonic())
            self._received[topic] += 1

    def report(self, part: str, status: Status) -> None:
        """It replaces what that part of the node said before."""
        with self._lock:
            self._parts[part] = status

    def dropped(self) -> None:
        with self._lock:
            self._outcomes["dropped"] += 1

    def refused(self, reason: str) -> None:
        with self._lock:
            self._outcomes["refused"] += 1
            self._refusal = reason

    def skipped(self) -> None:
        """Good input arrived, which nothing wanted."""
        with self._lock:
            self._refusal = ""

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._lock:
            self._working_since = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._working_since = None

    def published(self, latency: float, density: float) -> None:
        with self._lock:
            self._outcomes["published"] += 1
            self._finishes.append(time.monotonic())
            self._latencies.append(latency)
            self._parts["last frame"] = Status.of({"density": f"{density:.3f}"})
            self._refusal = ""

    def counts(self) -> str:
        with self._lock:
            return ", ".join(f"{self._received[topic]} on {topic}" for topic in self._arrivals)

    def warnings(self) -> list[str]:
        with self._lock:
            return list(dict.fromkeys(warning for status in self._parts.values() for warning in status.warnings))

    def summary(self, stale_after: float, is_wanted: bool) -> tuple[Level, str]:
        with self._lock:
            now = time.monotonic()
            newest = {topic: times[-1] if times else self._started for topic, times in self._arrivals.items()}
            if silent := [topic for topic, when in newest.items() if now - when > stale_after]:
                advice = "check the camera, the remapping and image_transport"
                cause = f"; the last frame was refused: {self._refusal}" if self._refusal else ""
                return Level.STALE, f"no images on {' or '.join(silent)}: {advice}{cause}"
            if self._refusal:
                return Level.ERROR, self._refusal
            if not all(self._arrivals.values()):
                return Level.WARN, "waiting for the first images"
            if self._working_since and now - self._working_since > stale_after:
                cause = "a new size or level is being compiled, or the machine is slow"
                return Level.WARN, f"still working on a frame: {cause}"
            if warnings := self.warnings():
                return Level.WARN, "; ".join(warnings)
            return Level.OK, "running" if is_wanted else "idle: nothing subscribes to the outputs"

    def readings(self) -> dict[str, str]:
        with self._lock:
            readings = {f"frames {outcome}": str(count) for outcome, count in self._outcomes.items()}
            for topic, times in self._arrivals.items():
                readings[f"{topic} received"] = str(self._received[topic])
                readings[f"{topic} rate (Hz)"] = _rate(times)
            readings["output rate (Hz)"] = _rate(self._finishes)
            if self._latencies:
                readings["latency (ms)"] = f"{1000 * median(self._latencies):.0f}"
            for status in self._parts.values():
                readings |= status.readings
            return readings

    def is_news(self, complaint: str) -> bool:
        """Whether to log it. Complaints that differ only in their numbers are the same one."""
        wording = "".join(filter(str.isalpha, complaint))
        with self._lock:
            now = time.monotonic()
            self._logged = {earlier: when for earlier, when in self._logged.items() if now - when < REPEAT_PERIOD}
            if wording in self._logged:
                return False
            self._logged[wording] = now
            return True


def _rate(times: deque[float]) -> str:
    """Falls towards zero once the events stop."""
    if len(times) < 2:
        return "0.0"
    period = (times[-1] - times[0]) / (len(times) - 1)
    return f"{1 / max(period, time.monotonic() - times[-1]):.1f}"
