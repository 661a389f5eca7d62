"""Chooses a device, and moves arrays to it and back. A GPU's transfers go through pinned memory."""

import logging
import os
import subprocess
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from .errors import InputError

CPU = torch.device("cpu")
NVIDIA_FILES = ("/dev/nvidiactl", "/proc/driver/nvidia/gpus", "/etc/nv_tegra_release")  # The last is a Jetson's.
# Images are views of messages, which nothing here writes to.
warnings.filterwarnings("ignore", "The given NumPy array is not writable", module=__name__)


def choose_device(name: str) -> torch.device:
    if name == "auto":
        unused_gpu_warning()
        return CPU if _cuda_problem() else torch.device("cuda")
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise InputError(f"device {name!r} is unknown: use auto, cpu, cuda or cuda:N")
    if kind == "cuda" and (problem := _cuda_problem(int(index or 0))):
        raise InputError(f"device {name} is not available, since {problem}, or use device cpu")
    return torch.device(name)


@cache
def unused_gpu_warning() -> str:
    """Why `auto` runs on the CPU although there is an NVIDIA GPU, or nothing. It is logged the first time."""
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if is_hidden or not _cuda_problem() or not _has_nvidia_gpu():
        return ""
    warning = (
        f"this machine has an NVIDIA GPU, but the CPU does the work, since {_cuda_problem()}, or set device to cpu"
    )
    logging.getLogger(__name__).warning("warning: %s", warning)
    return warning


@cache
def _cuda_problem(index: int = 0) -> str:
    """Why PyTorch cannot compute on that GPU and how to mend it, or nothing."""
    pytorch = f"PyTorch {torch.__version__}"
    if not torch.backends.cuda.is_built():
        return f"{pytorch} is built without CUDA: install a CUDA build (on a Jetson, NVIDIA's own)"
    if not torch.cuda.is_available():
        return f"{pytorch} finds no driver for its CUDA {torch.version.cuda}: install a build that suits the driver"
    if index >= torch.cuda.device_count():
        return f"{pytorch} sees {torch.cuda.device_count()} GPU(s): name one of those"
    try:  # A build may see a GPU, and yet have no kernels for it.
        torch.ones(1, device=f"cuda:{index}").item()
    except torch.cuda.OutOfMemoryError:
        return ""
    except RuntimeError as error:
        return f"{pytorch} fails on it ({str(error).splitlines()[0]}): install a build that suits this GPU"
    return ""


def _has_nvidia_gpu() -> bool:
    if any(Path(sign).exists() for sign in NVIDIA_FILES):
        return True
    try:  # Under WSL, only this knows.
        return b"GPU" in subprocess.check_output(["nvidia-smi", "-L"], stderr=subprocess.DEVNULL, timeout=5)
    except (OSError, subprocess.SubprocessError):
        return False


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """On a CPU, the tensor shares the array's memory."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def to_host(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    copies = [tensor.to(CPU, non_blocking=True) for tensor in tensors]
    if tensors[0].is_cuda:
        torch.cuda.current_stream(tensors[0].device).synchronize()
    return tuple(copy.numpy() for copy in copies)


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except torch.cuda.OutOfMemoryError as error:
        raise InputError("the GPU is out of memory: use a coarser level, a smaller scale or a shorter range") from error


def channels_last(network: nn.Module) -> nn.Module:
    """Lay the convolutions' weights out as GPUs, and PyTorch's CPU kernels, like them best."""
    for weight in network.parameters():
        if weight.ndim in (4, 5):
            layout = torch.channels_last if weight.ndim == 4 else torch.channels_last_3d
            weight.data = weight.data.contiguous(memory_format=layout)
    return network
