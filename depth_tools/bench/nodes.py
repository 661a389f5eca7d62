"""Times live nodes, from publishing their images to receiving the cloud, with depth or range subscribed too."""

import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from statistics import median
from tempfile import TemporaryDirectory

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder

from ..live.node_process import LiveNode, loopback_node
from ..sensors import SENSORS
from .cases import Case, Timing, peak_memory
from .workloads import Workload

REST = 0.1  # seconds between frames, for what the node does after publishing
BYTES_A_SECOND = 1e8  # at most, while waiting for the first cloud
FEED = 2  # frames for each of the node's latencies, to keep it busy


class Camera:
    def __init__(self, node: LiveNode, case: Case) -> None:
        self.node, self._started = node, time.perf_counter()
        self.show(case.workload)
        self._stamps, self.clouds = itertools.count(10**9, 10**8), list[float]()
        node.listen(SENSORS[node.sensor].distance_topic, lambda _: None)
        node.listen("points2", lambda _: self.clouds.append(time.perf_counter()))

    def show(self, workload: Workload) -> None:
        self._workload, self._pictures = workload, workload.pictures()

    def send(self) -> float:
        """Returns when it began to publish."""
        messages = self._workload.messages(Builder(BagTypes(), next(self._stamps), "camera"), self._pictures)
        frame, began = self.node.connected(messages, settle=False), time.perf_counter()
        self.node.publish(frame)
        return began

    def wait_for_the_first(self) -> float:
        """Returns the seconds since the node was started."""
        while not self.clouds and self.node.process.poll() is None:
            self.send()
            self.node.spin(max(sum(picture.nbytes for picture in self._pictures) / BYTES_A_SECOND, REST))
        self.node.wait_until(lambda: self.clouds)
        first = self.clouds[0] - self._started
        while time.perf_counter() < self.clouds[-1] + first / 2:  # until no earlier frame can be under way
            self.node.spin(REST)
        return first

    def latency(self) -> float:
        count, began = len(self.clouds), self.send()
        self.node.wait_until(lambda: len(self.clouds) > count)
        self.node.spin(REST)
        return self.clouds[-1] - began


def time_node(case: Case, repeats: int) -> Timing:
    with _cameras([case]) as (camera,):
        first = camera.wait_for_the_first()
        latencies = [camera.latency() for _ in range(repeats)]
        (period,) = _busy_periods({camera: min(latencies)}, repeats)
        remark = f"a cloud every {1000 * period:.0f} ms when busy; the first after {first:.1f} s"
        return Timing(latencies, peak_memory(camera.node.process.pid), remark)


def time_resize(case: Case) -> Timing:
    """The longest stall: a running node meets this size, and its range, with nothing for them in its cache."""
    settings = {name: value for name, value in case.settings.items() if name != "max_disparity"}
    small = replace(case, workload=Workload(320, 160, case.workload.search and 80), settings=settings)
    with TemporaryDirectory() as cache, _cameras([small], XDG_CACHE_HOME=cache) as (camera,):
        camera.wait_for_the_first()
        camera.show(case.workload)
        return Timing([camera.latency()], peak_memory(camera.node.process.pid), "one frame, with the default range")


def shared_throughput(cases: Sequence[Case], repeats: int) -> list[float]:
    """Each node's rate while all are busy, as a share of its rate alone. Shares that add up to 1 lose nothing."""
    with _cameras(cases) as cameras:
        for camera in cameras:
            camera.wait_for_the_first()
        latencies = {camera: median(camera.latency() for _ in range(3)) for camera in cameras}
        alone = [_busy_periods({camera: latencies[camera]}, repeats)[0] for camera in cameras]
        together = _busy_periods({camera: len(cameras) * latency for camera, latency in latencies.items()}, 2 * repeats)
        return [own / shared for own, shared in zip(alone, together, strict=True)]


@contextmanager
def _cameras(cases: Sequence[Case], **environment: str) -> Iterator[list[Camera]]:
    with loopback_node("psdepth_bench") as client, ExitStack() as stack:
        nodes = (
            stack.enter_context(
                LiveNode(client, case.workload.sensor, case.settings, quiet=True, environment=environment)
            )
            for case in cases
        )
        yield [Camera(node, case) for node, case in zip(nodes, cases, strict=True)]


def _busy_periods(latencies: dict[Camera, float], count: int) -> list[float]:
    """Seconds between clouds, over at least `count` of each camera's."""
    firsts, due = {camera: len(camera.clouds) + 1 for camera in latencies}, dict.fromkeys(latencies, 0.0)
    while any(len(camera.clouds) <= first + count for camera, first in firsts.items()):
        camera = min(due, key=due.__getitem__)
        if camera.node.process.poll() is not None:
            raise ChildProcessError(f"the {camera.node.sensor} node has stopped")
        camera.node.spin(max(due[camera] - time.perf_counter(), 0.001))
        due[camera] = camera.send() + latencies[camera] / FEED
    clouds = [camera.clouds[first:] for camera, first in firsts.items()]
    camera.node.spin(2 * max(latencies.values()))  # for the frames under way
    return [(times[-1] - times[0]) / (len(times) - 1) for times in clouds]
