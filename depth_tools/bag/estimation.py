"""What a node, or the same path without ROS, makes of one frame."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.geometry.cameras import Camera
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.types import Message
from depth_core.runtime.outputs import Outputs
from depth_core.runtime.sensor import SomeSensor
from depth_core.runtime.settings import NodeSettings
from hsm_stereo_ros.frame import StereoFrame
from hsm_stereo_ros.rig.calibration import StereoRig
from pano_depth_ros.networks.conventions import CAMERA

from .frames import BagFrame


@dataclass(frozen=True)
class Answer:
    views: tuple[np.ndarray, ...]  # the pictures, as 8-bit RGB
    rig: StereoRig | None
    to_level: np.ndarray  # turns the outputs' axes to x forward and z up
    distance: np.ndarray  # the published depth or range
    messages: dict[str, Message]
    latency: float  # seconds
    readings: Mapping[str, str] = field(default_factory=dict)  # as in diagnostics
    warnings: Collection[str] = ()

    @property
    def camera(self) -> Camera:
        return self.rig.camera if self.rig else CAMERA


# Takes a frame and the topics wanted. Raises InputError to refuse the frame.
Answerer = Callable[[BagFrame, Collection[str]], Answer]


class OfflineAnswerer:
    def __init__(self, sensor: SomeSensor, settings: NodeSettings) -> None:
        self.settings = settings
        self.plane_listeners: list[Callable[[Message], None]] = []
        self._inputs = sensor.inputs_type()
        self._pipeline = sensor.pipeline_type(settings)
        self._outputs = Outputs(sensor.topics, BagTypes())

    def add_input(self, topic: str, message: Message) -> None:
        self._inputs.add(topic, message, self.settings)

    def __call__(self, recorded: BagFrame, wanted: Collection[str]) -> Answer:
        for topic, message in recorded.other_inputs:
            self.add_input(topic, message)
        began = time.perf_counter()
        capture = self._inputs.capture(recorded.images, self.settings)
        frame = self._pipeline.process(capture.decode(image_to_cvimage), capture.settings)
        latency = time.perf_counter() - began
        if self.plane_listeners:
            wanted = {*wanted, "planes"}
        messages = dict(self._outputs.messages(frame, capture.image, wanted))
        for listener in self.plane_listeners:
            listener(messages["planes"])
        self._pipeline.review(frame, latency)
        status = self._inputs.status() | self._pipeline.status() | self._outputs.status()
        rig = frame.rig if isinstance(frame, StereoFrame) else None
        return Answer(
            frame.views, rig, frame.to_body, frame.distance, messages, latency, status.readings, status.warnings
        )
