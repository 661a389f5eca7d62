"""Turns a bag's stream of messages into frames, each with its calibration and the ground truth nearest in time."""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from depth_core.errors import InputError
from depth_core.messages.pairing import Pairer, nearest_stamp
from depth_core.messages.transforms import Transforms
from depth_core.messages.types import Message, stamp_of
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.levelling.gravity import HISTORY

from .finding.camera import RecordedCamera
from .recording import TF_TYPE, Record, Recording, message_of

LOOK_AHEAD = 200_000_000  # nanoseconds for which a frame waits for what was recorded just after it
TRUTH_TOLERANCE = 60_000_000  # nanoseconds: a little over half of a 10 Hz LiDAR's period
RECENT_TRUTHS = 24  # messages kept of each ground-truth topic


@dataclass(frozen=True)
class Span:
    """The frames to take."""

    start: float = 0  # seconds from the bag's start
    end: float = math.inf
    stride: int = 1


@dataclass(frozen=True)
class BagFrame:
    camera: RecordedCamera
    time: int  # nanoseconds, when it was recorded
    images: tuple[Message, ...]
    other_inputs: tuple[tuple[str, Message], ...]  # since the last frame, by the node's relative topics
    truth: Message | None
    truth_info: Message | None
    unpaired: int  # images of this camera so far that made no frame
    transforms: Transforms  # which goes on changing as the bag is read


@dataclass(frozen=True)
class _WaitingFrame:
    """Its calibration or ground truth may still be to come."""

    camera: RecordedCamera
    time: int
    images: tuple[Message, ...]
    unpaired: int


class FrameReader:
    def __init__(
        self, bag: Recording, cameras: Sequence[RecordedCamera], pairing: StereoNodeSettings, span: Span
    ) -> None:
        self.bag = bag
        self.transforms = Transforms()
        self.pairer = Pairer(nearest_stamp, pairing.queue_size, pairing.pairing_tolerance)
        self.corrupt: Counter[str] = Counter()  # messages, by topic
        self._span = span
        self._views: dict[str, tuple[RecordedCamera, int]] = {}  # each image topic's camera and side
        self._truths: dict[str, deque[Message]] = {}
        self._unread_inputs: dict[str, deque[Message]] = {}
        for camera in cameras:
            self._views |= {topic: (camera, side) for side, topic in enumerate(camera.images)}
            self._truths |= {topic: deque(maxlen=RECENT_TRUTHS) for topic in (camera.truth, camera.truth_info) if topic}
            self._unread_inputs |= {topic: deque(maxlen=HISTORY) for topic in camera.other_inputs.values()}
        self._odometry_topics = {camera.odometry for camera in cameras if camera.odometry}
        self._inputs_seen: set[str] = set()
        self._image_counts: Counter[RecordedCamera] = Counter()
        self._frame_counts: Counter[RecordedCamera] = Counter()

    def expected(self, camera: RecordedCamera) -> int:
        """About how many frames there will be."""
        duration = max(self.bag.end - self.bag.start, 1) / 1e9
        share = max(min(self._span.end, duration) - self._span.start, 0) / duration
        in_span = round(share * self.bag.topics[camera.images[0]].count)
        return max(math.ceil(in_span / self._span.stride), 1)

    def __iter__(self) -> Iterator[BagFrame | Record]:
        """Frames, and between them the TF records to carry over, in the bag's order."""
        waiting: deque[_WaitingFrame | Record] = deque()
        tf_topics = [name for name, info in self.bag.topics.items() if info.type_name == TF_TYPE]
        for topic in tf_topics:  # A mounting that is recorded late holds from the start.
            if topic.endswith("tf_static") and (first := self.bag.first(topic)) is not None:
                self.transforms.add(first, static=True)
        topics = {*self._views, *self._truths, *self._unread_inputs, *self._odometry_topics, *tf_topics}
        for record in self.bag.records(topics):
            while waiting and waiting[0].time < record.time - LOOK_AHEAD:
                yield self._completed(waiting.popleft())
            seconds = (record.time - self.bag.start) / 1e9
            if seconds > self._span.end + LOOK_AHEAD / 1e9:
                break
            take = self._take_tf if record.type_name == TF_TYPE else self._take
            try:
                if entry := take(record, in_span=self._span.start <= seconds <= self._span.end):
                    waiting.append(entry)
            except InputError:
                self.corrupt[record.topic] += 1
        yield from map(self._completed, waiting)

    def _take_tf(self, record: Record, in_span: bool) -> Record | None:
        is_static = record.topic.endswith("tf_static")
        self.transforms.add(message_of(record), is_static)
        if not (in_span or is_static):
            return None
        span_start = self.bag.start + round(self._span.start * 1e9)
        return record._replace(time=max(record.time, span_start))

    def _take(self, record: Record, in_span: bool) -> _WaitingFrame | None:
        if record.topic in self._odometry_topics:
            self.transforms.add_odometry(message_of(record))
        if record.topic in self._truths:
            self._truths[record.topic].append(message_of(record))
        if record.topic in self._unread_inputs:
            self._unread_inputs[record.topic].append(message_of(record))
            self._inputs_seen.add(record.topic)
        return self._take_image(record) if record.topic in self._views and in_span else None

    def _take_image(self, record: Record) -> _WaitingFrame | None:
        camera, side = self._views[record.topic]
        image = message_of(record)
        self._image_counts[camera] += 1
        images = self.pairer.add(side, image, record.time) if len(camera.images) == 2 else (image,)
        if images is None:
            return None
        number = self._frame_counts[camera]
        self._frame_counts[camera] += 1
        if number % self._span.stride:
            return None
        unpaired = self._image_counts[camera] - len(images) * self._frame_counts[camera]
        return _WaitingFrame(camera, record.time, images, unpaired)

    def _completed(self, entry: _WaitingFrame | Record) -> BagFrame | Record:
        if isinstance(entry, Record):
            return entry
        camera = entry.camera
        stamp = stamp_of(entry.images[0])
        truth = self._nearest(camera.truth, stamp)
        if truth is not None and abs(stamp_of(truth) - stamp) > TRUTH_TOLERANCE:
            truth = None
        truth_info = self._nearest(camera.truth_info, stamp)
        inputs = self._other_inputs(camera)
        return BagFrame(camera, entry.time, entry.images, inputs, truth, truth_info, entry.unpaired, self.transforms)

    def _nearest(self, topic: str | None, stamp: int) -> Message | None:
        newest_first = reversed(self._truths[topic]) if topic else ()
        return min(newest_first, key=lambda message: abs(stamp_of(message) - stamp), default=None)

    def _other_inputs(self, camera: RecordedCamera) -> tuple[tuple[str, Message], ...]:
        # A calibration that is recorded late holds from the start.
        for topic in set(camera.infos) - self._inputs_seen:
            self._inputs_seen.add(topic)
            if (info := self.bag.first(topic)) is not None:
                self._unread_inputs[topic].append(info)
        topics = camera.other_inputs
        if camera.imu and camera.imu_frame_is_wrong:
            for sample in self._unread_inputs[camera.imu]:
                sample.header.frame_id = ""
        inputs = tuple((name, message) for name, topic in topics.items() for message in self._unread_inputs[topic])
        for topic in topics.values():
            self._unread_inputs[topic].clear()
        return inputs
