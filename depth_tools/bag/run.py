"""Runs every frame of a bag through its processors, into a result bag and scorecards."""

import signal
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.messages.transforms import TF_TOPIC
from depth_core.messages.types import Message, stamp_of

from ..sensors import PANO
from .discovery import RecordedCamera
from .export import export_sample
from .frames import BagFrame, FrameReader
from .pictures import SCENE_TOPICS
from .processors import FrameProcessor, FrameResult
from .recorder import DiskFullError, Recorder
from .recording import Record
from .scorecard import Scorecard
from .truth import truth_map

RESULT_FILES = ("bag", "metrics.json", "report.html")
ACTIVITIES = ("reading", "estimating", "building", "judging", "writing")  # that a frame's time is divided into
SAME_MOMENT = 50_000_000  # nanoseconds
SHOWN_FRAMES = 30  # spread evenly over the bag


@dataclass(frozen=True)
class Variant:
    """One set of settings for a camera."""

    processor: FrameProcessor
    scorecard: Scorecard


class BagRun:
    """Each camera's first variant is recorded. Any others are only compared with it."""

    def __init__(
        self,
        frames: FrameReader,
        processors: Mapping[RecordedCamera, Mapping[str, FrameProcessor]],  # each camera's, by label
        folder: OutputFolder,
        topics: Collection[str] = (),  # those to record, if not all
        export: bool = False,
        camera_height: float | None = None,  # for exported panoramas
        compress: bool = True,
    ) -> None:
        self.frames = frames
        self.folder = folder
        self._topics = topics
        self._export = export
        self._compress = compress
        self._camera_height = camera_height
        self._variants = {
            camera: [
                Variant(processor, Scorecard(camera.sensor, label, frames.bag.start))
                for label, processor in labelled.items()
            ]
            for camera, labelled in processors.items()
        }
        self.stop_reason = ""  # why it ended before the bag did
        self.truth_problems: Counter[str] = Counter()
        self.frame_seconds: list[dict[str, float]] = []  # for each frame, by activity
        self._seconds = dict.fromkeys(ACTIVITIES, 0.0)

    @property
    def scorecards(self) -> dict[RecordedCamera, list[Scorecard]]:
        return {camera: [variant.scorecard for variant in variants] for camera, variants in self._variants.items()}

    def execute(self) -> None:
        total = sum(map(self.frames.expected, self._variants))
        with (
            self._interruptible(),
            Recorder(self.folder, self._compress) as recorder,
            tqdm(total=total, unit="frame", disable=None) as progress,
        ):
            try:
                for entry in self._entries():
                    if isinstance(entry, Record):
                        recorder.copy(entry)
                    else:
                        self._process(entry, recorder)
                        progress.update()
            except DiskFullError:
                self.stop_reason = "the disk is full"

    def _entries(self) -> Iterator[BagFrame | Record]:
        entries = _stereo_first(self.frames) if len(self._variants) > 1 else iter(self.frames)
        while not self.stop_reason:
            with self._timed("reading"):
                entry = next(entries, None)
            if entry is None:
                return
            yield entry

    def _process(self, frame: BagFrame, recorder: Recorder) -> None:
        sensor = frame.camera.sensor
        chosen = [topic.name for topic in sensor.topics if not self._topics or topic.name in self._topics]
        variants = self._variants[frame.camera]
        truth = None
        for variant in variants:
            recorded = chosen if variant is variants[0] else []
            illustrate = self._is_due_for_pictures(frame.camera, variant.scorecard)
            try:
                result = self._result(
                    variant, frame, recorded if variant.scorecard.frames else {*recorded, *SCENE_TOPICS}
                )
            except InputError as error:
                variant.scorecard.add_refusal(frame, str(error))
                continue
            with self._timed("writing"):
                recorder.write(_named(result.messages, recorded, sensor.name), frame.time)
            with self._timed("judging"):
                if truth is None:
                    truth = self._truth(frame, result, recorder)
                variant.scorecard.add(frame, result, truth, illustrate)
        self.frame_seconds.append(self._seconds)
        self._seconds = dict.fromkeys(ACTIVITIES, 0.0)

    def _is_due_for_pictures(self, camera: RecordedCamera, scorecard: Scorecard) -> bool:
        shown = len(scorecard.shown)
        return shown < SHOWN_FRAMES and scorecard.frames >= shown * self.frames.expected(camera) / SHOWN_FRAMES

    def _result(self, variant: Variant, frame: BagFrame, wanted: Collection[str]) -> FrameResult:
        with self._timed("building"):
            result = variant.processor.process(frame, wanted)
        self._seconds["estimating"] += result.latency
        self._seconds["building"] -= result.latency
        return result

    def _truth(self, frame: BagFrame, result: FrameResult, recorder: Recorder) -> np.ndarray | None:
        try:
            truth = truth_map(frame, result.camera, result.to_camera_axes)
        except InputError as error:
            self.truth_problems[str(error)] += 1
            return None
        if self._export and truth is not None:
            recorder.need_room(truth.nbytes + sum(view.nbytes for view in result.views))
            sample = f"export/{frame.camera.sensor.name}/{stamp_of(frame.images[0])}"
            export_sample(self.folder, sample, result, truth, self._camera_height)
        return truth

    @contextmanager
    def _timed(self, activity: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._seconds[activity] += time.perf_counter() - began

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """A signal ends the run between frames, never inside a write."""

        def stop(*_: object) -> None:
            self.stop_reason = "it was interrupted"

        earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)


def _stereo_first(entries: Iterable[BagFrame | Record]) -> Iterator[BagFrame | Record]:
    """A panorama waits for the pair that was recorded just after it, whose depth it then merges."""
    waiting: BagFrame | None = None
    for entry in entries:
        if waiting and (entry.time > waiting.time + SAME_MOMENT or _is_panorama(entry)):
            yield waiting
            waiting = None
        if isinstance(entry, BagFrame) and _is_panorama(entry):
            waiting = entry
        else:
            yield entry
    if waiting:
        yield waiting


def _is_panorama(entry: BagFrame | Record) -> bool:
    return isinstance(entry, BagFrame) and entry.camera.sensor is PANO


def _named(messages: Mapping[str, Message], recorded: Collection[str], namespace: str) -> dict[str, Message]:
    """By their topics in the result bag. They bring their frames with them."""
    named = {TF_TOPIC: messages[TF_TOPIC]} if TF_TOPIC in messages and recorded else {}
    return named | {f"/{namespace}/{topic}": messages[topic] for topic in recorded if topic in messages}
