"""Turns a bag's stream of messages into frames, each with its calibration and the ground truth nearest in time."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from depth_core.errors import InputError
from depth_core.messages.pairing import Pairer, nearest_stamp
from depth_core.messages.types import Message, stamp_of
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.levelling.gravity import HISTORY

from .discovery import CameraTopics
from .recording import TF_TYPE, Recording, message_of
from .salvage import Record
from .transforms import Transforms

LOOK_AHEAD = 200_000_000  # nanoseconds for which a frame waits for what was recorded just after it
TRUTH_TOLERANCE = 60_000_000
RECENT = 24  # messages kept of each ground-truth topic


@dataclass(frozen=True)
class Span:
    """Seconds from the bag's start, and every how-manieth frame."""

    start: float = 0
    end: float = float("inf")
    stride: int = 1


@dataclass(frozen=True)
class BagFrame:
    sensor: str
    time: int  # when it was recorded
    images: tuple[Message, ...]
    other_inputs: tuple[tuple[str, Message], ...]  # since the last frame, by the node's relative topics
    truth: Message | None
    truth_info: Message | None
    unpaired: int  # images of this sensor so far that made no frame


class FrameReader:
    def __init__(
        self, bag: Recording, cameras: Mapping[str, CameraTopics], pairing: StereoNodeSettings, span: Span
    ) -> None:
        self.bag, self.cameras, self.span, self.transforms = bag, cameras, span, Transforms()
        self.pairer = Pairer(nearest_stamp, pairing.queue_size, pairing.pairing_tolerance)
        self.corrupt: Counter[str] = Counter()
        self._views = {
            topic: (sensor, side) for sensor, camera in cameras.items() for side, topic in enumerate(camera.images)
        }
        side_topics = [topic for camera in cameras.values() for topic in (camera.truth, camera.truth_info) if topic]
        self._recent: dict[str, deque[Message]] = {topic: deque(maxlen=RECENT) for topic in side_topics}
        self._unread: dict[str, deque[Message]] = {
            topic: deque(maxlen=HISTORY) for camera in cameras.values() for topic in camera.other_inputs.values()
        }
        self._heard: set[str] = set()
        self._images: Counter[str] = Counter()
        self._frames: Counter[str] = Counter()

    def expected(self, sensor: str) -> int:
        """About how many frames there will be."""
        duration = max((self.bag.end - self.bag.start) / 1e9, 1e-9)
        share = max(min(self.span.end, duration) - self.span.start, 0) / duration
        return max(-(-round(share * self.bag.topics[self.cameras[sensor].images[0]].count) // self.span.stride), 1)

    def __iter__(self) -> Iterator[BagFrame | Record]:
        """Frames, and between them the TF records to carry over, in the bag's order."""
        waiting: deque[tuple[int, Record | tuple[str, tuple[Message, ...], int]]] = deque()
        tf = [name for name, info in self.bag.topics.items() if info.type_name == TF_TYPE]
        for record in self.bag.records({*self._views, *self._recent, *self._unread, *tf}):
            while waiting and waiting[0][0] < record.time - LOOK_AHEAD:
                yield self._completed(*waiting.popleft())
            seconds = (record.time - self.bag.start) / 1e9
            if seconds > self.span.end + LOOK_AHEAD / 1e9:
                break
            try:
                if entry := self._take(record, self.span.start <= seconds <= self.span.end):
                    waiting.append((max(record.time, self.bag.start + round(self.span.start * 1e9)), entry))
            except InputError:
                self.corrupt[record.topic] += 1
        for time, entry in waiting:
            yield self._completed(time, entry)

    def _take(self, record: Record, in_span: bool) -> Record | tuple[str, tuple[Message, ...], int] | None:
        if record.type_name == TF_TYPE:
            static = record.topic.endswith("tf_static")
            if any(camera.truth for camera in self.cameras.values()):
                self.transforms.add(message_of(record), static)
            return record if in_span or static else None
        if record.topic in self._recent:
            self._recent[record.topic].append(message_of(record))
        if record.topic in self._unread:
            self._unread[record.topic].append(message_of(record))
            self._heard.add(record.topic)
        if record.topic not in self._views or not in_span:
            return None
        (sensor, side), image = self._views[record.topic], message_of(record)
        self._images[sensor] += 1
        images = self.pairer.add(side, image) if sensor == "stereo" else (image,)
        if images is None:
            return None
        self._frames[sensor] += 1
        unpaired = self._images[sensor] - len(images) * self._frames[sensor]
        return (sensor, images, unpaired) if (self._frames[sensor] - 1) % self.span.stride == 0 else None

    def _completed(self, time: int, entry: Record | tuple[str, tuple[Message, ...], int]) -> BagFrame | Record:
        if isinstance(entry, Record):
            return entry._replace(time=time)
        sensor, images, unpaired = entry
        camera, stamp = self.cameras[sensor], stamp_of(images[0])

        def nearest(topic: str | None) -> Message | None:
            return (
                min(reversed(self._recent[topic]), key=lambda message: abs(stamp_of(message) - stamp), default=None)
                if topic
                else None
            )

        truth = nearest(camera.truth)
        truth = truth if truth is not None and abs(stamp_of(truth) - stamp) <= TRUTH_TOLERANCE else None
        return BagFrame(sensor, time, images, self._other_inputs(camera), truth, nearest(camera.truth_info), unpaired)

    def _other_inputs(self, camera: CameraTopics) -> tuple[tuple[str, Message], ...]:
        for topic in set(camera.infos) - self._heard:  # A calibration that is recorded late holds from the start.
            self._heard.add(topic)
            if (info := self.bag.first(topic)) is not None:
                self._unread[topic].append(info)
        inputs = tuple(
            (name, message) for name, topic in camera.other_inputs.items() for message in self._unread[topic]
        )
        for topic in camera.other_inputs.values():
            self._unread[topic].clear()
        return inputs
