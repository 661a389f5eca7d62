"""Joins a frame's images to what the sensor's other topics have said, by the same rules live and in a bag."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from ..messages.decoding import Passthrough
from ..messages.transforms import Transforms
from ..messages.types import Message
from .pipeline import Arrays, SensorSettings
from .status import Status


@dataclass(frozen=True)
class Capture(Generic[SensorSettings, Arrays]):
    """All that one frame needs. Nothing in it changes, so it can pass from thread to thread."""

    image: Message  # the one that gives the outputs their stamp and frame
    settings: SensorSettings
    decode: Callable[[Passthrough], Arrays]  # put off, since a node drops most frames of a fast camera
    odometry: np.ndarray | None = None  # 4×4, from the image's frame to one that stands still


class Inputs(ABC, Generic[SensorSettings, Arrays]):
    """One thread makes every call: in a node, the executor's."""

    def __init__(self, full_name: Callable[[str], str] = str) -> None:
        """`full_name` gives a relative topic's name as the user knows it."""
        self._full_name = full_name
        self.transforms = Transforms()  # Its owner fills it.

    @abstractmethod
    def add(self, topic: str, message: Message, settings: SensorSettings) -> None:
        """Take a message from a topic, by its relative name, that is not one of the images."""

    @abstractmethod
    def capture(self, images: Sequence[Message], settings: SensorSettings) -> Capture[SensorSettings, Arrays]:
        """An InputError refuses the frame."""

    def take(self, images: Sequence[Message], settings: SensorSettings) -> Capture[SensorSettings, Arrays]:
        """The capture, with where the robot was."""
        odometry = self.transforms.odometry(images[0], self.transforms.mounting(images[0], settings.base_frame))
        return replace(self.capture(images, settings), odometry=odometry)

    def status(self) -> Status:
        """As of the last capture."""
        return Status()
