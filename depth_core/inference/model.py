"""A checkpoint, loaded onto a device."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Generic

from ..devices import channels_last
from .backends.interface import Backend
from .checkpoints import SomeNetwork, load_network

KEPT_MODELS = 4


class Model(Generic[SomeNetwork]):
    kept_programs = 1  # so that an estimator that is built anew for each picture does not compile anew

    def __init__(self, path: Path, networks: tuple[type[SomeNetwork], ...], backend: Backend) -> None:
        self.network = load_network(path, networks)
        self.backend = backend
        self.digest = hashlib.sha256(path.read_bytes()).hexdigest()
        if backend.device.type == "cuda":
            channels_last(self.network.to(backend.device))


def load_model(path: Path, networks: tuple[type[SomeNetwork], ...], backend: Backend) -> Model[SomeNetwork]:
    """Estimators with the same weights share them, so that building another is cheap."""
    modified = path.stat().st_mtime_ns if path.is_file() else 0
    return _shared_model(path.absolute(), modified, networks, backend)  # type: ignore[arg-type]  # Classes are hashable.


@lru_cache(maxsize=KEPT_MODELS)
def _shared_model(
    path: Path, modified: int, networks: tuple[type[SomeNetwork], ...], backend: Backend
) -> Model[SomeNetwork]:
    return Model(path, networks, backend)
