"""Input of any size, for timing and checking: the views of a textured wall, or a panorama."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import Equirectangular, Pinhole, pixel_rays
from depth_core.messages.building import Builder
from depth_core.messages.types import Message
from depth_core.pictures.arrays import check_size
from hsm_stereo_ros.rig.pair import MAX_PAIR_PIXELS

BASELINE = 0.1
CAMERA_HEIGHT = 1.4
ROOM = np.array([[-2.5, -2, -CAMERA_HEIGHT], [3, 2.5, 1.2]])
SURFACE_COLOURS = np.array(
    [[200, 190, 170], [180, 190, 200], [130, 90, 60], [190, 200, 180], [210, 200, 200], [240] * 3]
)


@dataclass(frozen=True)
class Workload:
    width: int
    height: int
    search: int | None = None  # a stereo pair's range; None for a panorama

    @classmethod
    def parsed(cls, text: str) -> "Workload":
        if not (parts := re.fullmatch(r"(\d{1,6})x(\d{1,6})(?::([1-9]\d{0,5}))?", text.strip().lower())):
            raise InputError(f"{text} is neither a pair and its range, as in 1280x384:192, nor a panorama's 1920x960")
        width, height, search = int(parts[1]), int(parts[2]), int(parts[3]) if parts[3] else None
        if search is None and width != 2 * height:
            raise InputError(f"{text} is not 2:1, as a panorama is. A pair needs its range, as in {text}:128")
        if search and search + 32 > width:
            raise InputError(f"the range in {text} must be well under the width")
        check_size(width, height, *[MAX_PAIR_PIXELS] if search else [])
        return cls(width, height, search)

    def __str__(self) -> str:
        return f"{self.width}×{self.height}" + (f", range {self.search}" if self.search else " panorama")

    @property
    def sensor(self) -> str:
        return "stereo" if self.search else "pano"

    @property
    def settings(self) -> dict[str, float]:
        return {"max_disparity": self.search} if self.search else {"camera_height": CAMERA_HEIGHT}

    @property
    def camera(self) -> Pinhole:
        return Pinhole(self.width, self.height, self.width, self.width, (self.width - 1) / 2, (self.height - 1) / 2)

    def pictures(self, shift: int | None = None) -> tuple[np.ndarray, ...]:
        """The wall's disparity is `shift`, or half the range."""
        if self.search is None:
            return (_room(Equirectangular(self.width, self.height)),)
        shift = shift or self.search // 2
        size, rng = (self.width + shift, self.height), np.random.default_rng(0)
        fine, broad = (
            cv2.resize(rng.integers(0, 128, (size[1] // step + 2, size[0] // step + 2, 3), np.uint8), size)
            for step in (3, 17)
        )
        wall = fine + broad
        return wall[:, : self.width].copy(), wall[:, shift:].copy()

    def messages(self, build: Builder, pictures: tuple[np.ndarray, ...]) -> dict[str, Message]:
        """By the node's relative topics."""
        if self.search is None:
            return {"image": build.image(pictures[0])}
        return {
            "left/camera_info": build.camera_info(self.camera),
            "right/camera_info": build.camera_info(self.camera, -BASELINE),
            "left/image_rect": build.image(pictures[0]),
            "right/image_rect": build.image(pictures[1]),
        }


def _room(camera: Equirectangular) -> np.ndarray:
    """An empty room, with each surface in panels of its own colour."""
    rays = pixel_rays(camera.resized(1024, 512))
    distances = np.concatenate([side / rays for side in ROOM], 2)
    distances[distances < 0] = np.inf
    points = rays * distances.min(2, keepdims=True)
    shade = 1 - 0.12 * (np.floor(points[..., :2] / 0.7 + 0.01).sum(2, keepdims=True) % 2)
    rgb = (SURFACE_COLOURS[distances.argmin(2)] * shade).astype(np.uint8)
    return cv2.resize(rgb, (camera.width, camera.height))
