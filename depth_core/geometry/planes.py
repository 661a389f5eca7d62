"""Planes found in a depth or range image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import overload

import cv2
import mapbox_earcut
import numpy as np

from .cameras import Camera

MAX_PLANES = 40
KIND_TOLERANCE = np.radians(12)
OUTLINE_CELLS = 72


class PlaneKind(IntEnum):
    """As in msg/Plane.msg."""

    HORIZONTAL = 0
    VERTICAL = 1
    OTHER = 2
    FLOOR = 3
    CEILING = 4


@dataclass(frozen=True)
class Plane:
    id: int  # from 1; its value in the instance map
    kind: PlaneKind
    equation: (
        np.ndarray
    )  # a, b, c, d: ax + by + cz + d = 0, with a unit normal towards the sensor, so d is its distance
    outline: np.ndarray  # N×3 metres, around its largest visible piece, anticlockwise as the sensor sees it
    area: float  # square metres inside the outline

    @property
    def normal(self) -> np.ndarray:
        return self.equation[:3]

    @property
    def distance(self) -> float:
        return float(self.equation[3])

    def triangles(self) -> np.ndarray:
        """3T×3 corners that fill the outline."""
        flat = self.outline @ axes_of(self.normal).T
        return self.outline[mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32))]

    def rotated(self, rotation: np.ndarray) -> "Plane":
        return replace(
            self, equation=np.append(rotation @ self.normal, self.distance), outline=self.outline @ rotation.T
        )


@dataclass(frozen=True)
class Planes(Sequence[Plane]):
    """A sequence of planes, largest in the image first."""

    members: tuple[Plane, ...]
    instance_map: np.ndarray  # H×W uint16 of plane ids; 0 is none

    def __len__(self) -> int:
        return len(self.members)

    @overload
    def __getitem__(self, index: int) -> Plane: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Plane]: ...
    def __getitem__(self, index: int | slice) -> Plane | Sequence[Plane]:
        return self.members[index]

    def rotated(self, rotation: np.ndarray) -> "Planes":
        return replace(self, members=tuple(plane.rotated(rotation) for plane in self))


def axes_of(normal: np.ndarray) -> np.ndarray:
    """Two unit vectors in a plane, which make a right-handed frame with its normal."""
    (x, y, z), helper = normal, np.eye(3)[np.abs(normal).argmin()]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    first = cross @ helper / np.linalg.norm(cross @ helper)
    return np.stack([first, cross @ first])


def kind_of(equation: np.ndarray, up: np.ndarray, camera_height: float | None) -> PlaneKind:
    """Only a plane at the camera's known height is the floor: without that, it could be a table."""
    rise = equation[:3] @ up
    if abs(rise) < np.sin(KIND_TOLERANCE):
        return PlaneKind.VERTICAL
    if abs(rise) < np.cos(KIND_TOLERANCE):
        return PlaneKind.OTHER
    if rise < 0:
        return PlaneKind.CEILING
    return PlaneKind.FLOOR if camera_height and abs(equation[3] / camera_height - 1) < 0.1 else PlaneKind.HORIZONTAL


def outline_of(equation: np.ndarray, points: np.ndarray, mask: np.ndarray, camera: Camera) -> tuple[np.ndarray, float]:
    """The outline and area of the largest piece of `mask`, whose pixels lie at `points`.

    The mask is resampled on the plane itself, where a panorama's seam and poles do not exist.
    """
    axes, foot = axes_of(equation[:3]), -equation[3] * equation[:3]
    flat = points @ axes.T
    low, high = flat.min(0), flat.max(0)
    cell = np.maximum(high - low, 1e-3) / (OUTLINE_CELLS - 9)
    low = low - 4 * cell  # The mask may reach a little beyond the points.
    steps = np.arange(OUTLINE_CELLS, dtype=np.float32)[:, None]
    across, along = ((start + steps * size) * axis for start, size, axis in zip(low, cell, axes, strict=True))
    column, row = camera.project((foot + across).astype(np.float32)[None] + along.astype(np.float32)[:, None])
    covered = cv2.remap(mask.view(np.uint8), column, row, cv2.INTER_NEAREST)
    contours = cv2.findContours(cv2.medianBlur(covered, 3), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return np.empty((0, 3)), 0
    corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1.2, closed=True)
    signed_area = cv2.contourArea(corners, oriented=True) * cell.prod()
    corners = corners[:: 1 if signed_area > 0 else -1, 0]
    return foot + (low + corners * cell) @ axes, abs(signed_area)
