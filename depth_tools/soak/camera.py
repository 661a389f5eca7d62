"""A camera that misbehaves, and knows what each of its frames should give."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.types import Message, stamp_of

from ..bench.workloads import BASELINE, Workload
from ..live.node_process import LiveNode
from ..sensors import SENSORS

START, PERIOD = 1_700_000_000_000_000_000, 50_000_000
LOOP = 97  # frames, after which the stamps start again
MARKS = 5  # different pictures, so that an output shows which frame it came from
CORRUPT_EVERY = 9
FAULTS: list[dict[str, Any]] = [
    {"data": np.zeros(99, np.uint8)},
    {"encoding": "h264"},
    {"height": 40},
    {"width": 99999},
]


class FaultyCamera:
    def __init__(self, node: LiveNode, sizes: Sequence[Workload]) -> None:
        self.node, self._sizes = node, sizes
        self.sent = self.answered = 0
        self.wrong: list[str] = []
        self.longest_silence = 0.0  # seconds of sending with no answer
        self._pictures = {size: [self._marked(size, mark) for mark in range(MARKS)] for size in sizes}
        self._waiting_since: float | None = None
        for topic in SENSORS[node.sensor].topics:
            node.listen(topic.name, partial(self._receive, topic.name))

    def send(self, size_number: int) -> None:
        size, frame = self._sizes[size_number % len(self._sizes)], self.sent % LOOP
        messages = size.messages(
            Builder(BagTypes(), START + frame * PERIOD, "camera"), self._pictures[size][frame % MARKS]
        )
        if frame % CORRUPT_EVERY == 1:
            topic = list(messages)[-1]
            messages[topic] = replace(messages[topic], **FAULTS[frame // CORRUPT_EVERY % len(FAULTS)])
        self.node.publish(self.node.connected(messages))
        self.sent += 1
        self._waiting_since = self._waiting_since or time.monotonic()
        self.longest_silence = max(self.longest_silence, time.monotonic() - self._waiting_since)

    def stop(self) -> None:
        self.node.disconnect()
        self._waiting_since = None

    def _receive(self, topic: str, data: bytes) -> None:
        message = self.node.opened(topic, data)
        for stamp in map(stamp_of, getattr(message, "markers", [message])):
            frame, remainder = divmod(stamp - START, PERIOD)
            if remainder or not 0 <= frame < LOOP or frame % CORRUPT_EVERY == 1:
                self.wrong.append(f"{topic} has the stamp {stamp}, which no good frame had")
        if topic == SENSORS[self.node.sensor].distance_topic:
            self.answered, self._waiting_since = self.answered + 1, None
            if self._mark_in(message) != frame % MARKS:
                self.wrong.append(f"{topic} has the stamp of frame {frame}, but another frame's distances")

    @staticmethod
    def _marked(size: Workload, mark: int) -> tuple[np.ndarray, ...]:
        """A pair's mark is its wall's disparity, and a panorama's the black rows at its top."""
        pictures = size.pictures(shift=10 * (mark + 1))
        if size.search is None:
            pictures[0][: size.height * (mark + 1) // 32] = 0
        return pictures

    def _mark_in(self, image: Message) -> int:
        distance = image_to_cvimage(image)
        if self.node.sensor == "pano":
            return round(np.isnan(distance).all(1).argmin() * 32 / len(distance)) - 1
        return round(np.nan_to_num(image.width * BASELINE / np.nanmedian(distance[::4, ::4]) / 10)) - 1
