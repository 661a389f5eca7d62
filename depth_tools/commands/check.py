"""psdepth check: a device's results against plain PyTorch on the CPU, and its time from host image to host depth."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from tabulate import tabulate

from depth_core.devices import choose_device
from depth_core.errors import InputError
from depth_core.runtime.frame import Frame

from ..bench.cases import Timing
from ..bench.contenders import paper_checkpoint
from ..bench.machine import hardware
from ..bench.street import Street
from ..bench.workloads import Pictures, Room, Wall, Workload, parse_workload

LARGEST_DIFFERENCE = 0.01  # of a point's distance
SMALLEST_SHARE = 0.97  # of the pixels, which must agree: their points, or that they are unknown
HEADERS = ("", "agreeing", "median ms", "95% ms", "+ planes", "+ cloud")
COMPARED_FRAME = 4  # of a drive, counting from 1


class Trial(NamedTuple):
    name: str
    workload: Workload
    frames: Sequence[Pictures]
    settings: dict[str, object]


def check(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    device = choose_device(options.device)
    workloads = [parse_workload(size) for size in options.sizes]
    print(f"{hardware(device)}\n", flush=True)
    rows = []
    failed = []
    with TemporaryDirectory() as folder:
        for trial in _trials(workloads, Path(folder) if options.paper else None):
            on_device = partial(_pipeline_call, trial, device=device, backend=options.backend)
            # Black pictures go first, to show that a captured graph takes new input.
            on_device([tuple(map(np.zeros_like, trial.frames[0]))])()
            process, on_cpu = (
                on_device(trial.frames),
                _pipeline_call(trial, trial.frames, device="cpu", backend="torch"),
            )
            frames = [(process(), on_cpu()) for _ in trial.frames[:COMPARED_FRAME]]
            share = _agreement(*(frame.cloud() for frame in frames[-1]))
            if share < SMALLEST_SHARE:
                failed.append(trial.name)
            distance, planes, cloud = _timings(process, options.repeats)
            seconds = distance.median, distance.percentile_95, planes.median, cloud.median
            rows.append([trial.name, share, *(1000 * each for each in seconds)])
    print(tabulate(rows, HEADERS, floatfmt=("", ".1%", ".1f", ".1f", ".1f", ".1f")))
    if failed:
        raise InputError(
            f"{device} disagrees with the CPU on {' and '.join(failed)}: use backend torch, and report this"
        )


def _trials(workloads: Sequence[Workload], paper_folder: Path | None) -> Iterator[Trial]:
    """Each size with the usual settings, and each sensor's first with the others too."""
    sensors = set()
    for size in workloads:
        workload = Street(size.width, size.height, size.max_disparity) if isinstance(size, Wall) else size
        still = [workload.pictures()]
        yield Trial(str(workload), workload, still, {})
        if workload.sensor in sensors:
            continue
        sensors.add(workload.sensor)
        if isinstance(workload, Room):
            yield Trial(f"{workload}, moving", workload, [(rgb,) for rgb in workload.drive()], {"use_motion": True})
        else:
            yield Trial(f"{workload}, finest", workload, still, {"level": "finest"})
        if paper_folder:
            checkpoint = paper_checkpoint(workload, paper_folder)
            untrained = {"checkpoint": checkpoint, "min_confidence": 0}
            yield Trial(f"{workload}, {checkpoint.stem}", workload, still, untrained)


def _pipeline_call(trial: Trial, frames: Sequence[Pictures], **changes: object) -> Callable[[], Frame]:
    """Each call takes the next of the frames, round and round."""
    workload = trial.workload
    settings = workload.sensor.settings_type.checked(
        **workload.settings, **trial.settings, **changes, check_pictures=False
    )
    pipeline, inputs = workload.sensor.pipeline_type(settings), cycle(map(workload.arrays, frames))
    return lambda: pipeline.process(next(inputs), settings)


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
