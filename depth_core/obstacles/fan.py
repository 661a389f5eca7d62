"""A camera's view as a level fan of rays: each column has one bearing, and each row one slope."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ..geometry.cameras import Camera

BEAM = np.radians(1)  # the width of each
STEEPEST = np.radians(72)  # Steeper rays mostly meet only the robot itself and the ceiling.
LEAST_HEIGHT = 0.5  # of the tallest beam's. One that grazes a corner of the picture is left out.
ROTATION_DIGITS = 4  # A mounting that changes by less keeps its fan.
BORDER_POINTS = 33


@dataclass(frozen=True, eq=False)
class Fan:
    """Rows rise from the lowest, and columns turn anticlockwise. Each beam has `per_beam` columns."""

    first_beam: int  # its bearing, in multiples of `BEAM`
    per_beam: int
    bearings: np.ndarray  # of the columns, in radians
    slopes: np.ndarray  # of the rows, as a column
    in_view: np.ndarray
    along_floor: np.ndarray  # metres for each unit of the camera's own distance; NaN out of view
    _pixels: np.ndarray  # each ray's column and row in the picture

    @staticmethod
    def of(camera: Camera, to_level: np.ndarray, to_nadir: bool = False) -> "Fan":
        """`to_level` turns the camera's axes to x ahead and z up."""
        return _fan(camera, tuple(to_level.round(ROTATION_DIGITS).ravel().tolist()), to_nadir)

    def sampled(self, image: np.ndarray) -> np.ndarray:
        if image.dtype == bool:
            return self.sampled(image.view(np.uint8)).view(bool)
        return cv2.remap(image, self._pixels, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)

    @property
    def is_all_round(self) -> bool:
        return len(self.bearings) == round(2 * np.pi / BEAM) * self.per_beam

    @property
    def columns(self) -> np.ndarray:
        """Of the picture."""
        return self._pixels[..., 0]

    def by_beam(self, values: np.ndarray) -> np.ndarray:
        """With an axis for the beams, and one for their columns, in place of the last."""
        return values.reshape(*values.shape[:-1], -1, self.per_beam)

    def points_by_beam(self, ends: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """A row for each beam, with the ends of its chosen rays, and +Inf for the others."""
        return cv2.transpose(np.where(chosen, ends, np.float32(np.inf))).reshape(-1, self.per_beam * len(ends))


def unknown_as_far(ranges: np.ndarray) -> np.ndarray:
    """Beams as a column for OpenCV's morphology, in which NaN has no order."""
    return np.where(np.isnan(ranges), np.inf, ranges).astype(np.float32)[:, None]


@lru_cache(maxsize=4)
def _fan(camera: Camera, rotation: tuple[float, ...], to_nadir: bool) -> Fan:
    to_level = np.reshape(rotation, (3, 3))
    per_beam = 2 if camera.sees_all_round else 4  # about a ray for each pixel or two
    beams, elevations = _extent(camera, to_level, BEAM / per_beam, -np.pi / 2 if to_nadir else -STEEPEST)
    bearings = BEAM * (beams[:, None] + (np.arange(per_beam) + 0.5) / per_beam - 0.5).ravel()
    slopes = np.tan(elevations)[:, None]
    level = np.stack(np.broadcast_arrays(np.cos(bearings), np.sin(bearings), slopes), 2)
    rays = level.astype(np.float32) @ to_level.astype(np.float32)
    pixels = np.stack(camera.project(rays), 2).round()
    is_inside = (pixels >= 0) & (pixels < (camera.width, camera.height))
    in_view = (is_inside[..., 0] & is_inside[..., 1]) | camera.sees_all_round
    along_floor = np.divide(1, camera.distance_to(rays), np.full(in_view.shape, np.nan, np.float32), where=in_view)

    heights = in_view.reshape(len(slopes), -1, per_beam).all(2).sum(0)
    first, last = np.flatnonzero(heights >= LEAST_HEIGHT * heights.max())[[0, -1]]
    kept = slice(first * per_beam, (last + 1) * per_beam)
    return Fan(
        first_beam=int(beams[first]),
        per_beam=per_beam,
        bearings=bearings[kept].astype(np.float32),
        slopes=slopes.astype(np.float32),
        in_view=in_view[:, kept].copy(),
        _pixels=pixels[:, kept].clip(0, max(camera.width, camera.height)).astype(np.int16),
        along_floor=along_floor[:, kept].copy(),
    )


def _extent(camera: Camera, to_level: np.ndarray, step: float, lowest: float) -> tuple[np.ndarray, np.ndarray]:
    """The beams and the elevations that the picture spans. No row is exactly level."""
    half_turn = round(np.pi / BEAM)
    first, last, highest = -half_turn, half_turn - 1, STEEPEST
    if not camera.sees_all_round:
        column, row = (np.linspace(0, side - 1, BORDER_POINTS) for side in (camera.width, camera.height))
        x, y, z = to_level @ camera.directions(column[None], row[:, None]).reshape(-1, 3).T
        beams, elevations = np.arctan2(y, x) / BEAM, np.arctan2(z, np.hypot(x, y)).clip(lowest, highest)
        first, last = round(beams.min()), min(round(beams.max()), last)
        lowest, highest = elevations.min(), elevations.max()
    return np.arange(first, last + 1), step * (np.arange(np.floor(lowest / step + 1e-9), highest / step + 1) + 0.5)
