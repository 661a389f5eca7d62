"""A rig's calibration and its rectified geometry, checked for the mistakes that would give wrong metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import Pinhole
from depth_core.messages.types import Message

from .lens import Lens

POSSIBLE_BASELINES = 0.003, 10.0  # metres
LONGEST_IN_CENTIMETRES = 40  # A greater number is more likely millimetres.
SET_BASELINE = "Or set baseline to the true distance between the lenses, in metres"
# The two cameras of a rectified pair agree within these.
FOCAL_LENGTH_TOLERANCE = 1e-3  # relative
ROW_TOLERANCE = 1  # pixels of cy
NO_TURN, NO_MOVE = 1e-5, 0.01  # radians and pixels


@dataclass(frozen=True, eq=False)
class Projection:
    """One camera's 3×4 matrix P, and the image size that it holds for, if that is known."""

    matrix: np.ndarray
    size: tuple[int, int] | None
    lens: Lens | None = None  # the raw camera, if that is known
    binning: tuple[int, int] = (1, 1)  # that has been applied
    is_cropped: bool = False

    @classmethod
    def from_camera_info(cls, info: Message) -> "Projection":
        lens = lens_of(np.array(info.k, float), np.array(info.d, float), info.distortion_model, np.array(info.r, float))
        whole = cls(np.array(info.p, float).reshape(3, 4), (info.width, info.height), lens)
        roi = info.roi
        return whole.as_delivered(
            (roi.x_offset, roi.y_offset), (roi.width, roi.height), (info.binning_x, info.binning_y)
        )

    def as_delivered(self, offset: Sequence[int], extent: Sequence[int], binning: Sequence[int]) -> "Projection":
        """After CameraInfo's ROI, and then its binning. Zeros stand for none."""
        across, down = (max(factor, 1) for factor in binning)
        width, height = (part or whole for part, whole in zip(extent, self.size or (0, 0), strict=True))

        def moved(matrix: np.ndarray) -> np.ndarray:
            matrix = matrix.copy()
            matrix[:2, 2] -= offset
            matrix[:2] /= [[across], [down]]
            return matrix

        lens = self.lens and replace(self.lens, matrix=moved(self.lens.matrix))
        is_cropped = any(offset) or (width, height) != self.size
        return Projection(moved(self.matrix), (width // across, height // down), lens, (across, down), is_cropped)

    @property
    def intrinsics(self) -> np.ndarray:
        return self.matrix[:, :3]

    @property
    def moves_pixels(self) -> bool:
        """Whether its raw and rectified pictures differ."""
        lens = self.lens
        return lens is not None and not (
            lens.is_ideal
            and np.allclose(lens.rotation, np.eye(3), rtol=0, atol=NO_TURN)
            and np.allclose(lens.matrix[:2], self.intrinsics[:2], rtol=0, atol=NO_MOVE)
        )


def lens_of(matrix: np.ndarray, distortion: np.ndarray, model: str, rotation: np.ndarray) -> Lens | None:
    """From CameraInfo's K, D and R, which drivers leave as zeros if they have none."""
    rotation = rotation.reshape(3, 3) if rotation.any() else np.eye(3)
    return Lens(matrix.reshape(3, 3), distortion, model.strip().lower(), rotation) if matrix.any() else None


@dataclass(frozen=True, eq=False)
class Calibration:
    left: Projection
    right: Projection
    max_disparity: int | None = None
    is_raw_only: bool = False  # The projections are this package's choice, so they fit no pictures but its own.
    expects_raw: bool = False  # where nothing else tells
    likely_width: int | None = None  # of its pictures, if it gives no size

    @classmethod
    def from_camera_infos(cls, infos: Sequence[Message]) -> "Calibration":
        left, right = map(Projection.from_camera_info, infos)
        return cls(left, right)

    def for_pictures(self, size: tuple[int, int], colour: bool) -> "Calibration":
        """As a file gives it, which may hold several."""
        return self

    @property
    def baseline(self) -> float:
        return float((self.left.matrix[0, 3] - self.right.matrix[0, 3]) / self.left.matrix[0, 0])

    def with_baseline(self, metres: float) -> "Calibration":
        left, right = self.left.matrix.copy(), self.right.matrix.copy()
        left[0, 3], right[0, 3] = 0, -left[0, 0] * metres
        left[1, 3] = right[1, 3] = 0
        return replace(self, left=replace(self.left, matrix=left), right=replace(self.right, matrix=right))

    def check_cameras(self, width: int, height: int) -> None:
        """All but the baseline."""
        _check_calibrated("left", self.left, (width, height))
        _check_calibrated("right", self.right, (width, height))
        left, right = _Entries.of(self.left), _Entries.of(self.right)
        _check_rectified(left, right)
        _check_side_by_side(left, right)
        _check_principal_points(left, right, width)

    def baseline_values(self) -> str:
        """For messages."""
        if self.is_raw_only:
            return f"the second camera is {self.baseline:g} to the right of the first"
        left, right = _Entries.of(self.left), _Entries.of(self.right)
        return f"left p[3] = {left.tx:g}, right p[3] = {right.tx:g}, fx = {left.fx:g}"


@dataclass(frozen=True)
class StereoRig:
    camera: Pinhole  # the left one
    baseline: float  # metres
    principal_shift: float  # left cx less right cx: the raw shift xL − xR of a point at infinity

    @classmethod
    def from_projections(cls, left: Projection, right: Projection, width: int, height: int) -> "StereoRig":
        calibration = Calibration(left, right)
        calibration.check_cameras(width, height)
        check_baseline(calibration, *POSSIBLE_BASELINES)
        left_p, right_p = _Entries.of(left), _Entries.of(right)
        camera = Pinhole(width, height, left_p.fx, left_p.fy, left_p.cx, left_p.cy)
        return cls(camera, calibration.baseline, principal_shift=left_p.cx - right_p.cx)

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
            + _size_advice(projection.size, projection.binning, image_size)
        )


def _size_advice(size: tuple[int, int], binning: tuple[int, int], image_size: tuple[int, int]) -> str:
    if (size[0] * binning[0], size[1] * binning[1]) == image_size:
        return "its width and height are binned already, so set its binning to 1"
    if (2 * size[0], size[1]) == image_size:
        return "each seems to hold both views, so give one as a side-by-side picture"
    return "calibrate at this size, or set its binning"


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


def check_baseline(calibration: Calibration, shortest: float, longest: float) -> None:
    baseline, values = calibration.baseline, calibration.baseline_values()
    if baseline == 0:
        raise InputError(f"the baseline is zero ({values}): the right p[3] must be -fx × baseline. {SET_BASELINE}")
    if baseline < 0:
        raise InputError(f"the baseline is negative ({values}): swap the cameras if they are exchanged, or negate p[3]")
    if shortest <= baseline <= longest:
        return
    if baseline < min(POSSIBLE_BASELINES):
        mistake = "metres given as millimetres, or p[3] not multiplied by fx"
    elif baseline < shortest:
        mistake = "centimetres given as millimetres"
    elif baseline < LONGEST_IN_CENTIMETRES:
        mistake = "centimetres or chessboard squares given as metres"
    else:
        mistake = "millimetres given as metres"
    raise InputError(
        f"a baseline of {baseline:g} m is not plausible ({values}): check the unit, probably {mistake}. {SET_BASELINE}"
    )


def _check_principal_points(left: _Entries, right: _Entries, width: int) -> None:
    if abs(left.cx - right.cx) >= width:
        raise InputError(
            f"the principal points (cx {left.cx:g} and {right.cx:g}) are over an image apart: run a stereo calibration"
        )
