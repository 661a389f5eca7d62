"""Carries live frames through a pipeline, on three threads, so that decoding, inference and publishing overlap."""

import time
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, Protocol

from .errors import InputError
from .frame import Frame
from .health import Health
from .messages import Message
from .pipeline import Pipeline
from .worker import NewestOnlyWorker


class Outlet(Protocol):
    def wanted(self) -> Collection[str]: ...
    def publish(self, topic: str, message: Message) -> None: ...
    def refuse(self, reason: str, error: Exception | None = None) -> None: ...


class Conveyor:
    def __init__(self, pipeline: Pipeline[Any, Any, Any], health: Health, outlet: Outlet) -> None:
        self._pipeline, self._health, self._outlet = pipeline, health, outlet
        self._decoder, self._estimator, self._publisher, self._early_publisher = map(
            NewestOnlyWorker, ("decoding", "inference", "publishing", "early publishing")
        )
        self._decoding_time = self._inference_time = 0.0

    def submit(self, *inputs: Message) -> None:
        """Queue a frame, whose first input gives the outputs their header."""
        if self._outlet.wanted():
            self._hand(self._decoder, self._decode, inputs, time.monotonic())
        else:
            self._health.skipped()

    def _hand(self, worker: NewestOnlyWorker, step: Callable[..., None], *arguments: Any) -> None:
        if worker.submit(partial(self._guarded, step, *arguments)):
            self._health.dropped()

    def _guarded(self, step: Callable[..., None], *arguments: Any) -> None:
        try:
            step(*arguments)
        except InputError as error:
            self._outlet.refuse(str(error))
        except Exception as error:  # One frame must not blind the robot to the next.
            self._outlet.refuse(
                f"a frame failed with {error!r}: please report this, with the log at debug level", error
            )

    def _decode(self, inputs: tuple[Message, ...], arrived: float) -> None:
        began = time.monotonic()
        decoded = self._pipeline.decode(*inputs)
        self._decoding_time = time.monotonic() - began
        self._hand(self._estimator, self._estimate, decoded, inputs[0], arrived)

    def _estimate(self, decoded: Any, image: Message, arrived: float) -> None:
        # A frame decoded any sooner would be outdated before its turn, and its decoding wasted.
        self._decoder.rest(0.9 * self._inference_time - 2 * self._decoding_time)
        began, wanted = time.monotonic(), self._outlet.wanted()
        try:
            with self._health.working():
                if early := self._pipeline.early_messages(decoded, image, wanted):
                    self._early_publisher.submit(partial(self._guarded, self._send, early))
                frame = self._pipeline.estimate(decoded)
        finally:
            self._decoder.rest(0)
        is_first, self._inference_time = not self._inference_time, time.monotonic() - began
        if is_first:  # Its buffers are all new, and it would take twice as long beside the next inference.
            self._publish(frame, image, arrived)
        else:
            self._hand(self._publisher, self._publish, frame, image, arrived)

    def _publish(self, frame: Frame, image: Message, arrived: float) -> None:
        self._send(self._pipeline.messages(frame, image, self._outlet.wanted()))
        self._health.published(arrived, frame.density)
        self._pipeline.review(frame, image, time.monotonic() - arrived)

    def _send(self, messages: Iterable[tuple[str, Message]]) -> None:
        for topic, message in messages:
            self._outlet.publish(topic, message)
