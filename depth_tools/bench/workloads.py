"""Input of any size, for timing and checking: the views of a textured wall, or a panorama of a room."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP, Equirectangular, Pinhole, pixel_rays
from depth_core.messages.building import Builder
from depth_core.messages.types import Message
from depth_core.pictures.arrays import check_size
from depth_core.runtime.sensor import SomeSensor
from hsm_stereo_ros.inputs import IMAGE_TOPICS, INFO_TOPICS
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.pair import MAX_PAIR_PIXELS, StereoPair
from pano_depth_ros.inputs import IMAGE_TOPIC
from pano_depth_ros.panorama import Panorama

from ..sensors import PANO, STEREO

BASELINE = 0.1  # metres
LEAST_OVERLAP = 32  # pixels that both views see, at the far end of the range
TEXTURE_GRAINS = (3, 17)  # pixels: the wall has fine and broad detail
CAMERA_HEIGHT = 1.4
ROOM_CORNERS = np.array([[-2.5, -2, -CAMERA_HEIGHT], [3, 2.5, 1.2]])  # metres from the camera
SURFACE_COLOURS = np.array(
    [[200, 190, 170], [180, 190, 200], [130, 90, 60], [190, 200, 180], [210, 200, 200], [240, 240, 240]]
)
PANEL_WIDTH = 0.7  # metres
PANEL_OFFSET = 0.01  # of a panel, so that no wall lies on a seam
PANEL_SHADE = 0.12  # by which every other panel is darker
STEP, STEPS = 0.15, 6  # metres from frame to frame, and how many there are before it turns back
GRAIN, GRAIN_WAVES, GRAIN_FREQUENCY = 0.4, 16, 20  # its strength, and radians a metre

Pictures = tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Workload(ABC):
    width: int
    height: int
    sensor: ClassVar[SomeSensor]

    @property
    @abstractmethod
    def settings(self) -> dict[str, object]:
        """What the estimator must be told."""

    @abstractmethod
    def pictures(self) -> Pictures: ...

    @abstractmethod
    def arrays(self, pictures: Pictures) -> object:
        """For the sensor's pipeline."""

    @abstractmethod
    def messages(self, build: Builder, pictures: Pictures) -> dict[str, Message]:
        """By the node's relative topics."""


@dataclass(frozen=True)
class Wall(Workload):
    max_disparity: int
    sensor = STEREO

    def __str__(self) -> str:
        return f"{self.width}×{self.height}, range {self.max_disparity}"

    @property
    def settings(self) -> dict[str, object]:
        return {"max_disparity": self.max_disparity}

    @property
    def rig(self) -> StereoRig:
        focal_length = self.width
        cx, cy = (self.width - 1) / 2, (self.height - 1) / 2
        return StereoRig(Pinhole(self.width, self.height, focal_length, focal_length, cx, cy), BASELINE, 0)

    def pictures(self, disparity: int | None = None) -> Pictures:
        """By default, the wall is in the middle of the range."""
        disparity = disparity or self.max_disparity // 2
        rng = np.random.default_rng(0)
        width = self.width + disparity
        wall = np.zeros((self.height, width, 3), np.uint8)
        for grain in TEXTURE_GRAINS:
            noise = rng.integers(0, 128, (self.height // grain + 2, width // grain + 2, 3), np.uint8)
            wall += cv2.resize(noise, (width, self.height)).astype(np.uint8)
        return wall[:, : self.width].copy(), wall[:, disparity:].copy()

    def arrays(self, pictures: Pictures) -> StereoPair:
        left, right = pictures
        return StereoPair(left, right, self.rig)

    def messages(self, build: Builder, pictures: Pictures) -> dict[str, Message]:
        infos = build.camera_info(self.rig.camera), build.camera_info(self.rig.right_camera, -self.rig.baseline)
        return dict(zip(INFO_TOPICS + IMAGE_TOPICS, (*infos, *map(build.image, pictures)), strict=True))


@dataclass(frozen=True)
class Room(Workload):
    """It is empty, and each surface is in panels of its own colour."""

    sensor = PANO

    def __str__(self) -> str:
        return f"{self.width}×{self.height} panorama"

    @property
    def settings(self) -> dict[str, object]:
        return {"camera_height": CAMERA_HEIGHT}

    def pictures(self) -> Pictures:
        return (self._seen_from(0, grain=0),)

    def drive(self) -> Pictures:
        """There and back, with a grain to match."""
        there = [self._seen_from(STEP * number, GRAIN) for number in range(STEPS + 1)]
        return (*there, *there[-2:0:-1])

    def _seen_from(self, x: float, grain: float) -> np.ndarray:
        rays, position = pixel_rays(Equirectangular(1024, 512)), np.array([x, 0, 0])
        distances = np.concatenate([corner / rays for corner in ROOM_CORNERS - position], 2)  # to the six surfaces
        distances[distances < 0] = np.inf
        points = position + rays * distances.min(2, keepdims=True)
        waves = np.random.default_rng(0).normal(0, GRAIN_FREQUENCY, (3, GRAIN_WAVES)).astype(np.float32)
        light = 1 + grain * np.sin(points.astype(np.float32) @ waves).mean(2, keepdims=True)
        panel = np.floor(points[..., :2] / PANEL_WIDTH + PANEL_OFFSET).sum(2, keepdims=True)
        rgb = SURFACE_COLOURS[distances.argmin(2)] * (1 - PANEL_SHADE * (panel % 2)) * light
        return cv2.resize(rgb.clip(0, 255).astype(np.uint8), (self.width, self.height))

    def arrays(self, pictures: Pictures) -> Panorama:
        return Panorama(pictures[0], UP)

    def messages(self, build: Builder, pictures: Pictures) -> dict[str, Message]:
        return {IMAGE_TOPIC: build.image(pictures[0])}


def parse_workload(text: str) -> Workload:
    if not (parts := re.fullmatch(r"(\d{1,6})x(\d{1,6})(?::([1-9]\d{0,5}))?", text.strip().lower())):
        raise InputError(f"{text} is neither a pair and its range, as in 1280x384:192, nor a panorama's 1920x960")
    width, height = int(parts[1]), int(parts[2])
    if parts[3] is None:
        if width != 2 * height:
            raise InputError(f"{text} is not 2:1, as a panorama is. A pair needs its range, as in {text}:128")
        check_size(width, height)
        return Room(width, height)
    max_disparity = int(parts[3])
    if max_disparity + LEAST_OVERLAP > width:
        raise InputError(f"the range in {text} must be well under the width")
    check_size(width, height, MAX_PAIR_PIXELS)
    return Wall(width, height, max_disparity)
