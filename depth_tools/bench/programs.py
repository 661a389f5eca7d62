"""Times the file commands from start to exit, and the bag processor frame by frame."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.bag_writer import BagWriter
from depth_core.messages.building import Builder
from depth_core.pictures.files import write_picture
from hsm_stereo_ros.rig.calibration import StereoRig

from ..arguments.bags import PER_SENSOR_SETTINGS
from ..arguments.settings import option_for
from .cases import Case, Timing
from .workloads import Wall

COMMAND_RUNS = 3  # at most, since each takes seconds to start
WARM_UP_FRAMES = 2  # of a bag, a folder or a video, which are not timed
FRAME_PERIOD = 100_000_000  # nanoseconds
# The kernel's own record of a child's peak starts from its parent's, so the child reports for itself.
MEASURED_PSDEPTH = """
import os, depth_tools.__main__, depth_tools.bench.machine as machine
depth_tools.__main__.main()
print(machine.peak_memory(os.getpid()))
"""

SourceWriter = Callable[[Path, np.ndarray], Path]  # writes one camera's input, at a path with no suffix yet


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def time_command(case: Case, repeats: int) -> Timing:
    with TemporaryDirectory() as folder:
        arguments = _file_command(case, Path(folder), _write_still)
        runs = [_psdepth(arguments, case.settings) for _ in range(min(repeats, COMMAND_RUNS))]
    return Timing([run.seconds for run in runs], max(run.peak_bytes for run in runs))


def time_folder(case: Case, repeats: int) -> Timing:
    return _time_footage(case, partial(_write_folder, WARM_UP_FRAMES + repeats))


def time_video(case: Case, repeats: int) -> Timing:
    return _time_footage(case, partial(_write_video, WARM_UP_FRAMES + repeats))


def _time_footage(case: Case, write: SourceWriter) -> Timing:
    """From one frame's preview being written to the next one's."""
    with TemporaryDirectory() as name:
        usage = _psdepth(_file_command(case, Path(name), write), case.settings)
        times = sorted(path.stat().st_mtime for path in Path(name, "output").rglob("*.png"))
    return Timing(np.diff(times[WARM_UP_FRAMES - 1 :]).tolist(), usage.peak_bytes, "a frame, with every file written")


def _file_command(case: Case, folder: Path, write: SourceWriter) -> list[object]:
    workload = case.workload
    arguments: list[object] = [workload.sensor.name, "-o", folder / "output"]
    arguments += [write(folder / str(index), picture) for index, picture in enumerate(workload.pictures())]
    if isinstance(workload, Wall):
        (folder / "calib.txt").write_text(_middlebury_calibration(workload.rig))
        arguments += ["--calib", folder / "calib.txt"]
    return arguments


def _write_still(stem: Path, picture: np.ndarray) -> Path:
    write_picture(stem.with_suffix(".png"), picture)
    return stem.with_suffix(".png")


def _write_folder(frames: int, stem: Path, picture: np.ndarray) -> Path:
    stem.mkdir()
    for number in range(frames):
        _write_still(stem / str(number), picture)
    return stem


def _write_video(frames: int, stem: Path, picture: np.ndarray) -> Path:
    path = stem.with_suffix(".avi")
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 1e9 / FRAME_PERIOD, picture.shape[1::-1])
    for _ in range(frames):
        video.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
    video.release()
    return path


def time_bag(case: Case, repeats: int) -> Timing:
    workload = case.workload
    pictures = workload.pictures()
    settings = {
        f"{workload.sensor.name}_{name}" if name in PER_SENSOR_SETTINGS else name: value
        for name, value in case.settings.items()
    }
    with TemporaryDirectory() as name:
        folder = Path(name)
        with BagWriter(folder / "input") as bag:
            for number in range(WARM_UP_FRAMES + repeats):
                stamp = (number + 1) * FRAME_PERIOD
                for topic, message in workload.messages(Builder(BagTypes(), stamp, "camera"), pictures).items():
                    bag.write(f"/camera/{topic}", message, stamp)
        usage = _psdepth(["bag", folder / "input", "-o", folder / "output"], settings)
        frames = json.loads((folder / "output/metrics.json").read_text())["frame_seconds"][WARM_UP_FRAMES:]
    # Writing goes on beside the estimator and slows it, so the three count together.
    core = median(frame["reading"] + frame["estimating"] + frame["writing"] for frame in frames)
    remark = f"{1000 * core:.0f} ms to read, estimate and write; the rest builds and judges"
    return Timing([sum(frame.values()) for frame in frames], usage.peak_bytes, remark)


def _middlebury_calibration(rig: StereoRig) -> str:
    camera = rig.camera
    matrix = f"[{camera.fx} 0 {camera.cx}; 0 {camera.fy} {camera.cy}; 0 0 1]"
    return f"cam0={matrix}\ncam1={matrix}\ndoffs=0\nbaseline={1000 * rig.baseline}\n"


def _psdepth(arguments: Sequence[object], settings: Mapping[str, object]) -> Usage:
    options = [f"{option_for(name)}={value}" for name, value in settings.items()]
    command = [sys.executable, "-c", MEASURED_PSDEPTH, *map(str, arguments), *options]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(f"psdepth {arguments[0]} failed: {done.stderr.strip()}")
    return Usage(time.perf_counter() - began, int(done.stdout.split()[-1]))
