"""Times live nodes, from publishing their images to receiving the cloud, with depth or range subscribed too."""

import itertools
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from statistics import median
from tempfile import TemporaryDirectory

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder

from ..live.node_process import LiveNode, loopback_node
from .cases import Case, Timing
from .machine import peak_memory
from .workloads import Room, Wall, Workload

FIRST_STAMP, FRAME_PERIOD = 1_000_000_000, 100_000_000  # nanoseconds
REST = 0.1  # seconds between frames, for what the node does after publishing
BYTES_A_SECOND = 1e8  # at most, while waiting for the first cloud
FRAMES_PER_LATENCY = 2  # sent to keep a node busy
SIZES_BEFORE_RESIZE = (Wall(320, 160, 80), Room(320, 160))


class TimedCamera:
    """Feeds a node that has just been started, and notes when each cloud comes back."""

    def __init__(self, node: LiveNode, workload: Workload) -> None:
        self.node = node
        self.cloud_times: list[float] = []
        self._started = time.perf_counter()
        self._stamps = itertools.count(FIRST_STAMP, FRAME_PERIOD)
        self.show(workload)
        node.listen(node.sensor.distance_topic, lambda _: None)
        node.listen("points2", lambda _: self.cloud_times.append(time.perf_counter()))

    def show(self, workload: Workload) -> None:
        self._workload = workload
        self._pictures = workload.pictures()

    def send(self) -> float:
        """Returns when it began to publish."""
        messages = self._workload.messages(Builder(BagTypes(), next(self._stamps), "camera"), self._pictures)
        frame = self.node.prepare(messages, settle=False)
        began = time.perf_counter()
        self.node.publish(frame)
        return began

    def wait_for_first_cloud(self) -> float:
        """Returns the seconds since the node was started."""
        while not self.cloud_times and self.node.is_running:
            self.send()
            self.node.spin(max(sum(picture.nbytes for picture in self._pictures) / BYTES_A_SECOND, REST))
        self.node.wait_until(lambda: self.cloud_times)
        start_up = self.cloud_times[0] - self._started
        while time.perf_counter() < self.cloud_times[-1] + start_up / 2:  # until no earlier frame can be under way
            self.node.spin(REST)
        return start_up

    def latency(self) -> float:
        count = len(self.cloud_times)
        began = self.send()
        self.node.wait_until(lambda: len(self.cloud_times) > count)
        self.node.spin(REST)
        return self.cloud_times[-1] - began


def time_node(case: Case, repeats: int) -> Timing:
    with (
        loopback_node("psdepth_bench") as client,
        LiveNode(client, case.workload.sensor, case.settings, quiet=True) as node,
    ):
        camera = TimedCamera(node, case.workload)
        start_up = camera.wait_for_first_cloud()
        latencies = [camera.latency() for _ in range(repeats)]
        (period,) = _busy_periods({camera: min(latencies)}, repeats)
        remark = f"a cloud every {1000 * period:.0f} ms when busy; the first after {start_up:.1f} s"
        return Timing(latencies, peak_memory(node.process.pid), remark)


def time_resize(case: Case, repeats: int) -> Timing:
    """The longest stall: a running node meets this size with nothing for it in its cache. That happens only once."""
    sensor = case.workload.sensor
    settings = {name: value for name, value in case.settings.items() if name != "max_disparity"}
    with (
        TemporaryDirectory() as cache,
        loopback_node("psdepth_bench") as client,
        LiveNode(client, sensor, settings, quiet=True, environment={"XDG_CACHE_HOME": cache}) as node,
    ):
        camera = TimedCamera(node, next(size for size in SIZES_BEFORE_RESIZE if size.sensor is sensor))
        camera.wait_for_first_cloud()
        camera.show(case.workload)
        return Timing([camera.latency()], peak_memory(node.process.pid), "one frame, with the default range")


def shared_throughput(workloads: Sequence[Workload], device: str, repeats: int) -> list[float]:
    """Each node's rate while all are busy, as a share of its rate alone. Shares that add up to 1 lose nothing."""
    with loopback_node("psdepth_bench") as client, ExitStack() as stack:
        cameras = []
        for workload in workloads:
            node = LiveNode(client, workload.sensor, {"device": device, **workload.settings}, quiet=True)
            cameras.append(TimedCamera(stack.enter_context(node), workload))
        for camera in cameras:
            camera.wait_for_first_cloud()
        latencies = {camera: median(camera.latency() for _ in range(3)) for camera in cameras}
        alone = [_busy_periods({camera: latencies[camera]}, repeats)[0] for camera in cameras]
        together = _busy_periods({camera: len(cameras) * latency for camera, latency in latencies.items()}, 2 * repeats)
        return [own / shared for own, shared in zip(alone, together, strict=True)]


def _busy_periods(latencies: Mapping[TimedCamera, float], count: int) -> list[float]:
    """Seconds between clouds, over at least `count` of each camera's. A node's first is not yet a busy one."""
    first_counted = {camera: len(camera.cloud_times) + 1 for camera in latencies}
    next_frame_times = dict.fromkeys(latencies, 0.0)
    while any(len(camera.cloud_times) <= first + count for camera, first in first_counted.items()):
        camera = min(latencies, key=lambda each: next_frame_times[each])
        if not camera.node.is_running:
            raise ChildProcessError(f"the {camera.node.sensor.name} node has stopped")
        camera.node.spin(max(next_frame_times[camera] - time.perf_counter(), 0.001))
        next_frame_times[camera] = camera.send() + latencies[camera] / FRAMES_PER_LATENCY
    counted = [camera.cloud_times[first:] for camera, first in first_counted.items()]
    camera.node.spin(2 * max(latencies.values()))  # for the frames under way
    return [(times[-1] - times[0]) / (len(times) - 1) for times in counted]
