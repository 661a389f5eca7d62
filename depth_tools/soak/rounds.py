"""Runs both nodes against their faulty cameras, in rounds."""

import time
from collections.abc import Sequence
from contextlib import ExitStack

import psutil

from ..live.node_process import PATIENCE, LiveNode, loopback_node
from .camera import PERIOD, FaultyCamera, FaultyPanoCamera, FaultyStereoCamera
from .outcome import Outcome

# Each size lasts for at least so long, and for at least so many of each node's outputs.
SECONDS_A_SIZE = 4
ANSWERS_A_SIZE = 3
FEWEST_ROUNDS = 2  # one to warm up, and one to compare with it


def run_rounds(seconds: float) -> list[Outcome]:
    with loopback_node("psdepth_soak") as client, ExitStack() as stack:
        cameras = [
            kind(stack.enter_context(LiveNode(client, kind.sensor, kind.parameters, quiet=True)))
            for kind in (FaultyStereoCamera, FaultyPanoCamera)
        ]
        end = time.monotonic() + seconds
        _round(cameras)  # It is not timed, since it may have to fill the cache of compiled models.
        for camera in cameras:
            camera.longest_silence = 0
        rounds: list[dict[FaultyCamera, int]] = []
        while len(rounds) < FEWEST_ROUNDS or time.monotonic() < end:
            rounds.append(_round(cameras))
    return [
        Outcome(
            name=camera.sensor.name,
            sent=camera.sent,
            answered=camera.answered,
            wrong_outputs=camera.wrong_outputs,
            longest_silence=camera.longest_silence,
            peak_bytes=[peaks[camera] for peaks in rounds],
            exit_status=camera.node.process.returncode,
        )
        for camera in cameras
    ]


def _round(cameras: Sequence[FaultyCamera]) -> dict[FaultyCamera, int]:
    """Each size in turn, and then the cameras restart. Returns the most memory that each node had."""
    peaks = dict.fromkeys(cameras, 0)
    for size in range(len(cameras[0].sizes)):
        began = time.monotonic()
        goals = {camera: camera.answered + ANSWERS_A_SIZE for camera in cameras}
        while time.monotonic() < began + SECONDS_A_SIZE or any(camera.answered < goals[camera] for camera in cameras):
            for camera in cameras:
                if not camera.node.is_running or time.monotonic() > began + PATIENCE:
                    raise ChildProcessError("a node has crashed, or has stopped answering")
                camera.send(size)
                peaks[camera] = max(peaks[camera], _own_memory(camera.node))
            cameras[0].node.spin(PERIOD / 1e9)  # The cameras share one client.
    for camera in cameras:
        camera.stop()
    return peaks


def _own_memory(node: LiveNode) -> int:
    """Without the libraries and the senders' shared memory, which would hide a leak in the total."""
    memory = psutil.Process(node.process.pid).memory_info()
    return memory.rss - memory.shared
