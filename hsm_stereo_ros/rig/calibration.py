"""A rectified rig's geometry, checked for the mistakes that would give wrong metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import Pinhole
from depth_core.messages.types import Message

SHORTEST_BASELINE, LONGEST_BASELINE = 0.003, 10.0  # metres
# The two cameras of a rectified pair agree within these.
FOCAL_LENGTH_TOLERANCE = 1e-3  # relative
ROW_TOLERANCE = 1  # pixels of cy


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
        _check_calibrated("left", left, (width, height))
        _check_calibrated("right", right, (width, height))
        left_p, right_p = _Entries.of(left), _Entries.of(right)
        _check_rectified(left_p, right_p)
        _check_side_by_side(left_p, right_p)
        baseline = _plausible_baseline(left_p, right_p)
        _check_principal_points(left_p, right_p, width)
        camera = Pinhole(width, height, left_p.fx, left_p.fy, left_p.cx, left_p.cy)
        return cls(camera, baseline, principal_shift=left_p.cx - right_p.cx)

    @classmethod
    def from_camera_infos(cls, infos: Sequence[Message], picture: np.ndarray) -> "StereoRig":
        left, right = map(Projection.from_camera_info, infos)
        return cls.from_projections(left, right, picture.shape[1], picture.shape[0])

    @classmethod
    def uncalibrated(cls, width: int, height: int, least_shift: int) -> "StereoRig":
        """It gives disparity, and NaN for every depth."""
        return cls(Pinhole(width, height, math.nan, math.nan, width / 2, height / 2), math.nan, least_shift)

    @property
    def right_camera(self) -> Pinhole:
        return replace(self.camera, cx=self.camera.cx - self.principal_shift)

    def depth_at(self, disparity: np.ndarray) -> np.ndarray:
        """A disparity is the raw shift xL − xR less `principal_shift`."""
        return self._disparity_at_one_metre / disparity

    def disparity_at(self, depth: np.ndarray) -> np.ndarray:
        return self._disparity_at_one_metre / depth

    def shift_at(self, depth: np.ndarray) -> np.ndarray:
        """The raw shift xL − xR."""
        return self.disparity_at(depth) + self.principal_shift

    def depth_error(self, depth: np.ndarray, pixels: float) -> np.ndarray:
        """The share by which a depth is wrong if its disparity is wrong by so many pixels."""
        return pixels * depth / self._disparity_at_one_metre

    def least_shift(self, min_disparity: int) -> int:
        """Where the search must start to reach infinity. A minimum that the user raised stands."""
        return min_disparity if min_disparity > 0 else min(min_disparity, math.floor(self.principal_shift))

    @property
    def _disparity_at_one_metre(self) -> float:
        return self.camera.fx * self.baseline


class _Entries(NamedTuple):
    """Of a projection matrix. `tx` and `ty` are the camera's translation times its focal length."""

    fx: float
    fy: float
    cx: float
    cy: float
    tx: float
    ty: float

    @classmethod
    def of(cls, projection: Projection) -> "_Entries":
        (fx, _, cx, tx), (_, fy, cy, ty) = projection.matrix[:2].tolist()
        return cls(fx, fy, cx, cy, tx, ty)


def _check_calibrated(side: str, projection: Projection, image_size: tuple[int, int]) -> None:
    p = projection.matrix
    if not np.isfinite(p).all() or p[0, 0] <= 0 or p[1, 1] <= 0:
        raise InputError(f"the {side} camera is not calibrated (P = {p.ravel().tolist()}): run a stereo calibration")
    if projection.size is not None and projection.size != image_size:
        calibrated, given = (f"{width}×{height}" for width, height in (projection.size, image_size))
        raise InputError(
            f"the {side} calibration is for {calibrated}, but the images are {given}: "
            "calibrate at this size, or set its binning"
        )


def _check_rectified(left: _Entries, right: _Entries) -> None:
    same_focal_lengths = np.allclose([right.fx, right.fy], [left.fx, left.fy], rtol=FOCAL_LENGTH_TOLERANCE)
    if not same_focal_lengths or abs(left.cy - right.cy) > ROW_TOLERANCE:
        values = (
            f"fx, fy, cy are {left.fx:g}, {left.fy:g}, {left.cy:g} on the left "
            f"and {right.fx:g}, {right.fy:g}, {right.cy:g} on the right"
        )
        raise InputError(f"the calibration is not of a rectified pair ({values}): run a stereo calibration")


def _check_side_by_side(left: _Entries, right: _Entries) -> None:
    if abs(left.ty - right.ty) > abs(left.tx - right.tx):
        raise InputError(f"the cameras are one above the other (right p[7] = {right.ty:g}): rectify them side by side")


def _plausible_baseline(left: _Entries, right: _Entries) -> float:
    baseline = (left.tx - right.tx) / left.fx
    values = f"left p[3] = {left.tx:g}, right p[3] = {right.tx:g}, fx = {left.fx:g}"
    if baseline == 0:
        raise InputError(f"the baseline is zero ({values}): the right p[3] must be -fx × baseline")
    if baseline < 0:
        raise InputError(f"the baseline is negative ({values}): the cameras are probably swapped")
    if SHORTEST_BASELINE <= baseline <= LONGEST_BASELINE:
        return baseline
    if baseline > LONGEST_BASELINE:
        mistake = "millimetres given as metres"
    else:
        mistake = "metres given as millimetres, or p[3] not multiplied by fx"
    raise InputError(f"a baseline of {baseline:g} m is not plausible ({values}): check the unit, probably {mistake}")


def _check_principal_points(left: _Entries, right: _Entries, width: int) -> None:
    if abs(left.cx - right.cx) >= width:
        raise InputError(
            f"the principal points (cx {left.cx:g} and {right.cx:g}) are over an image apart: run a stereo calibration"
        )
