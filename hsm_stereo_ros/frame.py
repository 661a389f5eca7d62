"""A stereo result in metres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Pinhole
from depth_core.geometry.clouds import organised_cloud
from depth_core.geometry.plane_fitting import PlaneFitter, sampled
from depth_core.geometry.planes import Planes
from depth_core.obstacles.sight import Mounting, Sight
from depth_core.pictures.colours import colour_scale
from depth_core.runtime.frame import Frame, NotConfiguredError

from .deadline import Quality
from .estimator import StereoResult
from .rig.calibration import NO_TURN, StereoRig
from .rig.mounting import mounting_of
from .rig.pair import StereoPair
from .settings import StereoNodeSettings
from .sight import LEAST_DISPARITY, sight_of

PLANE_PIXELS = 12_000  # the size at which planes are fitted
# A pixel is on a plane within a share of its depth, plus what an error in its disparity would add.
PLANE_TOLERANCE_SHARE, PLANE_TOLERANCE_PIXELS = 0.022, 0.35
WIDEST_PLANE_TOLERANCE = 0.06  # Any farther away, anything would pass for a plane.
PREVIEW_QUANTILES = (0.01, 0.995)  # of the disparities, for blue and red


@dataclass(frozen=True)
class StereoFrame(Frame):
    settings: StereoNodeSettings
    pair: StereoPair
    result: StereoResult
    quality: Quality
    inference_seconds: float

    @property
    def rig(self) -> StereoRig:
        return self.pair.rig

    @property
    def camera(self) -> Pinhole:
        return self.rig.camera

    @property
    def to_body(self) -> np.ndarray:
        return OPTICAL_TO_BODY

    @property
    def turn(self) -> np.ndarray | None:
        return None if np.allclose(self.pair.turn, np.eye(3), rtol=0, atol=NO_TURN) else self.pair.turn

    @property
    def views(self) -> tuple[np.ndarray, ...]:
        return self.pair.left, self.pair.right

    @property
    def confidence(self) -> np.ndarray:
        return self.result.confidence

    @property
    def valid(self) -> np.ndarray:
        return self.result.valid

    @cached_property
    def mounting(self) -> Mounting:
        return mounting_of(self.settings.mounting_height, self.settings.mounting_pitch_degrees, self.pair.pose)

    @property
    def level_axes(self) -> np.ndarray:
        return self.mounting.to_level.T

    @cached_property
    def disparity(self) -> np.ndarray:
        """xL − xR less the principal points' shift."""
        shift = np.float32(self.rig.principal_shift)
        return self.result.disparity - shift if shift else self.result.disparity

    @cached_property
    def distance(self) -> np.ndarray:
        """The depth along the optical axis."""
        with np.errstate(divide="ignore", over="ignore"):
            depth = self.rig.depth_at(self.disparity)
        np.copyto(depth, np.inf, where=self.disparity < LEAST_DISPARITY)
        # Well beyond infinity is no distance at all, but a mismatch.
        np.copyto(depth, np.nan, where=~self.result.valid | (self.disparity < -LEAST_DISPARITY))
        np.copyto(depth, -np.inf, where=self.result.too_near)
        return depth

    @cached_property
    def planes(self) -> Planes:
        scale = min((PLANE_PIXELS / self.distance.size) ** 0.5, 1)
        small = self.camera.resized(max(round(self.camera.width * scale), 1), max(round(self.camera.height * scale), 1))
        depth = sampled(self.distance, small)
        tolerance = PLANE_TOLERANCE_SHARE + self.rig.depth_error(depth, PLANE_TOLERANCE_PIXELS)
        depth[tolerance > WIDEST_PLANE_TOLERANCE] = np.nan
        fitter = PlaneFitter(small, depth, tolerance)
        fitter.grow_from_tiles()
        return fitter.planes(depth, up=self.mounting.to_level[2], camera_height=self.mounting.height)

    def cloud(self) -> np.ndarray:
        colours = self.pair.left if self.pair.colours is None else self.pair.colours
        return organised_cloud(self.camera, self.distance, colours, None, self.settings, self.device)

    def sight(self) -> Sight:
        if not self.mounting.height:
            raise NotConfiguredError(
                "there is no scan, since TF does not place the image's optical frame above base_frame: "
                "publish that, or set mounting_height and mounting_pitch_degrees"
            )
        return sight_of(self.pair, self.result, self.mounting)

    def preview(self) -> np.ndarray:
        disparity = self.result.disparity
        low, high = np.quantile(disparity[::8, ::8], PREVIEW_QUANTILES)
        return colour_scale(np.where(self.valid, disparity, np.float32(np.nan)), float(low), float(high))
