"""A panorama's result with its picture, in the axes that its frame uses."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch

from depth_core.cameras import UP
from depth_core.clouds import WHOLE, organised_cloud
from depth_core.devices import CPU
from depth_core.errors import InputError
from depth_core.frame import Frame
from depth_core.pictures import as_rgb
from depth_core.planes import Planes
from depth_core.preview import distance_colours
from depth_core.settings import CloudSettings

from .estimator import PanoEstimator, PanoResult
from .geometry import CAMERA
from .picture_check import picture_fault, tilt_fault

PREVIEW_SPAN = 0.5, 8  # camera heights


def as_panorama(picture: np.ndarray) -> np.ndarray:
    """As 8-bit RGB."""
    (rgb,) = as_rgb(picture)
    height, width = rgb.shape[:2]
    if abs(width - 2 * height) > max(0.01 * width, 1):
        raise InputError(f"the panorama is {width}×{height}, not 2:1: give a full, stitched equirectangular picture")
    return rgb


@dataclass(frozen=True)
class PanoFrame(Frame):
    rgb: np.ndarray
    result: PanoResult
    up: np.ndarray
    rotation: np.ndarray | None  # from x forward and z up to the output's axes

    @classmethod
    def measure(
        cls, estimator: PanoEstimator, rgb: np.ndarray, up: np.ndarray = UP, rotation: np.ndarray | None = None
    ) -> "PanoFrame":
        return cls(rgb, estimator(rgb, up), up, rotation)

    @cached_property
    def planes(self) -> Planes:
        return self.result.planes if self.rotation is None else self.result.planes.rotated(self.rotation)

    def fault(self) -> str:
        return picture_fault(self.rgb) or tilt_fault(self.result.seen, is_levelled=not np.array_equal(self.up, UP))

    def cloud(self, kept: CloudSettings = WHOLE, device: torch.device = CPU) -> np.ndarray:
        colours = cv2.resize(self.rgb, (CAMERA.width, CAMERA.height))
        return organised_cloud(CAMERA, self.result.kept_range, colours, self.rotation, kept, device)

    def preview(self) -> np.ndarray:
        near, far = (span * self.result.camera_height for span in PREVIEW_SPAN)
        return distance_colours(self.result.kept_range, near, far)
