"""Opens bags."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag2 import ReaderError

from depth_core.bag_types import typestore
from depth_core.errors import InputError
from depth_core.messages import Message


@contextmanager
def open_bag(path: Path) -> Iterator[AnyReader]:
    try:
        with AnyReader([path], default_typestore=typestore()) as reader:
            yield reader
    except (AnyReaderError, ReaderError, FileNotFoundError) as error:
        raise InputError(f"cannot read the bag {path}: {error}") from error


def read_topics(path: Path) -> dict[str, list[Message]]:
    """A small bag's messages, all at once."""
    topics = defaultdict(list)
    with open_bag(path) as reader:
        for connection, _, data in reader.messages():
            topics[connection.topic].append(reader.deserialize(data, connection.msgtype))
    return topics
