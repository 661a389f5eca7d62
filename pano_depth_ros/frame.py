"""A panorama's result with its picture, in the axes that its frame uses."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Equirectangular
from depth_core.geometry.clouds import organised_cloud
from depth_core.geometry.planes import Planes
from depth_core.geometry.rotations import tilt_of, to_level
from depth_core.obstacles.sight import Mounting, Sight
from depth_core.pictures.colours import distance_colours
from depth_core.runtime.frame import Frame

from .estimator import PanoResult
from .networks.conventions import CAMERA
from .panorama import Panorama
from .settings import PanoNodeSettings
from .sight import sight_of

PREVIEW_NEAR, PREVIEW_FAR = 0.5, 8  # camera heights
LEVEL_ENOUGH = 3  # degrees of tilt up to which the image's own frame can be the scan's


@dataclass(frozen=True)
class PanoFrame(Frame):
    settings: PanoNodeSettings
    panorama: Panorama
    result: PanoResult

    @property
    def camera(self) -> Equirectangular:
        return CAMERA

    @property
    def to_body(self) -> np.ndarray:
        return OPTICAL_TO_BODY if self.settings.optical_frame else np.eye(3)

    @property
    def views(self) -> tuple[np.ndarray, ...]:
        return (self.panorama.rgb,)

    @property
    def distance(self) -> np.ndarray:
        """The range from the camera's centre."""
        return self.result.kept_range

    @property
    def confidence(self) -> np.ndarray:
        return self.result.confidence

    @property
    def valid(self) -> np.ndarray:
        return self.result.valid

    @property
    def rotation(self) -> np.ndarray | None:
        """From x forward and z up to the outputs' axes, if those differ."""
        return self.to_body.T if self.settings.optical_frame else None

    @cached_property
    def planes(self) -> Planes:
        return self.result.planes if self.rotation is None else self.result.planes.rotated(self.rotation)

    def cloud(self) -> np.ndarray:
        colours = cv2.resize(self.panorama.rgb, (CAMERA.width, CAMERA.height))
        return organised_cloud(CAMERA, self.distance, colours, self.rotation, self.settings, self.device)

    @property
    def mounting(self) -> Mounting:
        return Mounting(self.settings.camera_height, to_level(self.result.up))

    @property
    def level_axes(self) -> np.ndarray | None:
        if not self.settings.optical_frame and tilt_of(self.result.up) <= LEVEL_ENOUGH:
            return None
        return (self.mounting.to_level @ self.to_body).T

    def sight(self) -> Sight:
        return sight_of(self.result)

    def preview(self) -> np.ndarray:
        height = self.settings.camera_height
        return distance_colours(self.distance, PREVIEW_NEAR * height, PREVIEW_FAR * height)
