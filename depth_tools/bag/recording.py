"""Any bag, ROS 1 or 2, whole or damaged, as a stream of ROS 2 messages. It is only ever read."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from depth_core.errors import InputError
from depth_core.messages.bag_types import typestore
from depth_core.messages.types import Message

from .storage.bag_folder import BagFolder, read_folder
from .storage.from_ros1 import converter, is_readable, ros2_type
from .storage.interface import StoredMessage
from .storage.parts import Part

TF_TYPE = "tf2_msgs/msg/TFMessage"
WHAT_A_BAG_IS = "give a ROS 2 bag's folder, or a .mcap, .db3 or .bag file"


class Record(NamedTuple):
    topic: str
    type_name: str
    time: int  # nanoseconds, when it was recorded
    data: bytes | memoryview  # empty if a ROS 1 message is corrupt


@dataclass(frozen=True)
class TopicInfo:
    type_name: str
    count: int
    latched: bool
    readable: bool  # A type that only ROS 1 has is not.


class Recording:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        self.topics: dict[str, TopicInfo] = {}
        self._parts: list[Part] = []
        self._shortfalls: list[str] = []
        with ExitStack() as closing:
            for path in {path.resolve(): path for path in paths}.values():
                self._add(path, closing)
            if not self.topics:
                cause = f"; {self.damage}: {WHAT_A_BAG_IS}" if self.damage else ""
                raise InputError(f"{paths[0]} has no readable messages{cause}")
            self._closing = closing.pop_all()
        indexes = [part.index for part in self._parts if part.index.counts.total()]
        self.start = min(index.start for index in indexes)  # nanoseconds
        self.end = max(index.end for index in indexes)

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @property
    def damage(self) -> str:
        """Where the bag breaks and what it lacks, as far as that is known yet."""
        return "; ".join([*(part.damage for part in self._parts if part.damage), *self._shortfalls])

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Serialised as in ROS 2. A file's records end early, which sets `damage`, where it breaks."""
        readable = {topic for topic in topics if self.topics[topic].readable}
        for _, message in heapq.merge(*(_timed(part, readable) for part in self._parts), key=lambda entry: entry[0]):
            if message and (type_name := ros2_type(message.channel)) == self.topics[message.channel.topic].type_name:
                yield Record(message.channel.topic, type_name, message.time, _as_ros2(message))

    def first(self, topic: str) -> Message | None:
        return next(map(message_of, self.records([topic])), None)

    def of_type(self, *type_names: str) -> list[str]:
        return sorted(topic for topic, info in self.topics.items() if info.type_name in type_names)

    def listing(self) -> str:
        return "".join(
            f"\n  {name}  {info.type_name}  ({info.count} messages)" for name, info in sorted(self.topics.items())
        )

    def _add(self, path: Path, closing: ExitStack) -> None:
        if not path.exists():
            raise InputError(f"the bag {path} does not exist")
        folder = read_folder(path)
        if not folder.files:
            raise InputError(f"{path} is not a bag: {WHAT_A_BAG_IS}")
        parts = [Part(file, closing) for file in folder.files]
        self._parts += parts
        counts: Counter[str] = Counter()
        for channel, count in (entry for part in parts for entry in (+part.index.counts).items()):
            topic = channel.topic
            counts[topic] += count
            known = self.topics.get(topic, TopicInfo(ros2_type(channel), 0, False, is_readable(channel)))
            latched = known.latched or channel.latched or topic in folder.latched or topic.endswith("tf_static")
            self.topics[topic] = TopicInfo(known.type_name, known.count + count, latched, known.readable)
        if shortfall := _shortfall(path, folder, counts):
            self._shortfalls.append(shortfall)


def message_of(record: Record) -> Message:
    try:
        return typestore().deserialize_cdr(record.data, record.type_name)
    except Exception as error:
        raise InputError(f"a message on {record.topic} is corrupt ({error!r})") from error


def _timed(part: Part, topics: Collection[str]) -> Iterator[tuple[int, StoredMessage | None]]:
    yield part.index.start, None  # So that of a split bag's many files, each is opened only when its time comes.
    yield from ((message.time, message) for message in part.messages(topics))


def _as_ros2(message: StoredMessage) -> bytes | memoryview:
    try:
        return converter(message.channel)(message.data)
    except Exception:  # rosbags raises whatever the bytes lead to.
        return b""


def _shortfall(path: Path, folder: BagFolder, counts: Counter[str]) -> str:
    if not (lacking := (Counter(folder.counts) - counts).total()):
        return ""
    promised = sum(folder.counts.values())
    missing = f", and {', '.join(folder.missing)} is missing" if folder.missing else ""
    return f"{path} has only {promised - lacking} of the {promised} messages that its metadata promises{missing}"
