"""Chooses the cases, and prints their table."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from depth_core.devices import choose_device
from depth_core.errors import InputError
from depth_core.inference.checkpoints import Description, write_checkpoint
from depth_core.runtime.memory import keep_freed_memory
from hsm_stereo_ros.networks.hsm import Hsm
from pano_depth_ros.networks.pano_resnet50 import PanoResNet50

from ..bench.calls import time_calls
from ..bench.cases import Case, Timing, hardware
from ..bench.programs import time_bag, time_command
from ..bench.workloads import Workload


def bench(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    workloads, has_ros = list(map(Workload.parsed, options.sizes)), "AMENT_PREFIX_PATH" in os.environ
    timers = {"command": time_command, "node": _time_node, "resize": _time_resize, "bag": time_bag}
    usual = ["command", "bag", *["node"] * has_ros]
    through = [name for name in timers if name in (options.through or usual)]
    keep_freed_memory()
    print(f"{hardware(choose_device(options.device))}. In each table, the first row is the peer.")
    with TemporaryDirectory() as folder:
        for workload in workloads:
            cases = list(_cases(workload, options, Path(folder)))
            calls = time_calls(cases, options.repeats)
            print(f"\n{workload!s:32}{'median ms':>10}{'95% ms':>10}{'of peer':>9}{'of call':>9}{'peak MB':>9}")
            for case, call in zip(cases, calls, strict=True):
                print(_row(case.name, call, calls[0], call), flush=True)
                is_peer = case.peer or case.settings.get("backend") == "torch"
                for interface in () if is_peer else through:
                    print(_row(f"  {interface}", timers[interface](case, options.repeats), calls[0], call), flush=True)
    firsts = {workload.sensor: workload for workload in reversed(workloads)}
    if "node" in through and len(firsts) > 1:
        _print_sharing(
            [Case(str(load), load, {"device": options.device, **load.settings}) for load in firsts.values()],
            options.repeats,
        )


def _print_sharing(cases: list[Case], repeats: int) -> None:
    from ..bench.nodes import shared_throughput  # It needs ROS.

    print("\nBoth nodes at once, as a share of the rate that each has alone")
    for case, share in zip(cases, shared_throughput(cases, repeats), strict=True):
        print(f"  {case.name:30}{share:10.2f}")


def _time_node(case: Case, repeats: int) -> Timing:
    from ..bench.nodes import time_node  # It needs ROS.

    return time_node(case, repeats)


def _time_resize(case: Case, repeats: int) -> Timing:
    from ..bench.nodes import time_resize  # It needs ROS.

    return time_resize(case)


def _cases(workload: Workload, options: Namespace, folder: Path) -> Iterator[Case]:
    settings = {"device": options.device, **workload.settings}
    if workload.search:
        yield Case("OpenCV SGBM, 3-way", workload, settings, "sgbm")
        yield from (Case(f"hsm-lite {level}", workload, settings | {"level": level}) for level in options.levels)
    else:
        yield Case("bare ResNet-50, PyTorch", workload, settings, "resnet")
        yield Case("pano-lite, with planes", workload, settings)
    if options.paper:
        name, network = ("hsm", Hsm) if workload.search else ("pano-resnet50", PanoResNet50)
        settings["checkpoint"] = folder / f"{name}.safetensors"
        if not settings["checkpoint"].exists():  # Their speed does not depend on their weights.
            torch.manual_seed(0)
            write_checkpoint(settings["checkpoint"], network().state_dict(), Description(name, "untrained"))
        yield Case(f"{name}, plain PyTorch", workload, settings | {"backend": "torch"})
        yield Case(name, workload, settings)


def _row(name: str, timing: Timing, peer: Timing, call: Timing) -> str:
    return (
        f"  {name:30}{1000 * timing.median:10.1f}{1000 * timing.slow:10.1f}{timing.median / peer.median:9.2f}"
        f"{timing.median / call.median:9.2f}{timing.peak_bytes / 1e6:9.0f}  {timing.remark}"
    ).rstrip()
