"""A rectified rig's geometry, checked for the mistakes that would give wrong metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depth_core.cameras import Pinhole
from depth_core.errors import InputError
from depth_core.messages import Message

SHORTEST_BASELINE, LONGEST_BASELINE = 0.003, 10.0


@dataclass(frozen=True)
class Projection:
    """One camera's 3×4 matrix P, and the image size that it holds for, if that is known."""

    matrix: np.ndarray
    size: tuple[int, int] | None

    @classmethod
    def from_camera_info(cls, info: Message) -> "Projection":
        matrix = np.array(info.p, float).reshape(3, 4)
        binning = max(info.binning_x, 1), max(info.binning_y, 1)
        matrix[:2, 2] -= info.roi.x_offset, info.roi.y_offset
        matrix[:2] /= np.array(binning)[:, None]
        return cls(
            matrix, ((info.roi.width or info.width) // binning[0], (info.roi.height or info.height) // binning[1])
        )


@dataclass(frozen=True)
class StereoRig:
    camera: Pinhole  # the left one
    baseline: float  # metres
    principal_shift: float  # left cx less right cx: the raw shift xL − xR of a point at infinity

    @classmethod
    def from_projections(cls, left: Projection, right: Projection, width: int, height: int) -> "StereoRig":
        for side, projection in (("left", left), ("right", right)):
            p = projection.matrix
            if not np.isfinite(p).all() or p[0, 0] <= 0 or p[1, 1] <= 0:
                raise InputError(
                    f"the {side} camera is not calibrated (P = {p.ravel().tolist()}): run a stereo calibration"
                )
            if projection.size not in (None, (width, height)):
                size = "×".join(map(str, projection.size or ()))
                raise InputError(
                    f"the {side} calibration is for {size}, but the images are {width}×{height}: "
                    f"calibrate at this size, or set its binning"
                )
        (fx, _, cx, left_tx), (_, fy, cy, left_ty) = left.matrix[:2].tolist()
        (right_fx, _, right_cx, right_tx), (_, right_fy, right_cy, right_ty) = right.matrix[:2].tolist()
        if not np.allclose([right_fx, right_fy], [fx, fy], rtol=1e-3) or abs(cy - right_cy) > 1:
            values = (
                f"fx, fy, cy are {fx:g}, {fy:g}, {cy:g} on the left "
                f"and {right_fx:g}, {right_fy:g}, {right_cy:g} on the right"
            )
            raise InputError(f"the calibration is not of a rectified pair ({values}): run a stereo calibration")
        baseline, values = (left_tx - right_tx) / fx, f"left p[3] = {left_tx:g}, right p[3] = {right_tx:g}, fx = {fx:g}"
        if abs(left_ty - right_ty) > abs(left_tx - right_tx):
            raise InputError(
                f"the cameras are one above the other (right p[7] = {right_ty:g}): rectify them side by side"
            )
        if baseline == 0:
            raise InputError(f"the baseline is zero ({values}): the right p[3] must be -fx × baseline")
        if baseline < 0:
            raise InputError(f"the baseline is negative ({values}): the cameras are probably swapped")
        if not SHORTEST_BASELINE <= baseline <= LONGEST_BASELINE:
            mistake = (
                "millimetres given as metres"
                if baseline > 1
                else "metres given as millimetres, or p[3] not multiplied by fx"
            )
            raise InputError(
                f"a baseline of {baseline:g} m is not plausible ({values}): check the unit, probably {mistake}"
            )
        if abs(cx - right_cx) >= width:
            raise InputError(
                f"the principal points (cx {cx:g} and {right_cx:g}) are over an image apart: run a stereo calibration"
            )
        return cls(Pinhole(width, height, fx, fy, cx, cy), baseline, cx - right_cx)

    @classmethod
    def from_camera_infos(cls, infos: Sequence[Message], picture: np.ndarray) -> "StereoRig":
        left, right = map(Projection.from_camera_info, infos)
        return cls.from_projections(left, right, picture.shape[1], picture.shape[0])

    def least_shift(self, min_disparity: int) -> int:
        """Where the search must start to reach infinity. A minimum that the user raised stands."""
        return min_disparity if min_disparity > 0 else min(min_disparity, math.floor(self.principal_shift))
