"""Any bag, ROS 1 or 2, whole or damaged, as a stream of ROS 2 messages. It is only ever read."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection, QosDurability

from depth_core.errors import InputError
from depth_core.messages.bag_types import typestore
from depth_core.messages.types import Message

from .salvage import SUFFIXES, Record, salvaged

RENAMED_TYPES = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}
TF_TYPE = "tf2_msgs/msg/TFMessage"


@dataclass(frozen=True)
class TopicInfo:
    type_name: str
    count: int
    latched: bool


class Recording:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.damage = list(paths), ""
        if missing := [path for path in paths if not path.exists()]:
            raise InputError(f"the bag {missing[0]} does not exist")
        self._files = [file for path in paths for file in _files_of(path)]
        if not self._files:
            raise InputError(f"{paths[0]} is not a bag: give a ROS 2 bag's folder, or a .mcap, .db3 or .bag file")
        self._ros1 = self._files[0].suffix == ".bag"
        self._reader: AnyReader | None = None
        with suppress(Exception):  # Each format's library fails in its own way on a damaged file.
            whole = not self._ros1 and all((path / "metadata.yaml").is_file() for path in paths)
            reader = AnyReader(self.paths if whole else self._files, default_typestore=typestore())
            reader.open()
            self._reader = reader
        self.topics, self.start, self.end = self._indexed(self._reader) if self._reader else self._scanned()
        if not self.topics:
            raise InputError(f"{paths[0]} has no readable messages{'; ' * bool(self.damage)}{self.damage}")

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.close()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Serialised as in ROS 2. It ends early, and sets `damage`, where the bag breaks."""
        for record in self._stored(
            {topic for topic in topics if not self._ros1 or self.topics[topic].type_name in typestore().types}
        ):
            type_name = self.topics[record.topic].type_name
            yield (
                record._replace(type_name=type_name, data=typestore().ros1_to_cdr(record.data, type_name))
                if self._ros1
                else record
            )

    def first(self, topic: str) -> Message | None:
        return next(map(message_of, self.records([topic])), None)

    def listing(self) -> str:
        return "".join(
            f"\n  {name}  {info.type_name}  ({info.count} messages)" for name, info in sorted(self.topics.items())
        )

    def _stored(self, topics: Collection[str] | None) -> Iterator[Record]:
        reader, last, opened = self._reader, 0, 0
        connections = [c for c in reader.connections if topics is None or c.topic in topics] if reader else []
        if reader and connections:
            sources = [
                (
                    self.paths[0],
                    (Record(c.topic, c.msgtype, time, data) for c, time, data in reader.messages(connections)),
                )
            ]
        else:
            sources = [] if reader else [(file, salvaged(file)) for file in self._files]  # type: ignore[misc]
        for path, records in sources:
            try:
                for record in records:
                    opened, last = opened or record.time, record.time
                    if topics is None or record.topic in topics:
                        yield record
            except Exception as error:
                self.damage = (
                    f"{path} is damaged after {(last - opened) / 1e9:.2f} s (bag time {last / 1e9:.3f}): {error!r}"
                )

    def _indexed(self, reader: AnyReader) -> tuple[dict[str, TopicInfo], int, int]:
        topics = {
            name: TopicInfo(
                RENAMED_TYPES.get(info.msgtype, info.msgtype), info.msgcount, any(map(_was_latched, info.connections))
            )
            for name, info in reader.topics.items()
            if info.msgtype and info.msgcount
        }
        return topics, reader.start_time, reader.end_time

    def _scanned(self) -> tuple[dict[str, TopicInfo], int, int]:
        counts: Counter[tuple[str, str]] = Counter()
        start = end = 0
        for record in self._stored(None):
            counts[record.topic, RENAMED_TYPES.get(record.type_name, record.type_name)] += 1
            start, end = start or record.time, record.time
        self.damage = (
            self.damage or f"{self.paths[0]} was not closed properly, and ends after {(end - start) / 1e9:.2f} s"
        )
        return (
            {
                topic: TopicInfo(type_name, count, topic.endswith("tf_static"))
                for (topic, type_name), count in counts.items()
            },
            start,
            end,
        )


def message_of(record: Record) -> Message:
    try:
        return typestore().deserialize_cdr(record.data, record.type_name)
    except Exception as error:
        raise InputError(f"a message on {record.topic} is corrupt ({error!r})") from error


def _files_of(path: Path) -> list[Path]:
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.suffix in SUFFIXES]
    return sorted(files, key=natural_order)


def natural_order(path: Path) -> str:
    """Puts part 10 after part 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), path.name)


def _was_latched(connection: Connection) -> bool:
    offered = getattr(connection.ext, "offered_qos_profiles", ())
    return bool(getattr(connection.ext, "latching", False)) or any(
        qos.durability == QosDurability.TRANSIENT_LOCAL for qos in offered
    )
