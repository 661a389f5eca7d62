"""Times a live node, from publishing its images to receiving its cloud, with depth or range subscribed too."""

import itertools
import time

from depth_core.bag_types import BagTypes
from depth_core.messages import Builder

from ..bag.answers import DISTANCE_TOPICS
from ..live import LiveNode, loopback_node
from .cases import Case, Timing, peak_memory

REST = 0.1  # seconds between frames, for what the node does after publishing
QUIET = 0.5  # of the time to the first cloud, after which no more of the first frames can be under way
FEED = 2  # images for each of the node's latencies, to keep it busy


def time_node(case: Case, repeats: int) -> Timing:
    workload, pictures, stamps = case.workload, case.workload.pictures(), itertools.count(10**9, 10**8)
    with loopback_node("psdepth_bench") as client, LiveNode(client, workload.sensor, case.settings, quiet=True) as node:
        started, clouds = time.perf_counter(), list[float]()
        node.listen(DISTANCE_TOPICS[workload.sensor], lambda _: None)
        node.listen("points2", lambda _: clouds.append(time.perf_counter()))

        def send() -> float:
            frame = node.connected(workload.messages(Builder(BagTypes(), next(stamps), "camera"), pictures))
            began = time.perf_counter()
            node.publish(frame)
            return began

        frame = node.connected(workload.messages(Builder(BagTypes(), next(stamps), "camera"), pictures), settle=False)
        while not clouds and node.process.poll() is None:
            node.publish(frame)
            node.spin(REST * max(sum(map(len, frame.values())) / 1e7, 1))
        node.wait_until(lambda: clouds)
        while time.perf_counter() < clouds[-1] + QUIET * (clouds[0] - started):
            node.spin(REST)
        latencies = []
        for _ in range(repeats):
            count, began = len(clouds), send()
            node.wait_until(lambda: len(clouds) > count)  # noqa: B023
            latencies.append(clouds[-1] - began)
            node.spin(REST)
        first, waited = clouds[0] - started, len(clouds)
        while len(clouds) <= waited + repeats + 1 and node.process.poll() is None:
            due = send() + min(latencies) / FEED
            node.spin(max(due - time.perf_counter(), 0.001))
        period = (clouds[-1] - clouds[waited + 1]) / repeats
        remark = f"a cloud every {1000 * period:.0f} ms when busy; the first after {first:.1f} s"
        return Timing(latencies, peak_memory(node.process.pid), remark)
