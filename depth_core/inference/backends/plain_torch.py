"""Runs a program in PyTorch, as it is."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from depth_core.devices import enough_memory, to_device, to_host
from depth_core.files.disk_cache import DiskCache

from ..programs import Runner, Shapes
from .interface import Backend, Program


class PlainTorch(Backend):
    label = "torch float32"

    def compile(self, program: Program, shapes: Shapes, disk: DiskCache) -> Runner:
        return TorchRunner(program.build(), self.device, half=False)


class TorchRunner:
    def __init__(self, program: nn.Module, device: torch.device, half: bool) -> None:
        self._program = program
        self._device = device
        self._half = half

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with enough_memory():
            return to_host(*self._forward([to_device(array, self._device) for array in inputs]))

    def _forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        # Autocast leaves the networks' geometry in float32, which they ask for: half cannot count subpixels.
        with torch.no_grad(), torch.autocast(self._device.type, torch.float16, self._half, cache_enabled=False):
            return [output.contiguous() for output in self._program(*inputs)]
