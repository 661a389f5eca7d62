"""psdepth check: a device's results against plain PyTorch on the CPU, and its time from host image to host depth."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from tabulate import tabulate

from depth_core.devices import choose_device
from depth_core.errors import InputError
from depth_core.runtime.frame import Frame

from ..bench.cases import Timing
from ..bench.machine import hardware
from ..bench.workloads import Pictures, Workload, parse_workload

LARGEST_DIFFERENCE = 0.01  # of a point's distance
SMALLEST_SHARE = 0.97  # of the pixels, which must agree: their points, or that they are unknown
HEADERS = ("", "agreeing", "median ms", "95% ms", "+ planes", "+ cloud")


def check(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    device = choose_device(options.device)
    workloads = [parse_workload(size) for size in options.sizes]
    print(f"{hardware(device)}\n", flush=True)
    rows = []
    failed = []
    for workload in workloads:
        pictures = workload.pictures()
        on_device = _pipeline_call(workload, pictures, device=device)
        # Black pictures go first, to show that a captured graph takes new input.
        _pipeline_call(workload, tuple(map(np.zeros_like, pictures)), device=device)()
        on_cpu = _pipeline_call(workload, pictures, device="cpu", backend="torch")
        share = _agreement(on_device().cloud(), on_cpu().cloud())
        if share < SMALLEST_SHARE:
            failed.append(str(workload))
        distance, planes, cloud = _timings(on_device, options.repeats)
        seconds = distance.median, distance.percentile_95, planes.median, cloud.median
        rows.append([str(workload), share, *(1000 * each for each in seconds)])
    print(tabulate(rows, HEADERS, floatfmt=("", ".1%", ".1f", ".1f", ".1f", ".1f")))
    if failed:
        raise InputError(
            f"{device} disagrees with the CPU on {' and '.join(failed)}: use backend torch, and report this"
        )


def _pipeline_call(workload: Workload, pictures: Pictures, **changes: object) -> Callable[[], Frame]:
    settings = workload.sensor.settings_type.checked(**workload.settings, **changes, check_pictures=False)
    return partial(workload.sensor.pipeline_type(settings).process, workload.arrays(pictures), settings)


def _agreement(cloud: np.ndarray, reference: np.ndarray) -> float:
    points, expected = (structured_to_unstructured(each[["x", "y", "z"]]) for each in (cloud, reference))
    close = np.linalg.norm(points - expected, axis=2) < LARGEST_DIFFERENCE * np.linalg.norm(expected, axis=2)
    both_unknown = np.isnan(points[..., 0]) & np.isnan(expected[..., 0])
    return float(np.mean(close | both_unknown))


def _timings(process: Callable[[], Frame], repeats: int) -> list[Timing]:
    """Of the distances, and then of the planes and of the cloud. A frame computes each when it is asked for."""
    clock_readings = []
    for _ in range(repeats):
        began = time.perf_counter()
        frame = process()
        _ = frame.distance
        has_distance = time.perf_counter()
        _ = frame.planes
        has_planes = time.perf_counter()
        frame.cloud()
        clock_readings.append([began, has_distance, has_planes, time.perf_counter()])
    return [Timing(seconds) for seconds in np.diff(clock_readings).T.tolist()]
