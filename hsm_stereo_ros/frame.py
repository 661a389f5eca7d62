"""A stereo result in metres."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch

from depth_core.cameras import OPTICAL_TO_BODY
from depth_core.clouds import WHOLE, organised_cloud
from depth_core.devices import CPU
from depth_core.frame import Frame
from depth_core.plane_fitting import PlaneFitter, sampled
from depth_core.planes import Planes
from depth_core.preview import colour_scale
from depth_core.settings import CloudSettings

from .calibration import StereoRig
from .deadline import Rung
from .drift import NO_DRIFT, Drift
from .estimator import StereoEstimator, StereoResult
from .pair_check import pair_fault

LEAST_DISPARITY = 1.0  # Below this, matching noise alone could halve or double the depth.
SUSPECT_DENSITY = 0.4
PLANE_PIXELS = 12_000
PLANE_TOLERANCE = 0.022, 0.35  # a share of the depth, plus pixels of disparity


@dataclass(frozen=True)
class Mounting:
    height: float = 0  # metres above the floor; 0 if unknown
    pitch: float = 0  # radians, looking down

    @property
    def to_level(self) -> np.ndarray:
        """Takes the optical axes to x ahead and z up."""
        return cv2.Rodrigues(np.array([0.0, self.pitch, 0]))[0] @ OPTICAL_TO_BODY


def reaching_infinity(estimator: StereoEstimator, rig: StereoRig) -> StereoEstimator:
    return estimator.changed(min_disparity=rig.least_shift(estimator.settings.min_disparity))


def fault_of(left: np.ndarray, right: np.ndarray, result: StereoResult, infinity_shift: float) -> str:
    """Only a pair that matched badly is searched for a reason, so a good one costs nothing."""
    return pair_fault(left, right, infinity_shift) if result.valid[::4, ::4].mean() < SUSPECT_DENSITY else ""


def disparity_preview(result: StereoResult) -> np.ndarray:
    sample = result.disparity[::8, ::8]
    low, high = np.quantile(sample, [0.01, 0.995])
    return colour_scale(np.where(result.valid, result.disparity, np.float32(np.nan)), float(low), float(high))


@dataclass(frozen=True)
class StereoFrame(Frame):
    left: np.ndarray  # 8-bit RGB
    right: np.ndarray
    result: StereoResult
    rig: StereoRig
    mounting: Mounting = Mounting()
    corrected: Drift = NO_DRIFT  # what has been taken out of `right`
    rung: Rung | None = None
    seconds: float = 0  # that inference took

    @cached_property
    def disparity(self) -> np.ndarray:
        """xL − xR less the principal points' shift, so that depth is fx × baseline over this."""
        shift = np.float32(self.rig.principal_shift)
        return self.result.disparity - shift if shift else self.result.disparity

    @cached_property
    def depth(self) -> np.ndarray:
        """Metres along the optical axis, as in REP 117: NaN unknown, +Inf too far, -Inf too near."""
        with np.errstate(divide="ignore"):
            depth = np.float32(self.rig.camera.fx * self.rig.baseline) / self.disparity
        np.copyto(depth, np.inf, where=self.disparity < LEAST_DISPARITY)
        # Well beyond infinity is no distance at all, but a mismatch.
        np.copyto(depth, np.nan, where=~self.result.valid | (self.disparity < -LEAST_DISPARITY))
        np.copyto(depth, -np.inf, where=self.result.too_near)
        return depth

    @cached_property
    def planes(self) -> Planes:
        camera = self.rig.camera
        scale = min((PLANE_PIXELS / self.depth.size) ** 0.5, 1)
        small = camera.resized(max(round(camera.width * scale), 1), max(round(camera.height * scale), 1))
        depth = sampled(self.depth, small)
        share, pixels = PLANE_TOLERANCE
        tolerance = share + pixels * depth / (camera.fx * self.rig.baseline)
        depth[tolerance > 0.06] = np.nan  # So far away, anything would pass for a plane.
        fitter = PlaneFitter(small, depth, tolerance)
        fitter.grow_from_tiles()
        return fitter.planes(depth, self.mounting.to_level[2], self.mounting.height)

    def fault(self) -> str:
        return fault_of(self.left, self.right, self.result, self.rig.principal_shift)

    def cloud(self, kept: CloudSettings = WHOLE, device: torch.device = CPU) -> np.ndarray:
        return organised_cloud(self.rig.camera, self.depth, self.left, None, kept, device)

    def preview(self) -> np.ndarray:
        return disparity_preview(self.result)
