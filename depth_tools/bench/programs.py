"""Times the file commands from start to exit, and the bag processor frame by frame."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.bag_writer import BagWriter
from depth_core.messages.building import Builder
from depth_core.pictures.files import write_picture

from .cases import Case, Timing
from .workloads import BASELINE

COMMAND_RUNS = 3  # at most, since each takes seconds to start
FRAME_PERIOD = 100_000_000
# The kernel's own record of a child's peak starts from its parent's, so the child reports for itself.
MEASURED = """
import os, depth_tools.__main__, depth_tools.bench.cases as cases
depth_tools.__main__.main()
print(cases.peak_memory(os.getpid()))
"""


def time_command(case: Case, repeats: int) -> Timing:
    workload = case.workload
    with TemporaryDirectory() as name:
        folder, arguments = Path(name), list[object]()
        for index, picture in enumerate(workload.pictures()):
            write_picture(folder / f"{index}.png", picture)
            arguments.append(folder / f"{index}.png")
        if workload.search:
            camera = workload.camera
            matrix = f"[{camera.fx} 0 {camera.cx}; 0 {camera.fy} {camera.cy}; 0 0 1]"
            (folder / "calib.txt").write_text(f"cam0={matrix}\ncam1={matrix}\ndoffs=0\nbaseline={1000 * BASELINE}\n")
            arguments += ["--calib", folder / "calib.txt"]
        runs = [_psdepth([workload.sensor, *arguments, "-o", folder], case) for _ in range(min(repeats, COMMAND_RUNS))]
    return Timing([seconds for seconds, _ in runs], max(peak for _, peak in runs))


def time_bag(case: Case, repeats: int) -> Timing:
    workload, pictures = case.workload, case.workload.pictures()
    with TemporaryDirectory() as name:
        folder = Path(name)
        with BagWriter(folder / "input") as bag:
            for stamp in range(FRAME_PERIOD, (repeats + 3) * FRAME_PERIOD, FRAME_PERIOD):
                for topic, message in workload.messages(Builder(BagTypes(), stamp, "camera"), pictures).items():
                    bag.write(f"/camera/{topic}", message, stamp)
        peak = _psdepth(["bag", folder / "input", "-o", folder / "output"], case)[1]
        frames = json.loads((folder / "output/metrics.json").read_text())["frame_seconds"][2:]
    # Writing goes on beside the estimator and slows it, so the three count together.
    core = median(frame["reading"] + frame["estimating"] + frame["writing"] for frame in frames)
    remark = f"{1000 * core:.0f} ms to read, estimate and write; the rest builds and judges"
    return Timing([sum(frame.values()) for frame in frames], peak, remark)


def _psdepth(arguments: Sequence[object], case: Case) -> tuple[float, int]:
    """Its seconds and peak bytes."""
    own = f"{case.workload.sensor}-" * (arguments[0] == "bag")
    options = [
        f"--{own * (name == 'checkpoint')}{name.replace('_', '-')}={value}" for name, value in case.settings.items()
    ]
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *map(str, arguments), *options], capture_output=True, text=True
    )
    if done.returncode:
        raise ChildProcessError(f"psdepth {arguments[0]} failed: {done.stderr.strip()}")
    return time.perf_counter() - began, int(done.stdout.split()[-1])
