"""From a panorama's message to the panorama node's."""

from collections.abc import Callable

from depth_core.cameras import OPTICAL_TO_BODY
from depth_core.decoding import Passthrough, decode
from depth_core.messages import Builder, Message, MessageTypes
from depth_core.pipeline import SHARED_TOPICS, Makers, Pipeline, Topic
from depth_core.planes import Planes

from .estimator import PanoEstimator
from .frame import PanoFrame
from .settings import PanoNodeSettings, PanoSettings


class PanoPipeline(Pipeline[PanoNodeSettings, PanoFrame]):
    topics = {
        "range/image": Topic(
            "sensor_msgs/Image", "32FC1 metres from the camera's centre, 1024×512. NaN is unknown, and +Inf sky."
        ),
        "normal_class": Topic("sensor_msgs/Image", "mono8: 0 horizontal, 1 vertical, 2 other."),
        **SHARED_TOPICS,
        "plane_labels": Topic("sensor_msgs/Image", "16UC1: each pixel's plane id, or 0."),
    }

    def __init__(self, settings: PanoNodeSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        super().__init__(settings, make, passthrough)
        self._estimator = PanoEstimator(**settings.only(PanoSettings))
        self.engine = self._estimator.engine

    def measure(self, *inputs: Message) -> PanoFrame:
        (image,), settings = inputs, self.settings
        rotation = OPTICAL_TO_BODY.T if settings.optical_frame else None
        return PanoFrame.measure(self._estimator.using(settings), decode(image, self.passthrough), rotation)

    def own_makers(self, frame: PanoFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        return {
            "range/image": lambda: build.image(frame.result.kept_range),
            "normal_class": lambda: build.image(frame.result.normal_class),
            "plane_labels": lambda: build.image(planes().instance_map),
        }
