"""What either sensor makes of one frame, in metres. It knows nothing of ROS."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch

from ..geometry.cameras import Camera
from ..geometry.planes import Planes
from ..obstacles.scan import Scan, scan_of
from ..obstacles.sight import Mounting, Sight
from .settings import NodeSettings


class NotConfiguredError(Exception):
    """An output needs a setting that is not given. The text names it."""


@dataclass(frozen=True)
class Frame(ABC):
    """Each product is computed when it is first asked for."""

    settings: NodeSettings  # as they were when its images arrived
    device: torch.device  # on which its cloud is made

    @property
    @abstractmethod
    def camera(self) -> Camera: ...

    @property
    @abstractmethod
    def to_body(self) -> np.ndarray:
        """Turns the axes of its cloud and planes to x forward and z up."""

    @property
    def turn(self) -> np.ndarray | None:
        """Takes the axes of the image's frame to its own, if rectifying has turned them."""
        return None

    @property
    @abstractmethod
    def views(self) -> tuple[np.ndarray, ...]:
        """Its pictures, as 8-bit RGB."""

    @property
    @abstractmethod
    def distance(self) -> np.ndarray:
        """Metres along the camera's rays, as in REP 117: NaN unknown, +Inf too far, -Inf too near."""

    @property
    @abstractmethod
    def confidence(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def valid(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def planes(self) -> Planes: ...

    @abstractmethod
    def cloud(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def mounting(self) -> Mounting:
        """Of `camera`."""

    @property
    @abstractmethod
    def level_axes(self) -> np.ndarray | None:
        """The scan's, within the image's frame, unless that can serve as it is."""

    @abstractmethod
    def sight(self) -> Sight:
        """May raise NotConfiguredError."""

    @cached_property
    def seen(self) -> Sight:
        return self.sight()

    @cached_property
    def scan(self) -> Scan:
        return scan_of(self.seen, self.settings)

    @abstractmethod
    def preview(self) -> np.ndarray: ...

    @property
    def density(self) -> float:
        return np.count_nonzero(self.valid) / self.valid.size


SensorFrame = TypeVar("SensorFrame", bound=Frame)
