"""make demo: plays the bundled bag through both nodes, each in its own process, and reports what they publish."""

import os
import signal
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python import PackageNotFoundError, get_package_prefix
from rclpy.node import Node
from rosbags.image import image_to_cvimage

from depth_core.bag_types import typestore
from depth_core.cameras import OPTICAL_TO_BODY
from depth_core.decoding import decode
from depth_core.errors import InputError
from depth_core.pictures import as_rgb
from depth_core.ros import EXECUTABLES, PACKAGE
from depth_core.ros.message_types import message_class
from hsm_stereo_ros.calibration import StereoRig
from hsm_stereo_ros.settings import StereoNodeSettings

from .bag.answers import DISTANCE_TOPICS, PIPELINES, Answer
from .bag.command import OUTPUTS, clear_outputs
from .bag.discovery import CameraTopics, find_cameras
from .bag.frames import BagFrame, FrameReader, Span
from .bag.processing import Run
from .bag.recording import Recording
from .bag.report import write_report
from .play import bag_publishers

PATIENCE = 180  # seconds; a first start compiles the models
MARKER = ".psdepth-demo"
REMARK = (
    "The scene is rendered. The networks never saw this room, "
    "but they learnt from the same renderer, so real cameras will do worse."
)


def demo(options: Namespace) -> None:
    try:
        prefix = Path(get_package_prefix(PACKAGE))
    except (PackageNotFoundError, OSError) as error:
        raise InputError("the ROS package is not built, or not sourced: run `make demo` in a checkout") from error
    share = prefix / "share" / PACKAGE
    if not (options.output / MARKER).exists() and any((options.output / name).exists() for name in OUTPUTS):
        raise InputError(f"{options.output} holds results that are not the demo's: choose another folder")
    clear_outputs(options.output)
    (options.output / MARKER).touch()
    # The demo stays on this machine, and away from a robot's own domain.
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(share / "config/fastdds_loopback.xml")
    os.environ |= {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DOMAIN_ID": str(50 + os.getpid() % 50),
    }
    with ExitStack() as stack:
        recording = stack.enter_context(Recording([share / "demo/bag"]))
        cameras = find_cameras(recording, {}, None)
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node, answerers = Node("psdepth_demo"), {}
        for sensor, executable in EXECUTABLES.items():
            arguments = [
                "--ros-args",
                "-r",
                f"__ns:=/{sensor}",
                "-p",
                f"stale_after:={PATIENCE}",
                "--params-file",
                str(share / "demo/params.yaml"),
            ]
            process = stack.enter_context(subprocess.Popen([prefix / "lib" / PACKAGE / executable, *arguments]))
            stack.callback(process.send_signal, signal.SIGINT)
            answerers[sensor] = {"live node": LiveAnswerer(node, process, sensor, recording, cameras[sensor])}
        run = Run(FrameReader(recording, cameras, StereoNodeSettings.checked(), Span()), answerers, options.output)
        run.execute()
    write_report(run, REMARK)


class LiveAnswerer:
    """Publishes a frame to a running node, and waits for all of its outputs, so that a slow machine drops none."""

    def __init__(
        self, node: Node, process: subprocess.Popen[bytes], sensor: str, recording: Recording, camera: CameraTopics
    ) -> None:
        self._node, self._process, self._sensor = node, process, sensor
        self._inputs = list(bag_publishers(node, recording, (*camera.infos, *camera.images)).values())
        self._types = {topic: spec.type_name.replace("/", "/msg/") for topic, spec in PIPELINES[sensor].topics.items()}
        self._received: dict[str, bytes] = {}
        self._connected = False
        for topic, type_name in self._types.items():
            node.create_subscription(
                message_class(type_name), f"/{sensor}/{topic}", partial(self._received.__setitem__, topic), 1, raw=True
            )

    def __call__(self, frame: BagFrame, wanted: Collection[str]) -> Answer:
        if not self._connected:
            self._wait_until(lambda: all(publisher.get_subscription_count() for publisher in self._inputs))
            time.sleep(1)  # The node discovers this process a moment after it discovers the node.
            self._connected = True
        self._received.clear()
        began = time.perf_counter()
        for publisher, message in zip(self._inputs, (*frame.infos, *frame.images), strict=True):
            publisher.publish(bytes(typestore().serialize_cdr(message, message.__msgtype__)))
        self._wait_until(lambda: len(self._received) == len(self._types))
        latency = time.perf_counter() - began
        messages: dict[str, Any] = {
            topic: typestore().deserialize_cdr(data, self._types[topic]) for topic, data in self._received.items()
        }
        views = tuple(as_rgb(*(decode(image, image_to_cvimage) for image in frame.images)))
        rig = StereoRig.from_camera_infos(frame.infos, views[0]) if frame.infos else None
        return Answer(
            views,
            rig,
            OPTICAL_TO_BODY if rig else np.eye(3),
            image_to_cvimage(messages[DISTANCE_TOPICS[self._sensor]]),
            messages,
            latency,
        )

    def _wait_until(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline or self._process.poll() is not None:
                raise ChildProcessError(f"{EXECUTABLES[self._sensor]} did not answer: see its messages above")
            rclpy.spin_once(self._node, timeout_sec=0.05)
