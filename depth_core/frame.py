"""What either sensor makes of one frame. Each product is computed when first asked for."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch

from .clouds import WHOLE
from .devices import CPU
from .planes import Planes
from .settings import CloudSettings


class Frame(ABC):
    result: Any  # the estimator's

    @property
    def density(self) -> float:
        return np.count_nonzero(self.result.valid) / self.result.valid.size

    @property
    @abstractmethod
    def planes(self) -> Planes: ...

    @abstractmethod
    def fault(self) -> str:
        """What the pictures show to be wrong with the camera, or nothing."""

    @abstractmethod
    def cloud(self, kept: CloudSettings = WHOLE, device: torch.device = CPU) -> np.ndarray: ...

    @abstractmethod
    def preview(self) -> np.ndarray: ...
