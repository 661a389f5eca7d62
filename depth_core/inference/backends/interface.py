"""What a back end is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import ClassVar

import torch
from torch import nn

from depth_core.errors import InputError
from depth_core.files.disk_cache import DiskCache

from ..programs import Runner, Shapes
from .registry import BACKENDS


@dataclass(frozen=True)
class Program:
    """Equal programs compute the same. Its `repr` says all that decides it, and so serves in a key on disk."""

    weights: str  # a digest of the checkpoint
    code: str  # a digest of the source that it runs
    variant: str
    example_shapes: Shapes = field(compare=False, repr=False)
    build: Callable[[], nn.Module] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Backend(ABC):
    label: ClassVar[str]  # for logs and diagnostics
    device: torch.device
    threads: int  # 0 for all

    @abstractmethod
    def compile(self, program: Program, shapes: Shapes, disk: DiskCache) -> Runner:
        """For 8-bit inputs of these shapes. Several threads may call the result. `disk` keeps what is slow to make."""


def choose_backend(name: str, device: torch.device, threads: int) -> Backend:
    if device.type not in BACKENDS[name]:
        raise InputError(f"the back end {name} does not run on {device}: choose another back end or device")
    backend_type: type[Backend] = resolve_name(f"{__package__}.{BACKENDS[name][device.type]}")
    return backend_type(device, threads)
