"""Turns two raw cameras into a pair of pinholes whose rows line up, and resamples their pictures."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from depth_core.errors import InputError

from .calibration import NO_MOVE, NO_TURN, Calibration, Projection
from .lens import Lens, intrinsic_matrix, is_rotation

MARGIN = np.ones((5, 5), np.uint8)  # beside a border, where a match would rest on made-up pixels
WIDEST_CONVERGENCE = np.radians(60)


@dataclass(frozen=True, eq=False)
class RawRig:
    """As a stereo calibration gives it: a point's place in the second camera is `rotation` · first + `translation`."""

    first: Lens
    second: Lens
    rotation: np.ndarray
    translation: np.ndarray  # metres
    size: tuple[int, int] | None

    def __post_init__(self) -> None:
        if fault := self.first.fault or self.second.fault:
            raise InputError(fault)
        if not is_rotation(self.rotation) or self.rotation[2, 2] < np.cos(WIDEST_CONVERGENCE):
            raise InputError("the rotation between the cameras is not that of a stereo pair: run a stereo calibration")
        if not 0 < np.abs(self.translation).max() < 1e6:
            raise InputError(f"the cameras are {self.translation.tolist()} apart: run a stereo calibration")

    def left_first(self) -> "RawRig":
        """For a file that holds both, whose order the user cannot change."""
        if self.translation[0] <= 0:
            return self
        return RawRig(self.second, self.first, self.rotation.T, -self.rotation.T @ self.translation, self.size)

    def calibration(self) -> Calibration:
        """The rectified views keep the detail that the raw ones have in their middles."""
        # The rotations depend on neither the lenses nor the size.
        ideal = np.eye(3), np.zeros(5)
        first_turn, second_turn, *_ = cv2.stereoRectify(
            *ideal, *ideal, (2, 2), self.rotation, self.translation.reshape(3, 1)
        )
        lenses = replace(self.first, rotation=first_turn), replace(self.second, rotation=second_turn)
        left, right = (lens.matrix for lens in lenses) if _are_aligned(*lenses) else [_shared_pinhole(*lenses)] * 2
        offset = right.diagonal() * (second_turn @ self.translation) * [1, 1, 0]
        return Calibration(
            Projection(np.column_stack([left, np.zeros(3)]), self.size, lenses[0]),
            Projection(np.column_stack([right, offset]), self.size, lenses[1]),
            is_raw_only=True,
            expects_raw=True,
        )


def _are_aligned(left: Lens, right: Lens) -> bool:
    difference = np.abs(left.matrix - right.matrix)
    difference[0, 2] = 0  # Principal points may differ along a row.
    return difference.max() < NO_MOVE and all(
        lens.is_ideal and np.abs(lens.rotation - np.eye(3)).max() < NO_TURN for lens in (left, right)
    )


def _shared_pinhole(*lenses: Lens) -> np.ndarray:
    focal_length = float(np.mean([lens.matrix.diagonal()[:2] for lens in lenses]))
    # Each lens's axis stays at its pixel, as nearly as both can.
    centres = [lens.matrix[:2, 2] - focal_length * lens.rotation[:2, 2] / lens.rotation[2, 2] for lens in lenses]
    return intrinsic_matrix(focal_length, focal_length, *np.mean(centres, 0))


class Rectification:
    """The maps for one calibration and picture size. Only `unseen` keeps state, and one thread calls that."""

    def __init__(self, calibration: Calibration, size: tuple[int, int]) -> None:
        cameras = calibration.left, calibration.right
        lenses = [camera.lens or Lens(camera.intrinsics, np.zeros(0), "") for camera in cameras]
        self.turn = lenses[0].rotation
        self._maps = [lens.source_map(camera.intrinsics, size) for lens, camera in zip(lenses, cameras, strict=True)]
        self._left_border, self._right_border = map(_border, lenses, cameras, self._maps)
        self._right_has_border = bool(self._right_border.any())
        self.leaves_borders = self._right_has_border or bool(self._left_border.any())
        self._left_unseen: tuple[np.ndarray, np.ndarray] | None = None  # for the last mask
        self._columns = np.arange(size[0], dtype=np.float32)
        self._rows = np.repeat(np.arange(size[1], dtype=np.float32)[:, None], size[0], 1)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _resampled(left, self._maps[0]), _resampled(right, self._maps[1])

    def unseen(self, masked: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """Rectified left pixels that are `masked` in the raw picture, or lie outside what either camera sees."""
        if self._left_unseen is None or self._left_unseen[0] is not masked:
            moved = cv2.remap(masked.view(np.uint8), *self._maps[0], cv2.INTER_NEAREST)
            self._left_unseen = masked, (moved | self._left_border).view(bool)
        if not self._right_has_border:
            return self._left_unseen[1]
        match_is_outside = cv2.remap(self._right_border, self._columns - shift, self._rows, cv2.INTER_NEAREST)
        return self._left_unseen[1] | match_is_outside.view(bool)


def _resampled(rgb: np.ndarray, source: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    # Four channels take a third less time than three, even with both conversions.
    rgba = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
    # A black border would be an edge that both views share, and so would match.
    moved = cv2.remap(rgba, *source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB)


def _border(lens: Lens, camera: Projection, source: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """1 for the rectified pixels that have no raw one."""
    columns, rows = source
    height, width = columns.shape
    is_inside = (np.abs(columns - (width - 1) / 2) <= width / 2) & (np.abs(rows - (height - 1) / 2) <= height / 2)
    (fx, _, cx), (_, fy, cy) = camera.intrinsics[:2].tolist()
    x, y = (np.arange(width, dtype=np.float32) - cx) / fx, (np.arange(height, dtype=np.float32)[:, None] - cy) / fy
    axis_x, axis_y, axis_z = lens.rotation[:, 2].tolist()
    is_inside &= axis_x * x + axis_y * y + axis_z > float(np.cos(lens.widest_angle())) * np.sqrt(x * x + y * y + 1)
    return cv2.dilate((~is_inside).view(np.uint8), MARGIN)
