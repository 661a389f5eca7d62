"""Carries live frames from thread to thread, so that decoding, inference and publishing overlap."""

import threading
import time
from collections.abc import Collection
from functools import partial
from typing import Generic, Protocol

from ..errors import InputError
from ..messages.decoding import Passthrough
from ..messages.types import Message
from .frame import SensorFrame
from .health import Health
from .inputs import Capture
from .outputs import Outputs
from .pipeline import Arrays, Pipeline, SensorSettings
from .worker import Job, NewestOnlyWorker

# Decoding resumes just before inference ends: any sooner, and a newer frame would replace the decoded one.
# Both margins keep inference from waiting. It may be quicker than last time, and decoding is slower beside it.
EARLIEST_FINISH = 0.9  # of the last inference's time
DECODING_SLOWDOWN = 2


class Outlet(Protocol):
    """Where the results go. Every thread calls it."""

    def wanted(self) -> Collection[str]: ...
    def publish(self, topic: str, message: Message) -> None: ...
    def refuse(self, reason: str, error: Exception | None = None) -> None: ...


class FrameThreads(Generic[SensorSettings, Arrays, SensorFrame]):
    """The inference thread owns `pipeline`, and each of the two publishing threads owns its `Outputs`."""

    def __init__(
        self,
        passthrough: Passthrough,
        pipeline: Pipeline[SensorSettings, Arrays, SensorFrame],
        outputs: Outputs[SensorFrame],
        coarse_outputs: Outputs[SensorFrame],
        health: Health,
        outlet: Outlet,
    ) -> None:
        self._passthrough = passthrough
        self._pipeline = pipeline
        self._outputs = outputs
        self._coarse_outputs = coarse_outputs
        self._health = health
        self._outlet = outlet
        self._decoding = NewestOnlyWorker("decoding")
        self._inference = NewestOnlyWorker("inference")
        self._publishing = NewestOnlyWorker("publishing")
        self._coarse_publishing = NewestOnlyWorker("coarse publishing")
        self._inference_seconds = 0.0  # the last frame's; the inference thread owns it
        self._first_published = threading.Event()
        health.report("pipeline", pipeline.status())

    def submit(self, capture: Capture[SensorSettings, Arrays]) -> None:
        if self._outlet.wanted():
            self._hand(self._decoding, partial(self._decode, capture, time.monotonic()))
        else:
            self._health.skipped()

    def _decode(self, capture: Capture[SensorSettings, Arrays], arrived: float) -> None:
        began = time.monotonic()
        arrays = capture.decode(self._passthrough)
        self._hand(self._inference, partial(self._infer, capture, arrays, arrived, time.monotonic() - began))

    def _infer(
        self, capture: Capture[SensorSettings, Arrays], arrays: Arrays, arrived: float, decoding_seconds: float
    ) -> None:
        wanted = self._outlet.wanted()
        wants_coarse = any(topic.name in wanted for topic in self._coarse_outputs.topics)
        on_coarse = partial(self._hand_coarse, capture) if wants_coarse else None
        self._decoding.rest(EARLIEST_FINISH * self._inference_seconds - DECODING_SLOWDOWN * decoding_seconds)
        began = time.monotonic()
        try:
            with self._health.working():
                frame = self._pipeline.process(arrays, capture.settings, on_coarse)
        finally:
            self._decoding.rest(0)
        self._inference_seconds = time.monotonic() - began
        self._hand(self._publishing, partial(self._publish, capture, frame, arrived))
        # The first frame's buffers are all new, and it would take twice as long to publish beside an inference.
        self._first_published.wait()

    def _publish(self, capture: Capture[SensorSettings, Arrays], frame: SensorFrame, arrived: float) -> None:
        try:
            self._send("outputs", self._outputs, capture, frame)
            latency = time.monotonic() - arrived
            self._health.published(latency, frame.density)
            self._inference.post(partial(self._guarded, partial(self._review, frame, latency)))
        finally:
            self._first_published.set()

    def _review(self, frame: SensorFrame, latency: float) -> None:
        self._pipeline.review(frame, latency)
        self._health.report("pipeline", self._pipeline.status())

    def _hand_coarse(self, capture: Capture[SensorSettings, Arrays], frame: SensorFrame) -> None:
        send = partial(self._send, "coarse outputs", self._coarse_outputs, capture, frame)
        self._coarse_publishing.submit(partial(self._guarded, send))

    def _send(
        self, part: str, outputs: Outputs[SensorFrame], capture: Capture[SensorSettings, Arrays], frame: SensorFrame
    ) -> None:
        for topic, message in outputs.messages(frame, capture.image, self._outlet.wanted(), capture.odometry):
            self._outlet.publish(topic, message)
        self._health.report(part, outputs.status())

    def _hand(self, worker: NewestOnlyWorker, job: Job) -> None:
        if worker.submit(partial(self._guarded, job)):
            self._health.dropped()

    def _guarded(self, job: Job) -> None:
        try:
            job()
        except InputError as error:
            self._outlet.refuse(str(error))
        except Exception as error:  # One frame must not blind the robot to the next.
            advice = "please report this, with the log at debug level"
            self._outlet.refuse(f"a frame failed with {error!r}: {advice}", error)
