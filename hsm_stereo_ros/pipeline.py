"""The story of a stereo frame."""

import time
from collections.abc import Callable

from depth_core.runtime.pipeline import Pipeline, refuse_for
from depth_core.runtime.status import Status

from .deadline import Deadline, Quality
from .estimator import StereoEstimator
from .frame import StereoFrame
from .pair_watch import PairWatch
from .rig.drift_corrector import DriftCorrector
from .rig.pair import StereoPair
from .settings import StereoNodeSettings, StereoSettings


class StereoPipeline(Pipeline[StereoNodeSettings, StereoPair, StereoFrame]):
    def __init__(self, settings: StereoNodeSettings) -> None:
        self._estimator = StereoEstimator(**settings.only(StereoSettings))
        self._deadline = Deadline()
        self._watch = PairWatch()
        self.drift_corrector = DriftCorrector()
        self.backend = self._estimator.backend

    def process(
        self, pair: StereoPair, settings: StereoNodeSettings, on_coarse: Callable[[StereoFrame], None] | None = None
    ) -> StereoFrame:
        settings = settings.searching_from(pair.rig.least_shift(settings.min_disparity))
        pair = self.drift_corrector.corrected(pair, enabled=settings.correct_drift)
        quality = self._deadline.choose(pair, settings)
        if on_coarse:
            on_coarse(self._match(pair, settings, Quality("coarse", quality.scale)))
        return self._match(pair, settings, quality)

    def review(self, frame: StereoFrame, latency: float = 0) -> None:
        self._deadline.observe(frame.quality, frame.inference_seconds, latency, frame.settings.latency_budget)
        self.drift_corrector.observe(frame.pair, frame.result.disparity)

    def status(self) -> Status:
        device = Status.of(warning=self._estimator.device_warning)
        return device | self._deadline.status() | self.drift_corrector.status()

    def _match(self, pair: StereoPair, settings: StereoNodeSettings, quality: Quality) -> StereoFrame:
        with self._deadline.inference_lock:
            began = time.perf_counter()
            result = self._estimator.estimate(
                pair.left, pair.right, settings.replaced(**quality._asdict()), pair.rectification
            )
            seconds = time.perf_counter() - began
        if settings.check_pictures:
            refuse_for(self._watch.fault(pair, result))
        return StereoFrame(settings, self.backend.device, pair, result, quality, seconds)
