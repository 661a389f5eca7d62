"""Runs the cameras in rounds, and gives the verdict."""

import math
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
import psutil

from depth_core.errors import InputError

from ..bench.workloads import CAMERA_HEIGHT, Workload
from ..live.node_process import PATIENCE, LiveNode, loopback_node
from ..soak.camera import PERIOD, FaultyCamera

SIZES = {
    "stereo": [Workload(640, 480, 64), Workload(1241, 376, 64), Workload(417, 305, 64)],
    "pano": [Workload(1920, 960), Workload(1024, 512), Workload(1440, 720)],
}
PARAMETERS: dict[str, dict[str, object]] = {
    "stereo": {"scan_frame": "level", "mounting_height": 0.5},
    "pano": {"camera_height": CAMERA_HEIGHT},
}
SECONDS_A_SIZE = 4
ANSWERS_A_SIZE = 3
WARM_UP_SHARE = 0.3  # of the rounds
LARGEST_GROWTH = 0.05
LONGEST_SILENCE = 5  # seconds


def soak(options: Namespace) -> None:
    if not 0 < options.minutes < math.inf:
        raise InputError("--minutes must be above 0")
    with loopback_node("psdepth_soak") as client, ExitStack() as stack:
        cameras = [
            FaultyCamera(stack.enter_context(LiveNode(client, sensor, PARAMETERS[sensor], quiet=True)), sizes)
            for sensor, sizes in SIZES.items()
        ]
        end = time.monotonic() + 60 * options.minutes
        _round(cameras)  # It may have to fill the cache of compiled models.
        for camera in cameras:
            camera.longest_silence = 0
        rounds = [_round(cameras), _round(cameras)]
        while time.monotonic() < end:
            rounds.append(_round(cameras))
    warm = math.ceil(WARM_UP_SHARE * len(rounds))
    faults = []
    for camera, memory in zip(cameras, np.transpose(rounds), strict=True):
        sensor, growth = camera.node.sensor, memory[warm:].max() / memory[:warm].max() - 1
        print(
            f"{sensor}: {camera.answered} of {camera.sent} frames answered, {len(camera.wrong)} wrong stamps, "
            f"silent for at most {camera.longest_silence:.1f} s; "
            f"{memory[:warm].max() / 1e6:.0f} MB after warm-up, and then {growth:+.1%}"
        )
        checks = {
            "stalled": camera.longest_silence > LONGEST_SILENCE,
            "grew": growth > LARGEST_GROWTH,
            "did not exit cleanly": camera.node.process.returncode,
            f"was wrong: {camera.wrong[:1]}": camera.wrong,
        }
        faults += [f"the {sensor} node {fault}" for fault, found in checks.items() if found]
    if faults:
        raise ChildProcessError("; ".join(faults))


def _round(cameras: Sequence[FaultyCamera]) -> list[int]:
    """Each size in turn, and then the cameras restart. Returns the most memory that each node had."""
    peaks = [0] * len(cameras)
    for size in range(len(SIZES["stereo"])):
        began, due = time.monotonic(), [camera.answered + ANSWERS_A_SIZE for camera in cameras]
        while time.monotonic() < began + SECONDS_A_SIZE or any(np.less([camera.answered for camera in cameras], due)):
            for index, camera in enumerate(cameras):
                if camera.node.process.poll() is not None or time.monotonic() > began + PATIENCE:
                    raise ChildProcessError("a node has crashed, or has stopped answering")
                camera.send(size)
                peaks[index] = max(peaks[index], _own_memory(camera.node))
            cameras[0].node.spin(PERIOD / 1e9)
    for camera in cameras:
        camera.stop()
    return peaks


def _own_memory(node: LiveNode) -> int:
    """Without the libraries and the senders' shared memory, which would hide a leak in the total."""
    memory = psutil.Process(node.process.pid).memory_info()
    return memory.rss - memory.shared
