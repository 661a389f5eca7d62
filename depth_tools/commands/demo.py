"""make demo: plays the bundled bag through both nodes, each in its own process, and reports what they publish."""

import time
from argparse import Namespace
from collections.abc import Collection
from contextlib import ExitStack
from functools import partial

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.files.output_folder import OutputFolder
from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.messages.decoding import decode
from depth_core.pictures.arrays import as_rgb
from depth_core.ros import EXECUTABLES
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.settings import StereoNodeSettings

from ..bag.discovery import CameraTopics, find_cameras
from ..bag.estimation import Answer
from ..bag.frames import BagFrame, FrameReader, Span
from ..bag.processing import Run
from ..bag.recording import Recording
from ..bag.report import write_report
from ..live.node_process import PATIENCE, LiveNode, installed, loopback_node
from ..sensors import SENSORS
from .bag import OUTPUTS

REMARK = (
    "The scene is rendered. The networks never saw this room, "
    "but they learnt from the same renderer, so real cameras will do worse."
)


def demo(options: Namespace) -> None:
    share = installed("share")
    folder = OutputFolder(options.output, "demo")
    folder.check(OUTPUTS)
    folder.clear()
    with Recording([share / "demo/bag"]) as recording, loopback_node("psdepth_demo") as node, ExitStack() as stack:
        cameras, answerers = find_cameras(recording, {}, None), {}
        for sensor in EXECUTABLES:
            live = stack.enter_context(LiveNode(node, sensor, {"stale_after": PATIENCE}, share / "demo/params.yaml"))
            answerers[sensor] = {"live node": LiveAnswerer(live, cameras[sensor])}
        run = Run(FrameReader(recording, cameras, StereoNodeSettings.checked(), Span()), answerers, folder)
        run.execute()
    write_report(run, REMARK)


class LiveAnswerer:
    """Publishes a frame to a running node, and waits for all of its outputs, so that a slow machine drops none."""

    def __init__(self, live: LiveNode, camera: CameraTopics) -> None:
        self._live, self._inputs = live, camera.images
        self._received: dict[str, bytes] = {}
        self._topics = [topic.name for topic in SENSORS[live.sensor].topics]
        for topic in self._topics:
            live.listen(topic, partial(self._received.__setitem__, topic))

    def __call__(self, frame: BagFrame, wanted: Collection[str]) -> Answer:
        infos = dict(frame.other_inputs)
        inputs = self._live.connected(infos | dict(zip(self._inputs, frame.images, strict=True)))
        self._received.clear()
        began = time.perf_counter()
        self._live.publish(inputs)
        self._live.wait_until(lambda: len(self._received) == len(self._topics))
        latency = time.perf_counter() - began
        messages = {topic: self._live.opened(topic, data) for topic, data in self._received.items()}
        views = tuple(as_rgb(*(decode(image, image_to_cvimage) for image in frame.images)))
        rig = StereoRig.from_camera_infos(list(infos.values()), views[0]) if infos else None
        return Answer(
            views,
            rig,
            OPTICAL_TO_BODY if rig else np.eye(3),
            image_to_cvimage(messages[SENSORS[self._live.sensor].distance_topic]),
            messages,
            latency,
        )
