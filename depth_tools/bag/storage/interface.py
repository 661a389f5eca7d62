"""What every format's reader gives."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

import yaml

TRANSIENT_LOCAL = (1, "transient_local")  # as bags up to Iron write it, and as later ones do


class Channel(NamedTuple):
    """A topic, as one publisher offered it."""

    topic: str
    type_name: str
    latched: bool
    ros1_definition: str | None = None  # None if its messages are serialised as in ROS 2


class StoredMessage(NamedTuple):
    channel: Channel
    time: int  # nanoseconds, when it was recorded
    data: bytes


@dataclass
class Index:
    counts: Counter[Channel] = field(default_factory=Counter)
    start: int = 0  # nanoseconds, of the first and the last message
    end: int = 0

    def add(self, message: StoredMessage) -> None:
        self.start = min(self.start, message.time) if self.counts else message.time
        self.end = max(self.end, message.time)
        self.counts[message.channel] += 1


class StorageFile(ABC):
    """On a damaged file, each method raises whatever the format's library does."""

    magic: ClassVar[bytes]  # what such a file starts with
    may_lack_index: ClassVar[bool] = False  # although it is whole

    def __init__(self, path: Path, closing: ExitStack) -> None:
        self.path = path
        self._closing = closing  # for what stays open

    @abstractmethod
    def index(self) -> Index | None: ...

    @abstractmethod
    def messages(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """In the order of their times, by the index."""

    @abstractmethod
    def scan(self) -> Iterator[StoredMessage]:
        """Every message, from the file's start until it breaks. The index, which is at the end, is not needed."""


def offers_latching(profiles: object) -> bool:
    """From rosbag2's `offered_qos_profiles`, which is a list, or the YAML text of one."""
    with suppress(yaml.YAMLError, AttributeError):
        offered = yaml.safe_load(profiles) if isinstance(profiles, str) else profiles
        return isinstance(offered, list) and any(profile.get("durability") in TRANSIENT_LOCAL for profile in offered)
    return False
