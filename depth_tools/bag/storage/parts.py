"""One file of a bag, in any format, compressed or not, whole or damaged."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from depth_core.errors import InputError

from .interface import Index, StorageFile, StoredMessage
from .mcap_file import McapFile
from .ros1_file import Ros1File
from .sqlite_file import SqliteFile, log_of

FORMATS = (McapFile, SqliteFile, Ros1File)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
LONGEST_MAGIC = 16


class Part:
    def __init__(self, path: Path, closing: ExitStack) -> None:
        self.path = path
        self.damage = ""  # where it breaks, once that is known
        self.index = Index()
        self._storage = _opened(path, closing)
        index = None
        if self._storage:
            with suppress(Exception):  # Each format's library fails in its own way on a damaged file.
                index = self._storage.index()
        self._is_indexed = index is not None
        if index is not None:
            self.index = index
        else:
            self._count()

    def messages(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        """It ends early, and sets `damage`, where the file breaks."""
        if self._storage and any(channel.topic in topics for channel in self.index.counts):
            stored = self._storage.messages(topics) if self._is_indexed else self._storage.scan()
            yield from self._until_damaged(_unpacked(each) for each in stored if each.channel.topic in topics)

    def _count(self) -> None:
        if not self._storage:
            self.damage = f"{self.path} is not an MCAP, SQLite or ROS 1 bag"
            return
        for message in self._until_damaged(self._storage.scan()):
            self.index.add(message)
        if not self.damage and not self._storage.may_lack_index:
            seconds = (self.index.end - self.index.start) / 1e9
            self.damage = f"{self.path} was not closed properly, and ends after {seconds:.2f} s"

    def _until_damaged(self, messages: Iterator[StoredMessage]) -> Iterator[StoredMessage]:
        time = self.index.start
        try:
            for message in messages:
                time = message.time
                yield message
        except Exception as error:
            seconds = (time - self.index.start) / 1e9
            where = f"after {seconds:.2f} s (bag time {time / 1e9:.3f})"
            self.damage = self.damage or f"{self.path} is damaged {where}: {error!r}"


def _opened(path: Path, closing: ExitStack) -> StorageFile | None:
    """By its content, whatever its name."""
    with path.open("rb") as file:
        start = file.read(LONGEST_MAGIC)
    if start.startswith(ZSTD_MAGIC):
        plain = Path(closing.enter_context(TemporaryDirectory())) / "plain"
        try:
            with zstandard.open(path) as packed, plain.open("wb") as file, suppress(zstandard.ZstdError):
                shutil.copyfileobj(packed, file)  # What comes before a break is kept.
        except OSError as error:
            raise InputError(f"cannot decompress {path} ({error}): set TMPDIR to a folder with more room") from error
        return _opened(plain, closing)
    if log := log_of(path):  # To read it, SQLite must write beside it.
        scratch = Path(closing.enter_context(TemporaryDirectory()))
        shutil.copyfile(log, scratch / log.name)
        path = shutil.copyfile(path, scratch / path.name)
    return next((kind(path, closing) for kind in FORMATS if start.startswith(kind.magic)), None)


def _unpacked(message: StoredMessage) -> StoredMessage:
    """Only the metadata says that messages are compressed one by one. No ROS 2 message starts like that otherwise."""
    if message.channel.ros1_definition is None and message.data[:4] == ZSTD_MAGIC:
        with suppress(zstandard.ZstdError):  # It is then one corrupt message.
            return message._replace(data=zstandard.ZstdDecompressor().decompressobj().decompress(message.data))
    return message
