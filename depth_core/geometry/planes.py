"""Planes found in a depth or range image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import overload

import mapbox_earcut
import numpy as np

MAX_PLANES = 40  # in a frame
KIND_TOLERANCE = np.radians(12)  # by which a horizontal or vertical plane may lean
FLOOR_TOLERANCE = 0.1  # of the camera's height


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
    equation: np.ndarray  # a, b, c, d of ax + by + cz + d = 0. The unit normal faces the sensor, so d is its distance.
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
        equation = np.append(rotation @ self.normal, self.distance)
        return replace(self, equation=equation, outline=self.outline @ rotation.T)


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
    x, y, z = normal
    cross_with_normal = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    least_aligned_axis = np.eye(3)[np.abs(normal).argmin()]
    first = cross_with_normal @ least_aligned_axis
    first = first / np.linalg.norm(first)
    return np.stack([first, cross_with_normal @ first])


def kind_of(equation: np.ndarray, up: np.ndarray, camera_height: float | None) -> PlaneKind:
    """Only a plane at the camera's known height is the floor: without that, it could be a table."""
    rise = equation[:3] @ up
    if abs(rise) < np.sin(KIND_TOLERANCE):
        return PlaneKind.VERTICAL
    if abs(rise) < np.cos(KIND_TOLERANCE):
        return PlaneKind.OTHER
    if rise < 0:
        return PlaneKind.CEILING
    if camera_height and abs(equation[3] / camera_height - 1) < FLOOR_TOLERANCE:
        return PlaneKind.FLOOR
    return PlaneKind.HORIZONTAL
