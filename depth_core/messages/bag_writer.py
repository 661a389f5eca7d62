"""Writes a standard ROS 2 bag, as MCAP."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from ..errors import InputError
from ..files.output_folder import OutputFolder
from .bag_types import typestore
from .types import Message

MCAP_ENDING = b"\x89MCAP0\r\n"
NEVER = QosTime(0, 0)
LATCHED = Qos(
    history=QosHistory.KEEP_LAST,
    depth=1,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=NEVER,
    lifespan=NEVER,
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=NEVER,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    def __init__(self, path: Path, compress: bool = False) -> None:
        if path.exists():
            raise InputError(f"{path} exists already: remove it, or choose another folder")
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        if compress:
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._path = path
        self._connections: dict[str, Connection] = {}

    def __enter__(self) -> "BagWriter":
        self._path.mkdir(parents=True)
        usual_mode = self._path.stat().st_mode
        self._path.rmdir()
        self._writer.open()
        if self._path.stat().st_mode != usual_mode:  # rosbags lets only the owner write, whatever the umask.
            self._path.chmod(usual_mode)
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def write(self, topic: str, message: Message, time: int) -> None:
        self.write_serialised(topic, message.__msgtype__, typestore().serialize_cdr(message, message.__msgtype__), time)

    def write_serialised(self, topic: str, type_name: str, data: bytes | memoryview, time: int) -> None:
        if topic not in self._connections:
            offered = [LATCHED] if topic.endswith("tf_static") else []
            self._connections[topic] = self._writer.add_connection(
                topic, type_name, typestore=typestore(), offered_qos_profiles=offered
            )
        self._writer.write(self._connections[topic], time, data)

    def release(self) -> None:
        """Start writing to the disk, and give up the cache that holds what is there already, to be used again."""
        for path in self._path.iterdir():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def written_bag(folder: OutputFolder, name: str, compress: bool = False) -> Iterator[BagWriter]:
    """A bag among a command's results."""
    if (folder.path / name).is_dir():
        (folder.path / name).rmdir()  # rosbags insists on making it. This fails unless it is empty.
    writer = BagWriter(folder.path / name, compress)
    with folder.streaming(f"{name}/{name}.mcap", MCAP_ENDING, f"{name}/metadata.yaml"), writer:
        yield writer
