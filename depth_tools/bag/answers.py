"""What a node, or the same path without ROS, makes of one frame."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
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

PIPELINES: dict[str, type[Pipeline[Any, Any]]] = {"stereo": StereoPipeline, "pano": PanoPipeline}
DISTANCE_TOPICS = {"stereo": "depth/image", "pano": "range/image"}


@dataclass(frozen=True)
class Answer:
    views: tuple[np.ndarray, ...]  # the pictures, as 8-bit RGB
    rig: StereoRig | None
    to_level: np.ndarray  # turns the outputs' axes to x forward and z up
    distance: np.ndarray  # the published depth or range
    messages: dict[str, Message]
    latency: float  # seconds

    @property
    def camera(self) -> Camera:
        return self.rig.camera if self.rig else CAMERA


# Takes a frame and the topics wanted. Raises InputError to refuse the frame.
Answerer = Callable[[BagFrame, Collection[str]], Answer]


class OfflineAnswerer:
    def __init__(self, sensor: str, settings: NodeSettings) -> None:
        self._pipeline = PIPELINES[sensor](settings, BagTypes(), image_to_cvimage)

    def __call__(self, frame: BagFrame, wanted: Collection[str]) -> Answer:
        began = time.perf_counter()
        result = self._pipeline.estimate(*frame.images, *frame.infos)
        latency = time.perf_counter() - began
        messages = dict(self._pipeline.messages(result, frame.images[0], wanted))
        if isinstance(result, StereoFrame):
            return Answer((result.left, result.right), result.rig, OPTICAL_TO_BODY, result.depth, messages, latency)
        to_level = np.eye(3) if result.rotation is None else result.rotation.T
        return Answer((result.rgb,), None, to_level, result.result.kept_range, messages, latency)
