"""ROS 1's bag format."""

import bz2
import io
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from typing import BinaryIO

import lz4.frame
from rosbags.interfaces import Connection
from rosbags.rosbag1 import Reader

from .interface import Channel, Index, StorageFile, StoredMessage

MESSAGE, CHUNK, CONNECTION = b"\x02", b"\x05", b"\x07"  # the "op" codes of its records


class Ros1File(StorageFile):
    magic = b"#ROSBAG V2.0\n"

    def index(self) -> Index:
        # Opening it reads an entry for every message, so it stays open.
        self._reader = reader = Reader(self.path)
        reader.open()
        self._closing.callback(reader.close)
        counts: Counter[Channel] = Counter()
        for connection in reader.connections:
            counts[_channel(connection)] += connection.msgcount
        return Index(counts, reader.start_time, reader.end_time - 1)

    def messages(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        connections = [connection for connection in self._reader.connections if connection.topic in topics]
        channels = {connection.id: _channel(connection) for connection in connections}
        for connection, time, data in self._reader.messages(connections):
            yield StoredMessage(channels[connection.id], time, data)

    def scan(self) -> Iterator[StoredMessage]:
        with self.path.open("rb") as file:
            file.seek(len(self.magic))
            yield from _scanned(file, {})


def _channel(connection: Connection) -> Channel:
    is_latched = bool(getattr(connection.ext, "latching", False))
    return Channel(connection.topic, connection.msgtype, is_latched, connection.msgdef.data)


def _scanned(file: BinaryIO, channels: dict[bytes, Channel]) -> Iterator[StoredMessage]:
    while (raw_header := _block(file)) is not None:
        header = _fields(raw_header)
        if header["op"] == CHUNK and header["compression"] == b"none":
            file.read(4)  # Its records follow in line, so even those of an unfinished chunk are read.
            continue
        data = _block(file) or b""
        if header["op"] == CHUNK:
            unpack = bz2.decompress if header["compression"] == b"bz2" else lz4.frame.decompress
            yield from _scanned(io.BytesIO(unpack(data)), channels)
        elif header["op"] == CONNECTION:
            offer = {name: value.decode() for name, value in _fields(data).items()}
            type_name, is_latched = offer["type"].replace("/", "/msg/"), offer.get("latching") == "1"
            channel = Channel(header["topic"].decode(), type_name, is_latched, offer["message_definition"])
            channels[header["conn"]] = channel
        elif header["op"] == MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            yield StoredMessage(channels[header["conn"]], seconds * 1_000_000_000 + nanoseconds, data)


def _block(file: BinaryIO) -> bytes | None:
    if not (prefix := file.read(4)):
        return None
    (length,) = struct.unpack("<I", prefix)
    if len(data := file.read(length)) < length:
        raise EOFError("the file ends inside a record")
    return data


def _fields(header: bytes) -> dict[str, bytes]:
    file = io.BytesIO(header)
    fields = {}
    while (field := _block(file)) is not None:
        name, _, value = field.partition(b"=")
        fields[name.decode()] = value
    return fields
