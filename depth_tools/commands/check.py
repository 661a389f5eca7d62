"""psdepth check: a device's results against plain PyTorch on the CPU, and its time from host image to host depth."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from depth_core.devices import choose_device
from depth_core.errors import InputError
from depth_core.geometry.cameras import UP
from depth_core.runtime.frame import Frame
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.pair import StereoPair
from pano_depth_ros.panorama import Panorama

from ..bench.cases import Timing, hardware
from ..bench.workloads import BASELINE, Workload
from ..sensors import SENSORS

LARGEST_DIFFERENCE = 0.01  # of a point's distance
SMALLEST_SHARE = 0.97  # of the pixels, which must agree: their points, or that they are unknown


def check(options: Namespace) -> None:
    if options.repeats < 1:
        raise InputError("--repeats must be at least 1")
    device, workloads, failed = choose_device(options.device), list(map(Workload.parsed, options.sizes)), []
    print(f"{hardware(device)}\n\n{'':28}{'agreeing':>10}{'median ms':>11}{'95% ms':>9}{'+ planes':>10}{'+ cloud':>9}")
    for workload in workloads:
        measure = _measurer(workload, device=device)
        # The second run shows that a captured graph takes new input.
        _measurer(workload, blank=True, device=device)()
        share = _agreement(measure().cloud(), _measurer(workload, device="cpu", backend="torch")().cloud())
        depth, planes, cloud = _timings(measure, options.repeats)
        print(
            f"{workload!s:28}{share:10.1%}{1000 * depth.median:11.1f}{1000 * depth.slow:9.1f}"
            f"{1000 * planes.median:10.1f}{1000 * cloud.median:9.1f}"
        )
        failed += [str(workload)] * (share < SMALLEST_SHARE)
    if failed:
        raise InputError(
            f"{device} disagrees with the CPU on {' and '.join(failed)}: use backend torch, and report this"
        )


def _measurer(workload: Workload, blank: bool = False, **settings: Any) -> Callable[[], Frame]:
    sensor = SENSORS[workload.sensor]
    checked = sensor.settings_type.checked(**workload.settings, **settings, check_pictures=False)
    pictures = [np.zeros_like(picture) if blank else picture for picture in workload.pictures()]
    arrays: object
    if workload.search is None:
        arrays = Panorama(pictures[0], UP)
    else:
        arrays = StereoPair(pictures[0], pictures[1], StereoRig(workload.camera, BASELINE, 0))
    return partial(sensor.pipeline_type(checked).process, arrays, checked)


def _agreement(*clouds: np.ndarray) -> float:
    first, second = (structured_to_unstructured(cloud[["x", "y", "z"]]) for cloud in clouds)
    close = np.linalg.norm(first - second, axis=2) < LARGEST_DIFFERENCE * np.linalg.norm(second, axis=2)
    return float(np.mean(close | (np.isnan(first) & np.isnan(second))[..., 0]))


def _timings(measure: Callable[[], Frame], repeats: int) -> list[Timing]:
    """Of the distances, and then of the planes and of the cloud."""
    marks = []
    for _ in range(repeats):
        began, frame = time.perf_counter(), measure()
        _ = frame.distance
        measured, _ = time.perf_counter(), frame.planes
        fitted, _ = time.perf_counter(), frame.cloud()
        marks.append([began, measured, fitted, time.perf_counter()])
    return [Timing(seconds, 0) for seconds in np.diff(marks).T.tolist()]
