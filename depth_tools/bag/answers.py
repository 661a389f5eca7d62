"""What a node, or the same path without ROS, makes of one frame."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.bag_types import BagTypes
from depth_core.cameras import OPTICAL_TO_BODY, Camera
from depth_core.messages import Message
from depth_core.pipeline import Pipeline
from depth_core.settings import NodeSettings
from hsm_stereo_ros.calibration import StereoRig
from hsm_stereo_ros.frame import StereoFrame
from hsm_stereo_ros.pipeline import StereoPipeline
from pano_depth_ros.geometry import CAMERA
from pano_depth_ros.pipeline import PanoPipeline

from .frames import BagFrame

PIPELINES: dict[str, type[Pipeline[Any, Any, Any]]] = {"stereo": StereoPipeline, "pano": PanoPipeline}
DISTANCE_TOPICS = {"stereo": "depth/image", "pano": "range/image"}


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
    def __init__(self, sensor: str, settings: NodeSettings) -> None:
        self.pipeline = PIPELINES[sensor](settings, BagTypes(), image_to_cvimage)
        self.plane_listeners: list[Callable[[Message], None]] = []

    def __call__(self, frame: BagFrame, wanted: Collection[str]) -> Answer:
        pipeline, image = self.pipeline, frame.images[0]
        if isinstance(pipeline, PanoPipeline):
            for sample in frame.imu:
                pipeline.gravity.add(sample)
        began = time.perf_counter()
        result = pipeline.estimate(pipeline.decode(*frame.images, *frame.infos))
        latency = time.perf_counter() - began
        messages = dict(pipeline.messages(result, image, {*wanted, "planes"} if self.plane_listeners else wanted))
        for listener in self.plane_listeners:
            listener(messages["planes"])
        pipeline.review(result, image, latency)
        outcome = messages, latency, dict(pipeline.readings), list(filter(None, pipeline.warnings.values()))
        if isinstance(result, StereoFrame):
            return Answer((result.left, result.right), result.rig, OPTICAL_TO_BODY, result.depth, *outcome)
        to_level = np.eye(3) if result.rotation is None else result.rotation.T
        return Answer((result.rgb,), None, to_level, result.result.kept_range, *outcome)
