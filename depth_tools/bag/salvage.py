"""Reads a damaged bag from its start until it breaks. Its index, which the usual readers need, is at the end."""

import bz2
import io
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.reader import NonSeekingReader

SUFFIXES = (".mcap", ".db3", ".bag", ".zstd")
ROS1_MAGIC = b"#ROSBAG V2.0\n"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MESSAGE, CHUNK, CONNECTION = b"\x02", b"\x05", b"\x07"  # the "op" codes of a ROS 1 bag's records


class Record(NamedTuple):
    topic: str
    type_name: str
    time: int  # nanoseconds, when it was recorded
    data: bytes | memoryview


def salvaged(path: Path) -> Iterator[Record]:
    """Raises whatever the format's reader raises at the break."""
    if path.suffix == ".zstd":
        with NamedTemporaryFile(suffix=Path(path.stem).suffix) as plain, zstandard.open(path) as packed:
            shutil.copyfileobj(packed, plain)
            plain.flush()
            yield from salvaged(Path(plain.name))
    elif path.suffix == ".bag":
        with path.open("rb") as file:
            if file.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
                raise ValueError("not a ROS 1 bag")
            yield from _ros1(file, {})
    else:
        for record in _mcap(path) if path.suffix == ".mcap" else _sqlite(path):
            yield record._replace(data=zstandard.decompress(record.data)) if record.data[:4] == ZSTD_MAGIC else record


def _mcap(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            yield Record(channel.topic, schema.name if schema else "", message.log_time, message.data)


def _sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        # Only then does SQLite open a file shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        topics = {key: names for key, *names in database.execute("SELECT id, name, type FROM topics")}
        # One row at a time: a cursor would read ahead, and lose the last good row.
        query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        last_id = -1
        while row := database.execute(query, [last_id]).fetchone():
            last_id, topic_id, time, data = row
            topic, type_name = topics[topic_id]
            yield Record(topic, type_name, time, data)


def _ros1(file: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while (raw_header := _block(file)) is not None:
        header = _fields(raw_header)
        if header["op"] == CHUNK and header["compression"] == b"none":
            file.read(4)  # Its records follow in line, so even those of an unfinished chunk are read.
            continue
        data = _block(file) or b""
        if header["op"] == CHUNK:
            unpack = bz2.decompress if header["compression"] == b"bz2" else lz4.frame.decompress
            yield from _ros1(io.BytesIO(unpack(data)), connections)
        elif header["op"] == CONNECTION:
            connections[header["conn"]] = header["topic"].decode(), _fields(data)["type"].decode().replace("/", "/msg/")
        elif header["op"] == MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            topic, type_name = connections[header["conn"]]
            yield Record(topic, type_name, seconds * 1_000_000_000 + nanoseconds, data)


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
