"""What the two estimators have in common."""

from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import numpy as np

from ..devices import choose_device, unused_gpu_warning
from .backends.interface import Program, choose_backend
from .checkpoints import SomeNetwork
from .model import Model, load_model
from .program_cache import PROGRAMS
from .programs import Runner, Shapes, Variant
from .settings import ModelSettings
from .source_digest import source_digest

EstimatorSettings = TypeVar("EstimatorSettings", bound=ModelSettings)


class Estimator(Generic[EstimatorSettings, SomeNetwork]):
    """It remembers nothing from one picture to the next, and so several threads may call it."""

    settings_type: type[EstimatorSettings]
    networks: tuple[type[SomeNetwork], ...]  # those that its checkpoint may hold
    variant_type: ClassVar[type]
    shipped_weights: ClassVar[Path]
    kept_programs = 2  # for a coarse result and its refinement

    def __init__(self, **settings: object) -> None:
        self.settings = given = self.settings_type.checked(**settings)
        self.device = choose_device(given.device)
        self.device_warning = unused_gpu_warning() if given.device == "auto" else ""
        self.backend = choose_backend(given.backend, self.device, given.threads)
        path = Path(given.checkpoint).expanduser() if given.checkpoint else self.shipped_weights
        self._model: Model[SomeNetwork] = load_model(path, self.networks, self.backend)
        self.network = self._model.network
        # It is read now, since an upgrade may change the files under a running node.
        self._code = source_digest(self.network.__module__, self.variant_type.__module__)

    def compiled(self, variant: Variant[SomeNetwork], shapes: Shapes) -> Runner:
        network = self.network  # The cache keeps the program, which must not keep the estimator alive.
        program = Program(
            weights=self._model.digest,
            code=self._code,
            variant=repr(variant),
            example_shapes=variant.example_shapes(),
            build=lambda: variant.program(network).eval(),
        )
        return PROGRAMS.get(program, self.backend, shapes, users=(self, self._model))

    def run(self, variant: Variant[SomeNetwork], *images: np.ndarray) -> tuple[np.ndarray, ...]:
        """A program's own outputs."""
        return self.compiled(variant, tuple(image.shape for image in images))(*images)
