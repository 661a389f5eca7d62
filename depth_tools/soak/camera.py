"""Cameras that misbehave, and know what each of their frames should give."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.types import Message, stamp_of
from depth_core.runtime.sensor import SomeSensor

from ..bench.workloads import CAMERA_HEIGHT, Pictures, Room, Wall, Workload
from ..live.node_process import LiveNode
from ..sensors import PANO, STEREO

FIRST_STAMP, PERIOD = 1_700_000_000_000_000_000, 50_000_000  # nanoseconds
LOOP = 97  # frames, after which the stamps start again
MARKS = 5  # different pictures, so that an output shows which frame it came from
DISPARITY_PER_MARK = 10  # pixels
HEIGHT_PER_MARK = 1 / 32  # of a panorama
CORRUPT_EVERY = 9  # frames
FAULTS: list[dict[str, object]] = [
    {"data": np.zeros(99, np.uint8)},
    {"encoding": "h264"},
    {"height": 40},
    {"width": 99999},
]


class FaultyCamera(ABC):
    sensor: ClassVar[SomeSensor]
    parameters: ClassVar[dict[str, object]]  # for its node
    sizes: ClassVar[Sequence[Workload]]

    def __init__(self, node: LiveNode) -> None:
        self.node = node
        self.sent = 0
        self.answered = 0
        self.wrong_outputs: list[str] = []
        self.longest_silence = 0.0  # seconds of sending with no answer
        self._waiting_since: float | None = None
        self._pictures = [[self._marked(size, mark) for mark in range(MARKS)] for size in range(len(self.sizes))]
        for topic in self.sensor.topics:
            node.listen(topic.name, partial(self._receive, topic.name))

    def send(self, size: int) -> None:
        """`size` is an index into `sizes`."""
        frame = self.sent % LOOP
        build = Builder(BagTypes(), FIRST_STAMP + frame * PERIOD, "camera")
        messages = self.sizes[size].messages(build, self._pictures[size][frame % MARKS])
        if _is_corrupt(frame):
            topic = self.sensor.image_topics[-1]
            messages[topic] = replace(messages[topic], **FAULTS[frame // CORRUPT_EVERY % len(FAULTS)])
        self.node.publish(self.node.prepare(messages))
        self.sent += 1
        self._waiting_since = self._waiting_since or time.monotonic()
        self.longest_silence = max(self.longest_silence, time.monotonic() - self._waiting_since)

    def stop(self) -> None:
        self.node.disconnect()
        self._waiting_since = None

    def _receive(self, topic: str, data: bytes) -> None:
        message = self.node.deserialised(topic, data)
        for stamp in _stamps_in(message):
            frame, remainder = divmod(stamp - FIRST_STAMP, PERIOD)
            if remainder or not 0 <= frame < LOOP or _is_corrupt(frame):
                self.wrong_outputs.append(f"{topic} has the stamp {stamp}, which no good frame had")
        if topic == self.sensor.distance_topic:
            self.answered += 1
            self._waiting_since = None
            frame = (stamp_of(message) - FIRST_STAMP) // PERIOD
            if self._mark_in(image_to_cvimage(message)) != frame % MARKS:
                self.wrong_outputs.append(f"{topic} has the stamp of frame {frame}, but another frame's distances")

    @abstractmethod
    def _marked(self, size: int, mark: int) -> Pictures: ...

    @abstractmethod
    def _mark_in(self, distance: np.ndarray) -> int: ...


class FaultyStereoCamera(FaultyCamera):
    """Its mark is the wall's disparity."""

    sensor = STEREO
    parameters = {"scan_frame": "level", "mounting_height": 0.5}
    sizes: ClassVar[Sequence[Wall]] = (Wall(640, 480, 64), Wall(1241, 376, 64), Wall(417, 305, 64))

    def _marked(self, size: int, mark: int) -> Pictures:
        return self.sizes[size].pictures(DISPARITY_PER_MARK * (mark + 1))

    def _mark_in(self, distance: np.ndarray) -> int:
        height, width = distance.shape
        rig = replace(self.sizes[0], width=width, height=height).rig
        disparity = np.nan_to_num(rig.disparity_at(np.nanmedian(distance[::4, ::4])))
        return round(float(disparity) / DISPARITY_PER_MARK) - 1


class FaultyPanoCamera(FaultyCamera):
    """Its mark is the height of the black rows at the top, which get no range."""

    sensor = PANO
    parameters = {"camera_height": CAMERA_HEIGHT}
    sizes = (Room(1920, 960), Room(1024, 512), Room(1440, 720))

    def _marked(self, size: int, mark: int) -> Pictures:
        (rgb,) = self.sizes[size].pictures()
        rgb[: int(len(rgb) * HEIGHT_PER_MARK * (mark + 1))] = 0
        return (rgb,)

    def _mark_in(self, distance: np.ndarray) -> int:
        unknown_rows = int(np.isnan(distance).all(1).argmin())
        return round(unknown_rows / len(distance) / HEIGHT_PER_MARK) - 1


def _is_corrupt(frame: int) -> bool:
    return frame % CORRUPT_EVERY == 1


def _stamps_in(message: Message) -> list[int]:
    """A MarkerArray has one in each marker, and some types have none."""
    return [stamp_of(part) for part in getattr(message, "markers", [message]) if hasattr(part, "header")]
