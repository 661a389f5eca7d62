"""Runs every frame of a bag through its answerers, into a result bag and verdicts."""

import signal
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.messages.types import stamp_of

from ..sensors import SENSORS
from .estimation import Answer, Answerer
from .export import export_sample
from .frames import BagFrame, FrameReader
from .pictures import SCENE_TOPICS
from .recorder import DiskFullError, Recorder
from .salvage import Record
from .scorecard import Verdict
from .truth import truth_map

ACTIVITIES = ("reading", "estimating", "building", "judging", "writing")
SHOWN_FRAMES = 3


@dataclass
class Run:
    """For each sensor, the first answerer's outputs are recorded. Any others are only compared with it."""

    frames: FrameReader
    answerers: Mapping[str, Mapping[str, Answerer]]  # by sensor and label
    folder: OutputFolder
    topics: Collection[str] | None = None  # those to record; None for all
    export: bool = False
    camera_height: float | None = None
    verdicts: dict[str, list[Verdict]] = field(init=False)
    stopped: str = field(init=False, default="")  # why it ended before the bag did
    frame_seconds: list[dict[str, float]] = field(init=False, default_factory=list)  # for each frame, by activity
    _seconds: dict[str, float] = field(init=False, default_factory=lambda: dict.fromkeys(ACTIVITIES, 0.0))
    truth_problems: Counter[str] = field(init=False, default_factory=Counter)

    def execute(self) -> None:
        start = self.frames.bag.start
        self.verdicts = {
            sensor: [Verdict(sensor, label, start) for label in labelled] for sensor, labelled in self.answerers.items()
        }
        total, entries = sum(map(self.frames.expected, self.answerers)), iter(self.frames)
        with (
            self._interruptible(),
            Recorder(self.folder) as recorder,
            tqdm(total=total, unit="frame", disable=None) as progress,
        ):
            try:
                while not self.stopped:
                    with self._timed("reading"):
                        entry = next(entries, None)
                    if entry is None:
                        break
                    if isinstance(entry, Record):
                        recorder.copy(entry)
                    else:
                        self._process(entry, recorder)
                        self.frame_seconds.append(self._seconds)
                        self._seconds = dict.fromkeys(ACTIVITIES, 0.0)
                        progress.update()
            except DiskFullError:
                self.stopped = "the disk is full"

    def _process(self, frame: BagFrame, recorder: Recorder) -> None:
        truth = None
        recorded = [
            topic.name for topic in SENSORS[frame.sensor].topics if not self.topics or topic.name in self.topics
        ]
        for verdict, answer_to in zip(self.verdicts[frame.sensor], self.answerers[frame.sensor].values(), strict=True):
            due = len(verdict.shown) * self.frames.expected(frame.sensor) / SHOWN_FRAMES
            illustrate = len(verdict.shown) < SHOWN_FRAMES and verdict.frames >= due
            try:
                with self._timed("building"):
                    answer = answer_to(frame, {*recorded, *(SCENE_TOPICS if illustrate else ())})
            except InputError as error:
                verdict.refused(frame, str(error))
            else:
                self._seconds["estimating"] += answer.latency
                self._seconds["building"] -= answer.latency
                with self._timed("writing"):
                    made = [topic for topic in recorded if topic in answer.messages]
                    recorder.write({f"/{frame.sensor}/{topic}": answer.messages[topic] for topic in made}, frame.time)
                with self._timed("judging"):
                    truth = self._truth(frame, answer, recorder) if truth is None else truth
                    verdict.add(frame, answer, truth, illustrate)
            recorded = []

    def _truth(self, frame: BagFrame, answer: Answer, recorder: Recorder) -> np.ndarray | None:
        try:
            truth = truth_map(
                frame, answer.camera, np.eye(3) if answer.rig else answer.to_level, self.frames.transforms
            )
        except InputError as error:
            self.truth_problems[str(error)] += 1
            return None
        if self.export and truth is not None:
            recorder.need_room(truth.nbytes + sum(view.nbytes for view in answer.views))
            export_sample(
                self.folder,
                f"export/{frame.sensor}/{stamp_of(frame.images[0])}",
                answer,
                truth,
                self.camera_height,
            )
        return truth

    @contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._seconds[activity] += time.perf_counter() - began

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
