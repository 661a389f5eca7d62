"""psdepth bench: times the product through each interface, beside its peers, in one run."""

import os
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from depth_core.devices import choose_device
from depth_core.errors import InputError

from ..bench.calls import time_calls
from ..bench.cases import Case, Timing
from ..bench.contenders import paper_cases, usual_cases
from ..bench.extras import extra_cases
from ..bench.machine import hardware
from ..bench.programs import time_bag, time_command, time_folder, time_video
from ..bench.workloads import Workload, parse_workload

HEADERS = ("through", "median ms", "95% ms", "of peer", "of call", "peak MB", "")
FORMATS = ("", "", ".1f", ".1f", ".2f", ".2f", ".0f")

Timer = Callable[[Case, int], Timing]  # takes the number of repeats


def bench(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    workloads = [parse_workload(size) for size in options.sizes]
    timers = _timers(options.through or _usual_interfaces())
    print(f"{hardware(choose_device(options.device))}. In each table, the first row is the peer.", flush=True)
    with TemporaryDirectory() as folder:
        for workload in workloads:
            cases = list(usual_cases(workload, options.device, options.levels))
            if options.extras:
                cases += extra_cases(workload, options.device)
            if options.paper:
                cases += paper_cases(workload, options.device, Path(folder))
            rows = _timed_rows(cases, timers, options.repeats)
            print("\n" + tabulate(rows, [str(workload), *HEADERS], floatfmt=FORMATS), flush=True)
    first_of_each = {workload.sensor: workload for workload in reversed(workloads)}
    if "node" in timers and len(first_of_each) > 1:
        _print_sharing(list(first_of_each.values()), options.device, options.repeats)


def _usual_interfaces() -> list[str]:
    has_ros = "AMENT_PREFIX_PATH" in os.environ
    return ["command", "folder", "video", *(["node"] if has_ros else []), "bag"]


def _timers(interfaces: Sequence[str]) -> dict[str, Timer]:
    """The Python call is always timed, and has none."""
    timers: dict[str, Timer] = {"command": time_command, "folder": time_folder, "video": time_video}
    if {"node", "resize"} & set(interfaces):
        from ..bench.nodes import time_node, time_resize  # They need ROS.

        timers |= {"node": time_node, "resize": time_resize}
    timers["bag"] = time_bag
    return {name: timer for name, timer in timers.items() if name in interfaces}


def _timed_rows(cases: Sequence[Case], timers: Mapping[str, Timer], repeats: int) -> list[list[object]]:
    calls = time_calls(cases, repeats)
    peer = calls[0]
    rows = []
    for case, call in zip(cases, calls, strict=True):
        rows.append([case.name, "python", *_cells(call, peer, call)])
        if case.is_product:
            rows += [["", name, *_cells(timer(case, repeats), peer, call)] for name, timer in timers.items()]
    return rows


def _cells(timing: Timing, peer: Timing, call: Timing) -> list[object]:
    milliseconds = 1000 * timing.median, 1000 * timing.percentile_95
    ratios = timing.median / peer.median, timing.median / call.median
    return [*milliseconds, *ratios, timing.peak_bytes / 1e6, timing.remark]


def _print_sharing(workloads: Sequence[Workload], device: str, repeats: int) -> None:
    from ..bench.nodes import shared_throughput  # It needs ROS.

    rows = zip(map(str, workloads), shared_throughput(workloads, device, repeats), strict=True)
    print("\n" + tabulate(rows, ["Both nodes at once", "share of its rate alone"], floatfmt=".2f"))
