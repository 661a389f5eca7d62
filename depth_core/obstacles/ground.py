"""Follows the ground in one frame, within bounds round the mounting, so that no table or crate is taken for it."""

from dataclasses import dataclass

import numpy as np

from .fan import Fan

STEEPEST_TILT = np.tan(np.radians(5))  # of the ground against the mounting
OFFSETS = (-0.15, 0.05)  # metres by which it may lie above the mounting's floor. A base frame is often at the axles.
STEEPEST_RAMP = 0.1  # by which it may rise or fall from that plane

SECTORS_SAMPLED = 90  # columns of the fan, at most
FLAT_ROWS = 4  # apart, between which a surface must run away from the camera
FLAT_SLOPE = 0.25
FARTHEST = 12  # metres
MOST_VOTERS, FEWEST_VOTERS = 400, 25
TOLERANCE, TOLERANCE_GROWTH = 0.025, 0.008  # metres, and more for each metre away
STIFFNESS = 0.5  # draws the plane to the mounting's, where the points leave it free
RING = 0.5  # metres from one step of the walk outwards to the next
LONGEST_STRIDE = 2  # rings that show no ground, over which a ramp may go on rising

_TILTS = np.linspace(-STEEPEST_TILT, STEEPEST_TILT, 11)
_PLANES = np.stack(np.meshgrid(_TILTS, _TILTS[::2] * 0.8, (0, -0.06, -0.12)), -1).reshape(-1, 3).astype(np.float32)


@dataclass(frozen=True)
class Ground:
    """For each column of a fan: a line from under the camera, and steps up or down from that, ring by ring."""

    height: float  # of the camera above it
    grades: np.ndarray
    steps: np.ndarray | None  # rings × columns, in metres, if it leaves the plane

    def rises(self, fan: Fan) -> np.ndarray:
        """By how much each ray climbs away from the ground in a metre."""
        return fan.slopes - self.grades

    def heights(self, ends: np.ndarray, rises: np.ndarray) -> np.ndarray:
        """Of the rays' ends."""
        with np.errstate(invalid="ignore", over="ignore"):
            heights = self.height + ends * rises
        if self.steps is not None:
            rings = (np.fmin(ends, FARTHEST) * (1 / RING)).clip(0).astype(np.intp)
            heights -= np.take_along_axis(self.steps, rings, 0)
        return heights


def ground_of(fan: Fan, ends: np.ndarray, mounting_height: float) -> Ground:
    stride = -(-len(fan.bearings) // SECTORS_SAMPLED)
    sector, along, up = _flat_points(fan, ends[:, ::stride], mounting_height)
    bearings = fan.bearings[::stride][sector]
    places = np.column_stack([along * np.cos(bearings), along * np.sin(bearings), np.ones_like(along)])
    plane = _plane_through(places, up, TOLERANCE + TOLERANCE_GROWTH * along)
    steps = _steps(sector, along, up - places @ plane, len(fan.bearings[::stride]))
    grades = plane[0] * np.cos(fan.bearings) + plane[1] * np.sin(fan.bearings)
    by_column = steps.repeat(stride, 1)[:, : len(grades)] if np.abs(steps).max() > TOLERANCE else None
    return Ground(float(mounting_height - plane[2]), grades, by_column)


def _flat_points(fan: Fan, ends: np.ndarray, mounting_height: float) -> tuple[np.ndarray, ...]:
    """Their columns, distances and heights above the mounting's floor."""
    with np.errstate(invalid="ignore"):
        heights = mounting_height + ends * fan.slopes
        run, rise = (values[FLAT_ROWS:] - values[:-FLAT_ROWS] for values in (ends, heights))
        along, up = ends[:-FLAT_ROWS], heights[:-FLAT_ROWS]
        is_flat = (np.abs(rise) < FLAT_SLOPE * run) & (run < along / 2) & (along < FARTHEST)
    is_flat &= np.abs(up) < -OFFSETS[0] + (STEEPEST_TILT + STEEPEST_RAMP) * along
    return np.nonzero(is_flat)[1], along[is_flat], up[is_flat]


def _plane_through(places: np.ndarray, up: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Its grades along x and y, and its offset. With too little ground in sight, it is the mounting's."""
    voters = slice(None, None, len(up) // MOST_VOTERS + 1)
    places, up, tolerance = places[voters], up[voters], tolerance[voters]
    votes = (1 - np.abs(_PLANES @ places.T - up) / (2 * tolerance)).clip(0).sum(1)
    plane = _PLANES[votes.argmax()]
    for widening in (2, 1, 1):
        on_it = np.abs(places @ plane - up) < widening * tolerance
        if on_it.sum() < FEWEST_VOTERS:
            return np.zeros(3, np.float32)
        chosen = places[on_it]
        plane = np.linalg.solve(chosen.T @ chosen + STIFFNESS * np.eye(3), chosen.T @ up[on_it])
        plane = plane.clip([-STEEPEST_TILT] * 2 + [OFFSETS[0]], [STEEPEST_TILT] * 2 + [OFFSETS[1]])
    return plane.astype(np.float32)


def _steps(sector: np.ndarray, along: np.ndarray, above_plane: np.ndarray, sectors: int) -> np.ndarray:
    """Walks outwards. A ring has the level that the one before it showed, so that no obstacle lifts its own ground."""
    lowest = np.full((round(FARTHEST / RING), sectors), np.inf, np.float32)
    np.minimum.at(lowest, ((along / RING).astype(int), sector), above_plane)
    steps = np.zeros((len(lowest) + 1, sectors), np.float32)
    strides = np.ones(sectors)
    for ring, level in enumerate(lowest):
        is_ground = np.abs(level - steps[ring]) < STEEPEST_RAMP * RING * strides
        steps[ring + 1] = np.where(is_ground, level, steps[ring])
        strides = np.where(np.isinf(level), np.minimum(strides + 1, LONGEST_STRIDE), 1)
    return steps
