"""Chooses a device, and moves arrays to it and back. A GPU's transfers go through pinned memory."""

import warnings

import numpy as np
import torch
from torch import Tensor

from .errors import InputError

CPU = torch.device("cpu")
# Images are views of messages, which nothing here writes to.
warnings.filterwarnings("ignore", "The given NumPy array is not writable", module=__name__)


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


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """On a CPU, the tensor shares the array's memory."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def to_host(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    copies = [tensor.to(CPU, non_blocking=True) for tensor in tensors]
    if tensors[0].is_cuda:
        torch.cuda.current_stream(tensors[0].device).synchronize()
    return tuple(copy.numpy() for copy in copies)
