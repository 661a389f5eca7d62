"""Any bag, ROS 1 or 2, whole or damaged, as a stream of ROS 2 messages. It is only ever read."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection, QosDurability

from depth_core.errors import InputError
from depth_core.messages.bag_types import typestore
from depth_core.messages.types import Message

from .salvage import SUFFIXES, Record, salvaged

TF_TYPE = "tf2_msgs/msg/TFMessage"
RENAMED_TYPES = {"tf/msg/tfMessage": TF_TYPE}  # from ROS 1's older names


@dataclass(frozen=True)
class TopicInfo:
    type_name: str
    count: int
    latched: bool


class Recording:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        self.damage = ""  # where the bag breaks, once that is known
        self.topics: dict[str, TopicInfo] = {}
        self.start = self.end = 0  # nanoseconds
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
        if self._reader:
            self._read_index(self._reader)
        else:
            self._scan()
        if not self.topics:
            cause = f"; {self.damage}" if self.damage else ""
            raise InputError(f"{paths[0]} has no readable messages{cause}")

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.close()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Serialised as in ROS 2. It ends early, and sets `damage`, where the bag breaks."""
        if not self._ros1:
            yield from self._stored(topics)
            return
        convertible = {topic for topic in topics if self.topics[topic].type_name in typestore().types}
        for record in self._stored(convertible):
            type_name = self.topics[record.topic].type_name
            yield record._replace(type_name=type_name, data=typestore().ros1_to_cdr(record.data, type_name))

    def first(self, topic: str) -> Message | None:
        return next(map(message_of, self.records([topic])), None)

    def listing(self) -> str:
        return "".join(
            f"\n  {name}  {info.type_name}  ({info.count} messages)" for name, info in sorted(self.topics.items())
        )

    def _stored(self, topics: Collection[str] | None) -> Iterator[Record]:
        """As the bag holds them. None asks for every topic."""
        first_time = last_time = 0
        for path, records in self._sources(topics):
            try:
                for record in records:
                    first_time = first_time or record.time
                    last_time = record.time
                    if topics is None or record.topic in topics:
                        yield record
            except Exception as error:
                seconds = (last_time - first_time) / 1e9
                self.damage = f"{path} is damaged after {seconds:.2f} s (bag time {last_time / 1e9:.3f}): {error!r}"

    def _sources(self, topics: Collection[str] | None) -> list[tuple[Path, Iterator[Record]]]:
        if self._reader is None:
            return [(file, salvaged(file)) for file in self._files]
        connections = [each for each in self._reader.connections if topics is None or each.topic in topics]
        if not connections:  # The reader would take that to mean all of them.
            return []
        messages = self._reader.messages(connections)
        records = (Record(connection.topic, connection.msgtype, time, data) for connection, time, data in messages)
        return [(self.paths[0], records)]

    def _read_index(self, reader: AnyReader) -> None:
        self.start, self.end = reader.start_time, reader.end_time
        for name, info in reader.topics.items():
            if info.msgtype and info.msgcount:
                type_name = RENAMED_TYPES.get(info.msgtype, info.msgtype)
                self.topics[name] = TopicInfo(type_name, info.msgcount, any(map(_was_latched, info.connections)))

    def _scan(self) -> None:
        """For a bag with no index."""
        counts: Counter[tuple[str, str]] = Counter()
        for record in self._stored(None):
            counts[record.topic, RENAMED_TYPES.get(record.type_name, record.type_name)] += 1
            self.start = self.start or record.time
            self.end = record.time
        for (topic, type_name), count in counts.items():
            self.topics[topic] = TopicInfo(type_name, count, latched=topic.endswith("tf_static"))
        if not self.damage:
            seconds = (self.end - self.start) / 1e9
            self.damage = f"{self.paths[0]} was not closed properly, and ends after {seconds:.2f} s"


def message_of(record: Record) -> Message:
    try:
        return typestore().deserialize_cdr(record.data, record.type_name)
    except Exception as error:
        raise InputError(f"a message on {record.topic} is corrupt ({error!r})") from error


def in_natural_order(files: Iterable[Path]) -> list[Path]:
    """Part 10 comes after part 9."""
    files = list(files)
    if len(files) < 2:  # Most bags are one file, and need not wait for the import.
        return files
    from natsort import natsorted, ns

    return natsorted(files, key=lambda file: file.name, alg=ns.PATH)


def _files_of(path: Path) -> list[Path]:
    files = path.iterdir() if path.is_dir() else [path]
    return in_natural_order(file for file in files if file.suffix in SUFFIXES)


def _was_latched(connection: Connection) -> bool:
    offered = getattr(connection.ext, "offered_qos_profiles", ())
    return bool(getattr(connection.ext, "latching", False)) or any(
        qos.durability == QosDurability.TRANSIENT_LOCAL for qos in offered
    )
