"""The story of a panorama's frame."""

from collections.abc import Callable

from depth_core.runtime.picture_check import CONVINCING_FAULTS
from depth_core.runtime.pipeline import Pipeline
from depth_core.runtime.status import Status

from .estimator import PanoEstimator
from .frame import PanoFrame
from .panorama import Panorama
from .settings import PanoNodeSettings, PanoSettings


class PanoPipeline(Pipeline[PanoNodeSettings, Panorama, PanoFrame]):
    def __init__(self, settings: PanoNodeSettings, convincing_faults: int = CONVINCING_FAULTS) -> None:
        super().__init__(settings, convincing_faults)
        self._estimator = PanoEstimator(**settings.only(PanoSettings))
        self.backend = self._estimator.backend

    def process(
        self, panorama: Panorama, settings: PanoNodeSettings, on_coarse: Callable[[PanoFrame], None] | None = None
    ) -> PanoFrame:
        result = self._estimator.estimate(panorama.rgb, panorama.up, settings)
        frame = PanoFrame(settings, self.backend.device, panorama, result)
        self._check.inspect(frame)
        return frame

    def status(self) -> Status:
        return Status.of(warning=self._estimator.device_warning)
