"""Writes the result bag on a thread of its own, while the next frame is estimated."""

import shutil
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

from depth_core.files.output_folder import OutputFolder
from depth_core.messages.bag_writer import written_bag
from depth_core.messages.types import Message

from .recording import Record

SPARE_BYTES = 32 << 20  # kept free, to close the bag and write the report
MOST_CARRIED = 1000  # TF messages, which fit well within that


class DiskFullError(Exception):
    pass


class Recorder:
    def __init__(self, folder: OutputFolder, compress: bool = True) -> None:
        self._folder = folder.path
        self._closing = ExitStack()
        self._bag = self._closing.enter_context(written_bag(folder, "bag", compress))
        self._thread = self._closing.enter_context(ThreadPoolExecutor(1))
        self._writing: Future[None] | None = None
        self._carried: list[Record] = []

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        with self._closing:
            self._finish()
            self._write_all(self._carried, {}, 0)

    def copy(self, record: Record) -> None:
        """It goes with the next frame, so that TF at a high rate never waits for the disk."""
        self._carried.append(record)
        if len(self._carried) == MOST_CARRIED:
            self.write({}, record.time)

    def write(self, messages: Mapping[str, Message], time: int) -> None:
        """All of a frame's messages, or none."""
        self.need_room(sum(map(_bulk_of, messages.values())))
        self._writing = self._thread.submit(self._write_all, self._carried, dict(messages), time)
        self._carried = []

    def need_room(self, size: int) -> None:
        # A bag is valid only with its index, so the run stops while there is still room for that.
        self._finish()
        if shutil.disk_usage(self._folder).free < size + SPARE_BYTES:
            raise DiskFullError

    def _finish(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def _write_all(self, carried: list[Record], messages: dict[str, Message], time: int) -> None:
        for record in carried:
            self._bag.write_serialised(record.topic, record.type_name, record.data, record.time)
        for topic in list(messages):  # Each is freed as soon as it is written.
            self._bag.write(topic, messages.pop(topic), time)
        self._bag.release()


def _bulk_of(message: Message) -> int:
    """The bytes of an image, a cloud or a DisparityImage. All else fits within SPARE_BYTES."""
    data = getattr(getattr(message, "image", message), "data", None)
    return getattr(data, "nbytes", 0)
