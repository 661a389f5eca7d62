"""The story of a panorama's frame."""

from collections.abc import Callable

from depth_core.geometry.rotations import tilt_of
from depth_core.runtime.pipeline import Pipeline, refuse_for
from depth_core.runtime.status import Status

from .estimator import PanoEstimator
from .frame import PanoFrame
from .motion.drive import Drive
from .panorama import Panorama
from .picture_check import picture_fault, tilt_fault
from .plausibility import FLAT_PHOTO
from .settings import PanoNodeSettings, PanoSettings


class PanoPipeline(Pipeline[PanoNodeSettings, Panorama, PanoFrame]):
    def __init__(self, settings: PanoNodeSettings) -> None:
        self._estimator = PanoEstimator(**settings.only(PanoSettings))
        self._drive = Drive(settings) if settings.use_motion else None
        self._status = Status()
        self.backend = self._estimator.backend

    def process(
        self, panorama: Panorama, settings: PanoNodeSettings, on_coarse: Callable[[PanoFrame], None] | None = None
    ) -> PanoFrame:
        if settings.check_pictures:
            refuse_for(picture_fault(panorama.rgb))
        result = self._estimator.estimate(panorama.rgb, panorama.up, settings, panorama.hidden)
        if settings.check_pictures:
            refuse_for(
                FLAT_PHOTO if result.fault == FLAT_PHOTO else tilt_fault(result, is_told=panorama.up is not None)
            )
        tilt = {"tilt (degrees)": f"{tilt_of(result.up):.1f}"}
        self._status = Status.of(tilt, result.fault)
        if self._drive:
            result = self._drive.advance(panorama, result)
            self._status |= self._drive.status()
        return PanoFrame(settings, self.backend.device, panorama, result)

    def review(self, frame: PanoFrame, latency: float = 0) -> None:
        if self._drive:  # after the first frame is out, when most robots still stand
            self._drive.parallax.prepare()

    def status(self) -> Status:
        return Status.of(warning=self._estimator.device_warning) | self._status
