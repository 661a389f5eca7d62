"""Runs a program on a GPU, in half precision, as one captured graph.

The networks are hundreds of small kernels, which take longer to launch one by one than to run.
"""

import threading

import numpy as np
import torch
from torch import nn

from depth_core.devices import enough_memory, to_device, to_host
from depth_core.files.disk_cache import DiskCache

from ..programs import Runner, Shapes
from .interface import Backend, Program
from .plain_torch import TorchRunner

WARM_UP_RUNS = 3  # in which cuDNN picks its kernels, which it cannot do while a graph is captured
_preparing = threading.Lock()  # cuDNN's flags are the whole process's.
_capturing = threading.Lock()  # Before 2.7, PyTorch refuses to replay one graph while it captures another.


class CudaGraph(Backend):
    label = "torch float16"

    def compile(self, program: Program, shapes: Shapes, disk: DiskCache) -> Runner:
        return CudaGraphRunner(program.build(), self.device, shapes)


class CudaGraphRunner(TorchRunner):
    def __init__(self, program: nn.Module, device: torch.device, shapes: Shapes) -> None:
        super().__init__(program, device, half=True)
        self._lock = threading.Lock()
        self._graph = torch.cuda.CUDAGraph()
        with enough_memory(), _preparing, torch.cuda.device(device):
            self._inputs = [torch.zeros(shape, dtype=torch.uint8, device=device) for shape in shapes]
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
                for _ in range(WARM_UP_RUNS):
                    self._forward(self._inputs)
                # Meanwhile, other threads go on with the last frame's cloud.
                with _capturing, torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                    self._outputs = self._forward(self._inputs)
            torch.cuda.current_stream().wait_stream(stream)

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with enough_memory(), self._lock, torch.cuda.device(self._device):
            for captured, array in zip(self._inputs, inputs, strict=True):
                captured.copy_(to_device(array, self._device))
            with _capturing:
                self._graph.replay()
            return to_host(*self._outputs)
