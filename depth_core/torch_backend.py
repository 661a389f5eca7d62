"""Runs a program in PyTorch: as it is, or on a GPU as one captured graph."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from .devices import to_device, to_host
from .errors import InputError

WARM_UP_RUNS = 3
_capturing = threading.Lock()  # PyTorch captures one graph at a time.


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except torch.cuda.OutOfMemoryError as error:
        raise InputError("the GPU is out of memory: use a coarser level, a smaller scale or a shorter range") from error


def channels_last(network: nn.Module) -> nn.Module:
    for weight in network.parameters():
        if weight.ndim in (4, 5):
            layout = torch.channels_last if weight.ndim == 4 else torch.channels_last_3d
            weight.data = weight.data.contiguous(memory_format=layout)
    return network


class TorchRunner:
    def __init__(self, program: nn.Module, device: torch.device, half: bool) -> None:
        self._program, self._device, self._half = program, device, half

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with enough_memory():
            return to_host(*self._forward([to_device(array, self._device) for array in inputs]))

    def _forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        # Autocast leaves the networks' geometry in float32, which they ask for: half cannot count subpixels.
        with torch.no_grad(), torch.autocast(self._device.type, torch.float16, self._half, cache_enabled=False):
            return [output.contiguous() for output in self._program(*inputs)]


class CudaGraphRunner(TorchRunner):
    """The networks are hundreds of small kernels, which take longer to launch one by one than to run."""

    def __init__(self, program: nn.Module, device: torch.device, shapes: Sequence[tuple[int, ...]]) -> None:
        super().__init__(program, device, half=True)
        self._lock, self._graph = threading.Lock(), torch.cuda.CUDAGraph()
        with enough_memory(), _capturing, torch.cuda.device(device):
            self._inputs = [torch.zeros(shape, dtype=torch.uint8, device=device) for shape in shapes]
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
                for _ in range(WARM_UP_RUNS):
                    self._forward(self._inputs)
                # Meanwhile, other threads go on with the last frame's cloud.
                with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                    self._outputs = self._forward(self._inputs)
            torch.cuda.current_stream().wait_stream(stream)

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with enough_memory(), self._lock, torch.cuda.device(self._device):
            for captured, array in zip(self._inputs, inputs, strict=True):
                captured.copy_(to_device(array, self._device))
            self._graph.replay()
            return to_host(*self._outputs)
