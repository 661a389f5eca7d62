"""A panorama's result with its picture, in the axes that its frame uses."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from depth_core.clouds import organised_cloud
from depth_core.errors import InputError
from depth_core.frame import Frame
from depth_core.pictures import as_rgb
from depth_core.planes import Planes
from depth_core.preview import distance_colours

from .estimator import PanoEstimator, PanoResult
from .geometry import CAMERA
from .picture_check import picture_fault

PREVIEW_SPAN = 0.5, 8  # camera heights


@dataclass(frozen=True)
class PanoFrame(Frame):
    rgb: np.ndarray
    result: PanoResult
    rotation: np.ndarray | None  # from x forward and z up to the output's axes

    @classmethod
    def measure(cls, estimator: PanoEstimator, picture: np.ndarray, rotation: np.ndarray | None = None) -> "PanoFrame":
        (rgb,) = as_rgb(picture)
        height, width = rgb.shape[:2]
        if abs(width - 2 * height) > max(0.01 * width, 1):
            raise InputError(
                f"the panorama is {width}×{height}, not 2:1: give a full, stitched equirectangular picture"
            )
        return cls(rgb, estimator(rgb), rotation)

    @cached_property
    def planes(self) -> Planes:
        planes, rotation = self.result.planes, self.rotation
        return (
            planes if rotation is None else replace(planes, members=tuple(plane.rotated(rotation) for plane in planes))
        )

    def fault(self) -> str:
        return picture_fault(self.rgb)

    def cloud(self) -> np.ndarray:
        return organised_cloud(
            CAMERA, self.result.kept_range, cv2.resize(self.rgb, (CAMERA.width, CAMERA.height)), self.rotation
        )

    def preview(self) -> np.ndarray:
        near, far = (span * self.result.camera_height for span in PREVIEW_SPAN)
        return distance_colours(self.result.kept_range, near, far)
