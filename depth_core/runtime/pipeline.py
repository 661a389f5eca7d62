"""The one path from a frame's arrays to its metres, for the node, the bag processor and the file commands."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from ..errors import InputError
from ..inference.backends.interface import Backend
from .frame import SensorFrame
from .settings import NodeSettings
from .status import Status

SensorSettings = TypeVar("SensorSettings", bound=NodeSettings)
Arrays = TypeVar("Arrays")  # a frame's pictures, with what is known of the camera that took them


class Pipeline(ABC, Generic[SensorSettings, Arrays, SensorFrame]):
    """It holds what earlier frames have taught. One thread makes every call: in a node, the inference thread."""

    backend: Backend

    @abstractmethod
    def __init__(self, settings: SensorSettings) -> None:
        """Of `settings`, only those that are fixed at start count here. Each frame brings its own."""

    @abstractmethod
    def process(
        self, arrays: Arrays, settings: SensorSettings, on_coarse: Callable[[SensorFrame], None] | None = None
    ) -> SensorFrame:
        """An InputError refuses the frame. A sensor that can give a rough answer first gives it to `on_coarse`."""

    def review(self, frame: SensorFrame, latency: float = 0) -> None:
        """Learn from a frame whose outputs are out, `latency` seconds after it arrived."""

    @abstractmethod
    def status(self) -> Status: ...


def refuse_for(fault: str) -> None:
    """For what the pictures show to be wrong with the camera, if anything."""
    if fault:
        raise InputError(f"{fault}. If that is mistaken, turn check_pictures off")
