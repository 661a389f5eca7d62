"""Turns frames into the messages of those topics that are wanted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from ..devices import enough_memory
from ..geometry.plane_tracking import PlaneTracker
from ..geometry.planes import Planes
from ..messages.building import Builder
from ..messages.transforms import TF_TOPIC
from ..messages.types import Message, MessageTypes, stamp_of
from .frame import Frame, NotConfiguredError, SensorFrame
from .status import Status

GivenFrame = TypeVar("GivenFrame", bound=Frame, covariant=True)
TakenFrame = TypeVar("TakenFrame", bound=Frame, contravariant=True)


class PlaneHistory:
    """Keeps planes' ids from frame to frame, and knows which ones a display is showing."""

    def __init__(self) -> None:
        self._tracker = PlaneTracker()
        self._stamp = 0
        self._shown: set[int] = set()

    def advance_to(self, stamp: int) -> None:
        if stamp < self._stamp:  # A bag has looped.
            self._tracker = PlaneTracker()
        self._stamp = stamp

    def tracked(self, planes: Planes) -> Planes:
        return self._tracker(planes)

    def show(self, planes: Planes) -> list[int]:
        """Returns the ids that were shown before, and are now gone."""
        before, self._shown = self._shown, {plane.id for plane in planes}
        return sorted(before - self._shown)


class Source(Generic[GivenFrame]):
    """What a topic makes its message from."""

    def __init__(self, frame: GivenFrame, build: Builder, history: PlaneHistory) -> None:
        self.frame = frame
        self.build = build  # It has the frame's header.
        self.history = history
        self.status = Status()  # what its topics have to say
        self.transforms: list[Message] = []  # that the last message needs

    @cached_property
    def planes(self) -> Planes:
        """The frame's, with ids that last."""
        return self.history.tracked(self.frame.planes)


@dataclass(frozen=True)
class Topic(Generic[TakenFrame]):
    name: str  # relative to the node's namespace
    type_name: str
    description: str  # for the reference page
    make: Callable[[Source[TakenFrame]], Message]


class Outputs(Generic[SensorFrame]):
    """One thread makes every call: in a node, a publishing thread."""

    def __init__(self, topics: Sequence[Topic[SensorFrame]], types: MessageTypes) -> None:
        self.topics = topics
        self._types = types
        self._history = PlaneHistory()
        self._status = Status()

    def messages(self, frame: SensorFrame, image: Message, wanted: Collection[str]) -> Iterator[tuple[str, Message]]:
        """With the header of `image`, in the order of `topics`. Each can be sent before the next is made."""
        self._history.advance_to(stamp_of(image))
        source = Source(frame, Builder(self._types, stamp_of(image), image.header.frame_id), self._history)
        for topic in self.topics:
            if topic.name in wanted:
                try:
                    with enough_memory():
                        message = topic.make(source)
                except NotConfiguredError as error:
                    source.status |= Status.of(warning=str(error))
                    continue
                if source.transforms:
                    yield TF_TOPIC, self._types("tf2_msgs/TFMessage", transforms=source.transforms)
                    source.transforms = []
                yield topic.name, message
        self._status = source.status

    def status(self) -> Status:
        """As of the last frame."""
        return self._status
