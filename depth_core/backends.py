"""Runs a PyTorch module on whichever back end suits the device.

A *program* is a module that wraps a network in its pre- and post-processing. It takes 8-bit images and
returns finished maps, so that all of the work is compiled, or stays on the GPU.
"""

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import nn

from .checkpoints import load_network
from .devices import choose_device
from .settings import ModelSettings
from .torch_backend import CudaGraphRunner, TorchRunner, channels_last

Runner = Callable[..., tuple[np.ndarray, ...]]
Shapes = tuple[tuple[int, ...], ...]


class Variant(Protocol):
    """A frozen dataclass with all that decides a program's graph, except the image size."""

    def program(self, network: Any) -> nn.Module: ...
    def example_shapes(self) -> Shapes: ...
    def __hash__(self) -> int: ...


class Engine:
    """One checkpoint on one device, with the compiled programs that are in use."""

    def __init__(
        self,
        path: Path,
        architectures: Mapping[str, Callable[..., nn.Module]],
        device: torch.device,
        backend: str,
        threads: int,
    ) -> None:
        self.network: Any = load_network(path, architectures)
        self.device = device
        if device.type == "cuda":
            channels_last(self.network.to(device))
        self.backend = (
            "torch float32" if backend == "torch" else "openvino" if device.type == "cpu" else "torch float16"
        )
        self._weights_digest, self._threads = hashlib.sha256(path.read_bytes()).digest(), threads
        self._runners: WeakValueDictionary[tuple[Variant, Shapes], Runner] = WeakValueDictionary()
        self._last: Runner | None = None

    def runner(self, variant: Variant, shapes: Shapes) -> Runner:
        """It stays compiled for as long as the caller keeps it, and the last one for longer."""
        self._last = runner = self._runners.get((variant, shapes)) or self._compile(variant, shapes)
        self._runners[variant, shapes] = runner
        return runner

    def _compile(self, variant: Variant, shapes: Shapes) -> Runner:
        program = variant.program(self.network).eval()
        if self.backend == "torch float32":
            return TorchRunner(program, self.device, half=False)
        if self.device.type == "cuda":
            return CudaGraphRunner(program, self.device, shapes)
        from .openvino_backend import OpenVinoRunner  # slow to import, and of no use on a GPU

        name = hashlib.sha256(self._weights_digest + repr(variant).encode() + _source_of(program)).hexdigest()[:24]
        return OpenVinoRunner(name, program, variant.example_shapes(), shapes, self._threads)


def _source_of(program: nn.Module) -> bytes:
    """The code that a converted model stands for, so that an upgrade never meets a stale one."""
    classes = {type(layer) for layer in program.modules() if not type(layer).__module__.startswith("torch")}
    folders = sorted({Path(inspect.getfile(kind)).parent for kind in classes})
    return b"".join(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))


def engine_for(settings: ModelSettings, shipped: Path, architectures: Mapping[str, Callable[..., nn.Module]]) -> Engine:
    """Estimators with the same weights share an engine, so that building another is cheap."""
    path = Path(settings.checkpoint).expanduser() if settings.checkpoint else shipped
    written = path.stat().st_mtime_ns if path.is_file() else 0
    return _shared_engine(
        path.absolute(),
        written,
        tuple(architectures.items()),
        choose_device(settings.device),
        settings.backend,
        settings.threads,
    )


@lru_cache(maxsize=4)
def _shared_engine(
    path: Path,
    written: int,
    architectures: Sequence[tuple[str, Callable[..., nn.Module]]],
    device: torch.device,
    backend: str,
    threads: int,
) -> Engine:
    return Engine(path, dict(architectures), device, backend, threads)
