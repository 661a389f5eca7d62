"""make demo: plays the bundled bag through both nodes, each in its own process, and reports what they publish."""

import os
import shutil
import signal
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python import PackageNotFoundError, get_package_prefix
from rclpy.node import Node

from depth_core.bag_writer import BagWriter
from depth_core.errors import InputError
from depth_core.pipeline import Pipeline
from depth_core.ros.message_types import message_class
from hsm_stereo_ros.pipeline import StereoPipeline
from pano_depth_ros.pipeline import PanoPipeline

from .bags import open_bag
from .demo_report import write_report
from .play import bag_publishers

PACKAGE = "pano_stereo_depth"
SENSORS: dict[str, tuple[str, type[Pipeline[Any, Any]]]] = {
    "stereo": ("hsm_stereo_node", StereoPipeline),
    "pano": ("pano_depth_node", PanoPipeline),
}
PATIENCE = 180  # seconds; a first start compiles the models
MARKER = ".psdepth-demo"


def demo(options: Namespace) -> None:
    try:
        prefix = Path(get_package_prefix(PACKAGE))
    except (PackageNotFoundError, OSError) as error:
        raise InputError("the ROS package is not built, or not sourced: run `make demo` in a checkout") from error
    share, recording = prefix / "share" / PACKAGE, options.output / "bag"
    # The demo stays on this machine, and away from a robot's own domain.
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(share / "config/fastdds_loopback.xml")
    os.environ |= {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DOMAIN_ID": str(50 + os.getpid() % 50),
    }
    if (options.output / MARKER).exists():  # Only the demo's own earlier recording is replaced.
        shutil.rmtree(recording, ignore_errors=True)
    with ExitStack() as stack:
        bag = stack.enter_context(BagWriter(recording))
        (options.output / MARKER).touch()
        nodes = [
            stack.enter_context(
                _running(
                    prefix / "lib" / PACKAGE / executable,
                    "-r",
                    f"__ns:=/{sensor}",
                    "--params-file",
                    share / "demo/params.yaml",
                )
            )
            for sensor, (executable, _) in SENSORS.items()
        ]
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        _play_and_record(Node("psdepth_demo"), share / "demo/bag", bag, nodes)
    write_report(share / "demo/bag", recording, options.output / "report.html")


@contextmanager
def _running(executable: Path, *ros_arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([executable, "--ros-args", *ros_arguments]) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def _play_and_record(node: Node, source: Path, bag: BagWriter, processes: list[subprocess.Popen[bytes]]) -> None:
    """Each frame waits for the results of the one before, so that a slow machine drops none."""
    types = {
        f"/{sensor}/{topic}": spec.type_name.replace("/", "/msg/")
        for sensor, (_, pipeline) in SENSORS.items()
        for topic, spec in pipeline.topics.items()
    }
    received: dict[str, bytes] = {}
    for topic, type_name in types.items():
        node.create_subscription(message_class(type_name), topic, partial(received.__setitem__, topic), 1, raw=True)

    def wait_until(done: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline or any(process.poll() is not None for process in processes):
                raise InputError(f"the nodes did not {what}: see their messages above")
            rclpy.spin_once(node, timeout_sec=0.05)

    with open_bag(source) as reader:
        publishers = bag_publishers(node, reader)
        cameras = [
            publisher for topic, publisher in publishers.items() if topic.endswith(("/compressed", "/camera_info"))
        ]
        wait_until(
            lambda: (
                all(camera.get_subscription_count() for camera in cameras) and all(map(node.count_publishers, types))
            ),
            "start",
        )
        time.sleep(1)  # The nodes discover this process a moment after it discovers them.
        for stamp, frame in groupby(reader.messages(), key=lambda entry: entry[1]):
            received.clear()
            for connection, _, data in frame:
                if connection.topic == "/tf_static":
                    bag.write_serialised(connection.topic, connection.msgtype, data, stamp)
                elif connection.topic in publishers:
                    publishers[connection.topic].publish(bytes(data))
            wait_until(lambda: len(received) == len(types), "answer a frame")
            for topic, data in received.items():
                bag.write_serialised(topic, types[topic], data, stamp)
