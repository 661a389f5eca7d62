"""What Linux says of this machine and its processes."""

import os
import platform
import re
from pathlib import Path

import torch


def peak_memory(pid: int) -> int:
    """The most bytes that a running process has had resident."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def hardware(device: torch.device) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    cpu = f"{names[0]}, {len(os.sched_getaffinity(0))} cores"
    return f"{torch.cuda.get_device_name(device)}; {cpu}" if device.type == "cuda" else cpu
