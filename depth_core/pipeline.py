"""The one path from a frame's messages to its output messages, live or from a bag."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import ClassVar, Generic, NamedTuple, TypeVar

from .backends import Engine
from .clouds import without_colour
from .decoding import Passthrough
from .errors import InputError
from .frame import Frame
from .messages import Builder, Message, MessageTypes, stamp_of
from .planes import Planes
from .settings import NodeSettings
from .tracking import PlaneTracker

CONVINCING_FAULTS = 3  # frames in a row: a false refusal would blind a moving robot


def refusal_for(fault: str) -> InputError:
    return InputError(f"{fault}. If that is mistaken, turn check_pictures off")


class Topic(NamedTuple):
    type_name: str
    description: str


SHARED_TOPICS = {
    "confidence": Topic("sensor_msgs/Image", "32FC1, from 0 to 1."),
    "points2": Topic("sensor_msgs/PointCloud2", "Organised: float32 `x`, `y`, `z` and packed `rgb`, with NaN holes."),
    "planes": Topic(
        "pano_stereo_depth/PlaneArray", "Up to 40 planes, each with an id, kind, equation, outline and area."
    ),
    "plane_markers": Topic("visualization_msgs/MarkerArray", "The planes as triangle lists."),
    "preview": Topic("sensor_msgs/Image", "rgb8: red is near, blue far and black unknown."),
}


SensorSettings = TypeVar("SensorSettings", bound=NodeSettings)
SensorFrame = TypeVar("SensorFrame", bound=Frame)
Makers = dict[str, Callable[[], Message]]


class Pipeline(ABC, Generic[SensorSettings, SensorFrame]):
    topics: ClassVar[dict[str, Topic]]
    engine: Engine

    def __init__(self, settings: SensorSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        self.settings, self.make, self.passthrough = settings, make, passthrough
        self._tracker, self._stamp = PlaneTracker(), 0
        self._faults_in_a_row = 0
        self._shown: set[int] = set()

    def estimate(self, *inputs: Message) -> SensorFrame:
        """Raises InputError to refuse the frame."""
        frame = self.measure(*inputs)
        fault = frame.fault() if self.settings.check_pictures else ""
        self._faults_in_a_row = self._faults_in_a_row + 1 if fault else 0
        if self._faults_in_a_row >= CONVINCING_FAULTS:
            raise refusal_for(fault)
        return frame

    @abstractmethod
    def measure(self, *inputs: Message) -> SensorFrame: ...

    @abstractmethod
    def own_makers(self, frame: SensorFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        """How to make each topic that is not one of `SHARED_TOPICS`."""

    def messages(self, frame: SensorFrame, image: Message, wanted: Collection[str]) -> Iterator[tuple[str, Message]]:
        """The wanted topics' messages, with the header of `image`, in the order of `topics`."""
        if stamp_of(image) < self._stamp:
            self._tracker = PlaneTracker()
        self._stamp = stamp_of(image)
        build, planes = (
            Builder(self.make, self._stamp, image.header.frame_id),
            cache(lambda: self._tracker(frame.planes)),
        )
        makers = self.own_makers(frame, build, planes) | {
            "confidence": lambda: build.image(frame.result.confidence),
            "points2": lambda: build.cloud(frame.cloud() if self.settings.use_color else without_colour(frame.cloud())),
            "planes": lambda: build.planes(planes()),
            "plane_markers": lambda: self._markers(build, planes()),
            "preview": lambda: build.image(frame.preview()),
        }
        return ((topic, makers[topic]()) for topic in self.topics if topic in wanted)

    def _markers(self, build: Builder, planes: Planes) -> Message:
        before, self._shown = self._shown, {plane.id for plane in planes}
        return build.plane_markers(planes, sorted(before - self._shown), self.settings.marker_lifetime)
