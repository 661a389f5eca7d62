"""Opens the walls between rooms."""

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ..chance import one_of, pick
from .decor import Decor
from .room import Room
from .walls import HALF_THICKNESS, Patch, Wall

DOORWAY_CHANCES = {"door": 0.45, "arch": 0.17, "hatch": 0.04, "open": 0.26, "none": 0.08}
SHORTEST_OPENED_WALL = 0.95
HATCH_SILL = 1.0
DOOR_LEAF_CHANCE = 0.65


def connect(first: Room, second: Room, decor: Decor) -> None:
    """Open the wall that two rooms share, if they do: by a door, an arch, a hatch or entirely."""
    for axis in (0, 1):
        along = 1 - axis
        start, end = max(first.low[along], second.low[along]), min(first.high[along], second.high[along])
        adjacent = np.isclose(second.low[axis] - first.high[axis], 2 * HALF_THICKNESS)
        if adjacent and end - start >= SHORTEST_OPENED_WALL:
            _add_doorway((first.high_wall(axis), second.low_wall(axis)), along, start, end - start, decor)


def _add_doorway(faces: tuple[Wall, Wall], along: int, start: float, span: float, decor: Decor) -> None:
    """The two faces overlap for `span` metres from `start`, on the world's axis `along`."""
    rng = faces[0].scene.rng
    kind = pick(rng, DOORWAY_CHANCES)
    if kind == "none":
        return
    width = _width(rng, kind, span)
    start += rng.uniform(0, span - width)
    bottom = HATCH_SILL if kind == "hatch" else 0
    top = _top(rng, kind, decor.height)
    for wall in faces:
        offset = wall.origin[along]
        opening = Patch(start - offset, start + width - offset, bottom, top)
        wall.openings.append(opening)
        if kind == "door":
            wall.frame(opening, 0.07, decor.trim, depth=0.02 + HALF_THICKNESS, out=-HALF_THICKNESS)
    if kind == "door" and rng.random() < DOOR_LEAF_CHANCE:
        _add_open_leaf(one_of(rng, faces), width, top, decor.door)


def _width(rng: Generator, kind: str, span: float) -> float:
    if kind == "open":
        return span
    if kind == "door":
        return min(rng.uniform(0.72, 0.95), span - 0.1)
    return rng.uniform(0.4, 0.9) * span


def _top(rng: Generator, kind: str, ceiling: float) -> float:
    if kind == "door":
        return rng.uniform(2, 2.15)
    lintel = rng.choice([0, rng.uniform(0.15, 0.2 * ceiling)])
    return ceiling - lintel


def _add_open_leaf(wall: Wall, width: float, height: float, material: int) -> None:
    """It hangs in the wall's latest opening."""
    swing = wall.scene.rng.uniform(1.2, 2.6)
    direction = np.cos(swing) * wall.along + np.sin(swing) * wall.inward
    hinge = wall.point(wall.openings[-1].start, 0.02, 0.01)
    wall.scene.block(hinge, [width * direction, 0.04 * np.cross(direction, UP), height * UP], material)
