"""Follows a rig's drift from frame to frame, and takes it out of the right view."""

from collections import deque
from dataclasses import replace

import numpy as np

from depth_core.runtime.status import Status

from .calibration import StereoRig
from .drift import Drift, measure_drift
from .pair import StereoPair

REMEMBERED = 5  # measurements, whose median is the drift
PERIOD = 1_000_000_000  # nanoseconds between measurements, once there are that many


class DriftCorrector:
    def __init__(self) -> None:
        self._rig: StereoRig | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=REMEMBERED)
        self._measured_at = 0

    @property
    def drift(self) -> Drift | None:
        return Drift(*np.median(self._recent, 0).tolist()) if self._recent else None

    def corrected(self, pair: StereoPair, enabled: bool) -> StereoPair:
        if pair.rig != self._rig:
            self._rig = pair.rig
            self._recent.clear()
        drift = self.drift
        if enabled and drift and drift.is_worth_correcting(pair.rig.camera.width):
            return replace(pair, right=drift.undone(pair.right), corrected=drift)
        return pair

    def observe(self, pair: StereoPair, disparity: np.ndarray) -> None:
        """Measure what is left in a pair that `corrected` gave, if that is due."""
        was_measured_lately = self._is_settled and 0 <= pair.stamp - self._measured_at < PERIOD
        if pair.rig != self._rig or was_measured_lately:
            return
        self._measured_at = pair.stamp
        if remaining := measure_drift(pair.left, pair.right, disparity):
            self._recent.append((pair.corrected.offset + remaining.offset, pair.corrected.roll + remaining.roll))

    def status(self) -> Status:
        drift = self.drift
        if drift is None or self._rig is None:
            return Status.of({"vertical offset (px)": "unknown", "roll (degrees)": "unknown"})
        readings = {"vertical offset (px)": f"{drift.offset:+.2f}", "roll (degrees)": f"{np.degrees(drift.roll):+.3f}"}
        return Status.of(readings, drift.advice(self._rig.camera.width) if self._is_settled else "")

    @property
    def _is_settled(self) -> bool:
        return len(self._recent) == REMEMBERED
