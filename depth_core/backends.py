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

import numpy as np
import torch
from torch import nn

from .checkpoints import load_network
from .errors import InputError
from .settings import ModelSettings

Runner = Callable[..., tuple[np.ndarray, ...]]
Shapes = tuple[tuple[int, ...], ...]


class Variant(Protocol):
    """A frozen dataclass with all that decides a program's graph, except the image size."""

    def program(self, network: Any) -> nn.Module: ...
    def example_shapes(self) -> Shapes: ...
    def __hash__(self) -> int: ...


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise InputError(f"device {name!r} is unknown: use auto, cpu, cuda or cuda:N")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"device {name} is not available to PyTorch {torch.__version__}: install a CUDA build, or use device cpu"
        )
    return torch.device(name)


class TorchRunner:
    def __init__(self, program: nn.Module, device: torch.device, half: bool) -> None:
        self._program, self._device, self._half = program.to(device).eval(), device, half

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        # Autocast leaves the networks' geometry in float32, which they ask for: half cannot count subpixels.
        try:
            with torch.inference_mode(), torch.autocast(self._device.type, torch.float16, self._half):
                outputs = self._program(*(torch.tensor(array, device=self._device) for array in inputs))
        except torch.cuda.OutOfMemoryError as error:
            raise InputError(
                "the GPU is out of memory: use a coarser level, smaller images or a shorter range"
            ) from error
        return tuple(output.cpu().numpy() for output in outputs)


class Engine:
    """One checkpoint on one device, with its most recently used compiled programs."""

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
        self.backend = (
            "torch float32" if backend == "torch" else "openvino" if device.type == "cpu" else "torch float16"
        )
        self._weights_digest, self._threads = hashlib.sha256(path.read_bytes()).digest(), threads
        self._runner = lru_cache(maxsize=3)(self._compile)

    def run(self, variant: Variant, *images: np.ndarray) -> tuple[np.ndarray, ...]:
        return self._runner(variant, tuple(image.shape for image in images))(*images)

    def _compile(self, variant: Variant, shapes: Shapes) -> Runner:
        program = variant.program(self.network).eval()
        if self.backend != "openvino":
            return TorchRunner(program, self.device, half=self.backend == "torch float16")
        from .openvino_backend import OpenVinoRunner, converted  # slow to import, and of no use on a GPU

        name = hashlib.sha256(self._weights_digest + repr(variant).encode() + _source_of(program)).hexdigest()[:24]
        return OpenVinoRunner(converted(name, program, variant.example_shapes()), shapes, self._threads)


def _source_of(program: nn.Module) -> bytes:
    """The code that a converted model stands for, so that an upgrade never meets a stale one."""
    classes = {type(layer) for layer in program.modules() if not type(layer).__module__.startswith("torch")}
    folders = sorted({Path(inspect.getfile(kind)).parent for kind in classes})
    return b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))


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
