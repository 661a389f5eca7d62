"""The one path from a frame's messages to its output messages, live or from a bag."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import ClassVar, Generic, NamedTuple, TypeVar

from .backends import Engine
from .decoding import Passthrough
from .errors import InputError
from .frame import Frame
from .messages import Builder, Message, MessageTypes, stamp_of
from .planes import Planes
from .settings import NodeSettings
from .torch_backend import enough_memory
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
    "scan": Topic(
        "sensor_msgs/LaserScan",
        "The nearest obstacle within the height band, by degree. +Inf is free, -Inf too near and NaN unknown.",
    ),
    "preview": Topic("sensor_msgs/Image", "rgb8: red is near, blue far and black unknown."),
}


SensorSettings = TypeVar("SensorSettings", bound=NodeSettings)
SensorFrame = TypeVar("SensorFrame", bound=Frame)
Decoded = TypeVar("Decoded")
Makers = dict[str, Callable[[], Message | None]]
Messages = Iterator[tuple[str, Message]]


class Pipeline(ABC, Generic[SensorSettings, Decoded, SensorFrame]):
    """A frame passes through `decode`, `estimate`, `messages` and `review`. An InputError refuses it."""

    topics: ClassVar[dict[str, Topic]]
    early_topics: ClassVar[dict[str, Topic]] = {}  # those of `early_messages`
    engine: Engine

    def __init__(self, settings: SensorSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        self.settings, self.make, self.passthrough = settings, make, passthrough
        self.readings: dict[str, str] = {}  # what it has measured, for diagnostics
        self.warnings: dict[str, str] = {}  # by subject: what needs attention, or nothing
        self._tracker, self._stamp = PlaneTracker(), 0
        self._faults_in_a_row = 0
        self._shown: set[int] = set()

    @abstractmethod
    def decode(self, *inputs: Message) -> Decoded: ...

    @abstractmethod
    def measure(self, decoded: Decoded) -> SensorFrame: ...

    @abstractmethod
    def own_makers(self, frame: SensorFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        """How to make the scan, and each topic that is not one of `SHARED_TOPICS`."""

    @property
    def doubts_the_camera(self) -> bool:
        return self._faults_in_a_row > 0

    def early_messages(self, decoded: Decoded, image: Message, wanted: Collection[str]) -> Messages | None:
        """A rough answer before `estimate`, if one is wanted."""
        return None

    def estimate(self, decoded: Decoded) -> SensorFrame:
        frame = self.measure(decoded)
        fault = frame.fault() if self.settings.check_pictures else ""
        self._faults_in_a_row = self._faults_in_a_row + 1 if fault else 0
        if self._faults_in_a_row >= CONVINCING_FAULTS:
            raise refusal_for(fault)
        return frame

    def messages(self, frame: SensorFrame, image: Message, wanted: Collection[str]) -> Messages:
        """The wanted topics' messages, with the header of `image`, in the order of `topics`."""
        if stamp_of(image) < self._stamp:
            self._tracker = PlaneTracker()
        self._stamp, self.warnings["scan"] = stamp_of(image), ""
        makers = self.makers(frame, image)
        return made((topic, makers[topic]) for topic in self.topics if topic in wanted)

    def makers(self, frame: SensorFrame, image: Message) -> Makers:
        build = Builder(self.make, stamp_of(image), image.header.frame_id)
        planes = cache(lambda: self._tracker(frame.planes))
        return self.own_makers(frame, build, planes) | {
            "confidence": lambda: build.image(frame.result.confidence),
            "points2": lambda: build.cloud(frame.cloud(self.settings, self.engine.device)),
            "planes": lambda: build.planes(planes()),
            "plane_markers": lambda: self._markers(build, planes()),
            "preview": lambda: build.image(frame.preview()),
        }

    def review(self, frame: SensorFrame, image: Message, latency: float) -> None:
        """Learn from a frame whose messages are out, `latency` seconds after it arrived."""

    def _markers(self, build: Builder, planes: Planes) -> Message:
        before, self._shown = self._shown, {plane.id for plane in planes}
        return build.plane_markers(planes, sorted(before - self._shown), self.settings.marker_lifetime)


def made(makers: Iterable[tuple[str, Callable[[], Message | None]]]) -> Messages:
    for topic, make in makers:
        with enough_memory():
            message = make()
        if message is not None:
            yield topic, message
