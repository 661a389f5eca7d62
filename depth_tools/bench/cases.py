"""What is timed, and what comes of it."""

import os
import platform
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .workloads import Workload


@dataclass(frozen=True)
class Case:
    name: str
    workload: Workload
    settings: dict[str, Any] = field(default_factory=dict)  # the estimator's
    peer: str = ""  # "sgbm" or "resnet", in the estimator's place


@dataclass(frozen=True)
class Timing:
    seconds: list[float]
    peak_bytes: int
    remark: str = ""

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def slow(self) -> float:
        return float(np.quantile(self.seconds, 0.95))


def peak_memory(pid: int | None) -> int:
    """The most bytes that a running process has had resident."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def hardware(device: torch.device) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    cpu = f"{names[0]}, {len(os.sched_getaffinity(0))} cores"
    return f"{torch.cuda.get_device_name(device)}; {cpu}" if device.type == "cuda" else cpu
