"""make demo: plays the bundled bag through both nodes, each in its own process, and reports what they publish."""

import time
from argparse import Namespace
from collections.abc import Collection
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from rosbags.image import image_to_cvimage

from depth_core.files.output_folder import OutputFolder
from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.messages.decoding import decode
from depth_core.messages.transforms import STATIC_TF_TOPIC
from depth_core.messages.types import Message
from depth_core.obstacles.scan import Scan
from depth_core.obstacles.sight import Mounting
from depth_core.pictures.arrays import as_rgb
from depth_core.ros import EXECUTABLES
from depth_core.runtime.sensor import SomeSensor
from depth_core.runtime.settings import NodeSettings
from hsm_stereo_ros.rig.mounting import mounting_of
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.inputs import stereo_topics
from pano_depth_ros.networks.conventions import CAMERA as PANORAMA_CAMERA
from pano_depth_ros.settings import PanoNodeSettings

from ..bag.discovery import find_cameras
from ..bag.frames import BagFrame, FrameReader, Span
from ..bag.processors import FrameResult, PlacedScan, rig_of
from ..bag.recording import Recording
from ..bag.report import write_report
from ..bag.run import RESULT_FILES, BagRun
from ..live.node_process import PATIENCE, LiveNode, installed, loopback_node, publish_latched
from ..sensors import STEREO

REMARK = (
    "The scene is rendered. The networks never saw this room, "
    "but they learnt from the same renderer, so real cameras will do worse."
)


def demo(options: Namespace) -> None:
    demo_files = installed("share") / "demo"
    parameter_file = demo_files / "params.yaml"
    folder = OutputFolder(options.output, "demo")
    folder.check(RESULT_FILES)
    folder.clear()
    with Recording([demo_files / "bag"]) as recording, loopback_node("psdepth_demo") as client, ExitStack() as stack:
        cameras = find_cameras(recording, named={})
        publish_latched(client, STATIC_TF_TOPIC, recording.first(STATIC_TF_TOPIC))
        processors = {}
        for camera in cameras:
            settings = _settings_in(parameter_file, camera.sensor)
            taken = stereo_topics(settings) if isinstance(settings, PanoNodeSettings) else {}
            remappings = {topic: f"/{STEREO.name}/{output}" for topic, output in taken.items()}
            node = LiveNode(client, camera.sensor, {"stale_after": PATIENCE}, parameter_file, remappings=remappings)
            processors[camera] = {"live node": LiveProcessor(stack.enter_context(node), settings)}
        run = BagRun(FrameReader(recording, cameras, StereoNodeSettings.checked(), Span()), processors, folder)
        run.execute()
    write_report(run, REMARK)


def _settings_in(parameter_file: Path, sensor: SomeSensor) -> NodeSettings:
    values = {}
    for node_pattern, section in yaml.safe_load(parameter_file.read_text(encoding="utf-8")).items():
        if node_pattern.endswith(("**", EXECUTABLES[sensor.name])):
            values.update(section["ros__parameters"])
    fields = sensor.settings_type.model_fields
    return sensor.settings_type.checked(**{name: value for name, value in values.items() if name in fields})


class LiveProcessor:
    """Publishes a frame to a running node, and waits for all of its outputs, so that a slow machine drops none."""

    def __init__(self, node: LiveNode, settings: NodeSettings) -> None:
        self._node = node
        self._settings = settings
        self._inputs = node.sensor.inputs_type()  # as the node has, to learn the rig that it uses
        self._received: dict[str, bytes] = {}
        for topic in node.sensor.topics:
            node.listen(topic.name, partial(self._received.__setitem__, topic.name))

    def process(self, recorded: BagFrame, wanted: Collection[str]) -> FrameResult:
        node = self._node
        images = dict(zip(recorded.camera.images, recorded.images, strict=True))
        inputs = node.prepare(dict(recorded.other_inputs) | images)
        self._received.clear()
        began = time.perf_counter()
        node.publish(inputs)
        node.wait_until(lambda: len(self._received) == len(node.sensor.topics))
        latency = time.perf_counter() - began

        messages = {topic: node.deserialised(topic, data) for topic, data in self._received.items()}
        for topic, message in recorded.other_inputs:
            self._inputs.add(topic, message, self._settings)
        rig = rig_of(self._inputs.capture(recorded.images, self._settings).decode(image_to_cvimage))
        return FrameResult(
            views=tuple(as_rgb(*(decode(image, image_to_cvimage) for image in recorded.images))),
            camera=rig.camera if rig else PANORAMA_CAMERA,
            rig=rig,
            to_body=OPTICAL_TO_BODY if rig else np.eye(3),
            distance=image_to_cvimage(messages[node.sensor.distance_topic]),
            messages=messages,
            latency=latency,
            scan=_placed(messages["scan"], self._settings, recorded.transforms.mounting(recorded.images[0], "")),
        )


def _placed(message: Message, settings: NodeSettings, pose: np.ndarray | None) -> PlacedScan:
    if isinstance(settings, PanoNodeSettings):
        mounting = Mounting(settings.camera_height, np.eye(3))
    else:
        assert isinstance(settings, StereoNodeSettings)
        mounting = mounting_of(settings.mounting_height, settings.mounting_pitch_degrees, pose)
    return PlacedScan(Scan(message.angle_min, np.asarray(message.ranges), message.range_max), mounting, settings)
