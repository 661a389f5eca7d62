"""What the two estimators have in common."""

from collections import deque
from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from torch import nn

from .backends import Runner, Variant, engine_for
from .devices import unused_gpu_warning
from .settings import ModelSettings

KEPT_PROGRAMS = 2  # for a coarse result and its refinement
EstimatorSettings = TypeVar("EstimatorSettings", bound=ModelSettings)
SomeEstimator = TypeVar("SomeEstimator", bound="Estimator[Any]")


class Estimator(Generic[EstimatorSettings]):
    settings_type: type[EstimatorSettings]
    shipped_weights: ClassVar[Path]
    architectures: ClassVar[Mapping[str, Callable[..., nn.Module]]]

    def __init__(self, **settings: Any) -> None:
        self.settings = self.settings_type.checked(**settings)
        self.engine = engine_for(self.settings, self.shipped_weights, self.architectures)
        self.device_warning = unused_gpu_warning() if self.settings.device == "auto" else ""
        self._runners: deque[Runner] = deque(maxlen=KEPT_PROGRAMS)

    def run(self, variant: Variant, *images: np.ndarray) -> tuple[np.ndarray, ...]:
        """A program's own outputs."""
        runner = self.engine.runner(variant, tuple(image.shape for image in images))
        if not self._runners or self._runners[-1] is not runner:
            self._runners.append(runner)
        return runner(*images)

    def using(self: SomeEstimator, settings: ModelSettings) -> SomeEstimator:
        """The same weights and device, with other values for the settings that may change from frame to frame."""
        changed = copy(self)
        changed.settings = settings
        return changed

    def changed(self: SomeEstimator, **values: Any) -> SomeEstimator:
        """As `using`, for values that are known to be valid."""
        return self.using(self.settings.model_copy(update=values))
