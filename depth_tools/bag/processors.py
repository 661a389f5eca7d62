"""What a node, or the same path without ROS, makes of one recorded frame."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.geometry.cameras import Camera
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.transforms import TF_TOPIC
from depth_core.messages.types import Message
from depth_core.obstacles.scan import Scan
from depth_core.obstacles.sight import Mounting
from depth_core.runtime.outputs import Outputs
from depth_core.runtime.sensor import SomeSensor
from depth_core.runtime.settings import NodeSettings
from depth_core.runtime.status import Status
from depth_core.settings import ScanSettings
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.pair import StereoPair
from pano_depth_ros.inputs import stereo_topics
from pano_depth_ros.settings import PanoNodeSettings

from .frames import BagFrame


@dataclass(frozen=True)
class PlacedScan:
    scan: Scan
    mounting: Mounting
    band: ScanSettings


@dataclass(frozen=True)
class FrameResult:
    views: tuple[np.ndarray, ...]  # the pictures, as 8-bit RGB
    camera: Camera
    rig: StereoRig | None  # if there are two views
    to_body: np.ndarray  # turns the outputs' axes to x forward and z up
    distance: np.ndarray  # the published depth or range
    messages: dict[str, Message]  # by relative topic
    latency: float  # seconds
    scan: PlacedScan | None  # if the camera's mounting is known
    status: Status = field(default_factory=Status)
    turn: np.ndarray | None = None  # from the image's frame to the outputs', if the pictures were rectified here

    @property
    def to_camera_axes(self) -> np.ndarray:
        """Turns the image's frame to the axes of `camera`."""
        if self.rig is None:
            return self.to_body
        return np.eye(3) if self.turn is None else self.turn


class FrameProcessor(Protocol):
    def process(self, recorded: BagFrame, wanted: Collection[str]) -> FrameResult:
        """Makes at least the wanted topics, as far as its settings allow. An InputError refuses the frame."""


class OfflineProcessor:
    """A node's inputs, pipeline and outputs, on one thread."""

    def __init__(self, sensor: SomeSensor, settings: NodeSettings, image_topics: Sequence[str] = ()) -> None:
        self.settings = settings
        self._listeners: list[tuple[str, OfflineProcessor, str]] = []  # an output, who takes it, and as which input
        names = dict(zip(sensor.image_topics, image_topics, strict=False))
        self._inputs = sensor.inputs_type(lambda topic: names.get(topic, topic))
        self._pipeline = sensor.pipeline_type(settings)
        self._outputs = Outputs(sensor.topics, BagTypes())

    def listen_to(self, stereo: "OfflineProcessor") -> None:
        """As the panorama's node subscribes to the stereo node."""
        assert isinstance(self.settings, PanoNodeSettings)
        stereo._listeners += [(output, self, topic) for topic, output in stereo_topics(self.settings).items()]

    def add_input(self, topic: str, message: Message) -> None:
        self._inputs.add(topic, message, self.settings)

    def process(self, recorded: BagFrame, wanted: Collection[str]) -> FrameResult:
        for topic, message in recorded.other_inputs:
            self.add_input(topic, message)
        self._inputs.transforms = recorded.transforms
        began = time.perf_counter()
        capture = self._inputs.take(recorded.images, self.settings)
        arrays = capture.decode(image_to_cvimage)
        frame = self._pipeline.process(arrays, capture.settings)
        latency = time.perf_counter() - began

        wanted = {*wanted, *(output for output, _, _ in self._listeners)}
        messages = _by_topic(self._outputs.messages(frame, capture.image, wanted, capture.odometry))
        if self._listeners and TF_TOPIC in messages:
            recorded.transforms.add(messages[TF_TOPIC], static=False)
        for output, listener, topic in self._listeners:
            listener.add_input(topic, messages[output])
        self._pipeline.review(frame, latency)
        return FrameResult(
            views=frame.views,
            camera=frame.camera,
            rig=rig_of(arrays),
            to_body=frame.to_body,
            distance=frame.distance,
            messages=messages,
            latency=latency,
            scan=PlacedScan(frame.scan, frame.mounting, frame.settings) if frame.mounting.height else None,
            status=self._inputs.status() | self._pipeline.status() | self._outputs.status(),
            turn=frame.turn,
        )


def _by_topic(published: Iterable[tuple[str, Message]]) -> dict[str, Message]:
    """All of a frame's transforms go into one message."""
    messages: dict[str, Message] = {}
    for topic, message in published:
        if topic in messages:
            messages[topic].transforms += message.transforms
        else:
            messages[topic] = message
    return messages


def rig_of(arrays: object) -> StereoRig | None:
    """From what a sensor's `Inputs` decoded."""
    return arrays.rig if isinstance(arrays, StereoPair) else None
