"""Turns frames into the messages of those topics that are wanted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from ..devices import enough_memory
from ..geometry.plane_tracking import PlaneTracker
from ..geometry.planes import Planes
from ..geometry.rotations import as_pose
from ..messages.building import Builder
from ..messages.transforms import TF_TOPIC
from ..messages.types import Message, MessageTypes, stamp_of
from ..obstacles.memory import ScanMemory
from ..obstacles.scan import Scan
from .frame import Frame, NotConfiguredError, SensorFrame
from .status import Status

RECTIFIED_SUFFIX = "_rectified"  # on the image's frame, for that of a camera that the node has rectified

GivenFrame = TypeVar("GivenFrame", bound=Frame, covariant=True)
TakenFrame = TypeVar("TakenFrame", bound=Frame, contravariant=True)


class History:
    """Keeps planes' ids and unseen obstacles from frame to frame, and knows which planes a display is showing."""

    def __init__(self) -> None:
        self._tracker = PlaneTracker()
        self.obstacles = ScanMemory()
        self._stamp = 0
        self._shown: set[int] = set()

    def advance_to(self, stamp: int) -> None:
        if stamp < self._stamp:  # A bag has looped.
            self._tracker, self.obstacles = PlaneTracker(), ScanMemory()
        self._stamp = stamp

    def tracked(self, planes: Planes) -> Planes:
        return self._tracker(planes)

    def show(self, planes: Planes) -> list[int]:
        """Returns the ids that were shown before, and are now gone."""
        before, self._shown = self._shown, {plane.id for plane in planes}
        return sorted(before - self._shown)


class Source(Generic[GivenFrame]):
    """What a topic makes its message from."""

    def __init__(self, frame: GivenFrame, build: Builder, history: History, odometry: np.ndarray | None) -> None:
        self.frame = frame
        self.build = build  # It has the frame's header.
        self.history = history
        self._odometry = odometry  # from the frame's own axes
        self.status = Status()  # what its topics have to say
        self.transforms: list[Message] = []  # that the last message needs

    @cached_property
    def planes(self) -> Planes:
        """The frame's, with ids that last."""
        return self.history.tracked(self.frame.planes)

    @cached_property
    def scan(self) -> Scan:
        """The frame's, with what has passed below the view."""
        frame, level_axes = self.frame, self.frame.level_axes
        if self._odometry is None:
            return frame.scan
        pose = self._odometry if level_axes is None else self._odometry @ as_pose(level_axes)
        return self.history.obstacles.completed(frame.scan, frame.seen, pose)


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
        self._history = History()
        self._status = Status()

    def messages(
        self, frame: SensorFrame, image: Message, wanted: Collection[str], odometry: np.ndarray | None = None
    ) -> Iterator[tuple[str, Message]]:
        """With the header of `image`, in the order of `topics`. Each can be sent before the next is made."""
        self._history.advance_to(stamp_of(image))
        source = self._source(frame, image, odometry)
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

    def _source(self, frame: SensorFrame, image: Message, odometry: np.ndarray | None) -> Source[SensorFrame]:
        build = Builder(self._types, stamp_of(image), image.header.frame_id)
        if frame.turn is None:
            return Source(frame, build, self._history, odometry)
        link = build.transform(image.header.frame_id + RECTIFIED_SUFFIX, frame.turn.T)
        build = Builder(self._types, stamp_of(image), link.child_frame_id)
        source = Source(frame, build, self._history, None if odometry is None else odometry @ as_pose(frame.turn.T))
        source.transforms.append(link)
        return source

    def status(self) -> Status:
        """As of the last frame."""
        return self._status
