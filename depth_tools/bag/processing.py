"""Runs every frame of a bag through its answerers, into a result bag and verdicts."""

import shutil
import signal
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from depth_core.bag_types import typestore
from depth_core.bag_writer import BagWriter
from depth_core.errors import InputError
from depth_core.messages import stamp_of

from .answers import PIPELINES, Answer, Answerer
from .export import export_sample
from .frames import BagFrame, FrameReader
from .pictures import SCENE_TOPICS
from .salvage import Record
from .truth import truth_map
from .verdict import Verdict

SHOWN_FRAMES = 3
SPARE_BYTES = 32 << 20  # kept free, to close the bag and write the report


class DiskFullError(Exception):
    pass


@dataclass
class Run:
    """For each sensor, the first answerer's outputs are recorded. Any others are only compared with it."""

    frames: FrameReader
    answerers: Mapping[str, Mapping[str, Answerer]]  # by sensor and label
    folder: Path
    topics: Collection[str] | None = None  # those to record; None for all
    export: bool = False
    camera_height: float | None = None
    verdicts: dict[str, list[Verdict]] = field(init=False)
    stopped: str = field(init=False, default="")  # why it ended before the bag did
    seconds: dict[str, float] = field(
        init=False, default_factory=lambda: dict.fromkeys(("reading", "estimating", "writing"), 0.0)
    )
    truth_problems: Counter[str] = field(init=False, default_factory=Counter)

    def execute(self) -> None:
        start = self.frames.bag.start
        self.verdicts = {
            sensor: [Verdict(sensor, label, start) for label in labelled] for sensor, labelled in self.answerers.items()
        }
        total, entries = sum(map(self.frames.expected, self.answerers)), iter(self.frames)
        with (
            self._interruptible(),
            BagWriter(self.folder / "bag") as bag,
            tqdm(total=total, unit="frame", disable=None) as progress,
        ):
            try:
                while not self.stopped:
                    with self._timed("reading"):
                        entry = next(entries, None)
                    if entry is None:
                        break
                    records = [entry] if isinstance(entry, Record) else self._process(entry)
                    with self._timed("writing"):
                        self._write(bag, records)
                    progress.update(isinstance(entry, BagFrame))
            except DiskFullError:
                self.stopped = "the disk is full"

    def _process(self, frame: BagFrame) -> list[Record]:
        records, truth = [], None
        recorded = [topic for topic in PIPELINES[frame.sensor].topics if self.topics is None or topic in self.topics]
        for index, (verdict, answer_to) in enumerate(
            zip(self.verdicts[frame.sensor], self.answerers[frame.sensor].values(), strict=True)
        ):
            illustrate = (
                len(verdict.shown) < SHOWN_FRAMES
                and verdict.frames >= len(verdict.shown) * self.frames.expected(frame.sensor) / SHOWN_FRAMES
            )
            try:
                answer = answer_to(frame, {*(recorded if index == 0 else ()), *(SCENE_TOPICS if illustrate else ())})
            except InputError as error:
                verdict.refused(frame, str(error))
                continue
            if index == 0:
                self.seconds["estimating"] += answer.latency
                with self._timed("writing"):
                    for topic in recorded:
                        message = answer.messages[topic]
                        data = typestore().serialize_cdr(message, message.__msgtype__)
                        records.append(Record(f"/{frame.sensor}/{topic}", message.__msgtype__, frame.time, data))
            truth = self._truth(frame, answer) if truth is None else truth
            verdict.add(frame, answer, truth, illustrate)
        return records

    def _truth(self, frame: BagFrame, answer: Answer) -> np.ndarray | None:
        try:
            truth = truth_map(
                frame, answer.camera, np.eye(3) if answer.rig else answer.to_level, self.frames.transforms
            )
        except InputError as error:
            self.truth_problems[str(error)] += 1
            return None
        if self.export and truth is not None:
            self._need_room(truth.nbytes + sum(view.nbytes for view in answer.views))
            export_sample(
                self.folder / "export" / frame.sensor / str(stamp_of(frame.images[0])),
                answer,
                truth,
                self.camera_height,
            )
        return truth

    def _write(self, bag: BagWriter, records: list[Record]) -> None:
        self._need_room(sum(len(record.data) for record in records))
        for record in records:
            bag.write_serialised(record.topic, record.type_name, record.data, record.time)

    def _need_room(self, size: int) -> None:
        # A bag is valid only with its index, so the run stops while there is still room for that.
        if shutil.disk_usage(self.folder).free < size + SPARE_BYTES:
            raise DiskFullError

    @contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[activity] += time.perf_counter() - began

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """A signal ends the run between frames, never inside a write."""
        earlier = {
            number: signal.signal(number, lambda *_: setattr(self, "stopped", "it was interrupted"))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
