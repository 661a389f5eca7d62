"""Furniture that is built from boxes to fit a wall."""

from itertools import pairwise

import numpy as np

from ...assets.textures import neutral
from ..chance import one_of
from .placing import litter
from .room import Room
from .walls import Patch, Wall

SIDEBOARD_HEIGHT, WORKTOP_HEIGHT = 0.5, 0.9
CABINET_DOOR_WIDTH = 0.5  # at most
WOODEN_CABINETS_CHANCE = 0.55
WALL_CABINETS_CHANCE = 0.6  # above a worktop
BOOKS_CHANCE = 0.6  # in each slot of a shelf
DIVIDERS_PER_SHELF = 12


def add_cabinets(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    wardrobe_height = rng.uniform(1.9, 2.6)
    height = rng.choice([SIDEBOARD_HEIGHT, WORKTOP_HEIGHT, WORKTOP_HEIGHT, wardrobe_height])
    depth = rng.uniform(0.4, 0.65)
    area = _claim_by_wall(room, wall, rng.uniform(0.9, 3.5), depth, height)
    if area is None:
        return
    if rng.random() < WOODEN_CABINETS_CHANCE:
        front = scene.textured("wood", tile=1)
    else:
        front = scene.paint(neutral(rng, 0.2), gloss=0.05)
    dark = scene.paint(neutral(rng, 0.1) * 0.5)
    _add_cabinet_row(wall, area, depth, front, dark, plinth=0.08)
    if height == WORKTOP_HEIGHT and rng.random() < WALL_CABINETS_CHANCE:
        _add_cabinet_row(wall, Patch(area.start, area.end, bottom=1.45, top=2.25), 0.33, front, dark, plinth=0)
    if height <= WORKTOP_HEIGHT:
        worktop = scene.textured("plaster", "wood", "carpet", tile=0.7, gloss=0.1)
        wall.slab(area.start, area.end, height, height + 0.03, depth, worktop)
        litter(scene, wall.point(area.middle, depth / 2, height + 0.03), np.array([area.width, depth, 0]), wall.yaw)


def add_bookcase(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    depth = rng.uniform(0.28, 0.5)
    area = _claim_by_wall(room, wall, width=rng.uniform(0.7, 2.2), depth=depth, height=rng.uniform(1, 2.4))
    if area is None:
        return
    board = scene.textured("wood", "plaster", tile=1)
    covers = [scene.any_material() for _ in range(6)]
    wall.frame(area, 0.025, board, depth)
    for level in np.arange(0.05, area.top - 0.25, rng.uniform(0.3, 0.45)):
        wall.slab(area.start, area.end, level, level + 0.025, depth, board)
        for start, end in pairwise(np.sort(rng.uniform(area.start, area.end, DIVIDERS_PER_SHELF))):
            if rng.random() < BOOKS_CHANCE:
                top = level + rng.uniform(0.1, 0.28)
                wall.slab(start, end, level, top, depth * rng.uniform(0.5, 0.95), one_of(rng, covers))


def add_bed(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    area = _claim_by_wall(room, wall, width=rng.uniform(1, 2), depth=2.05, height=rng.uniform(0.9, 1.4))
    if area is None:
        return
    top = rng.uniform(0.45, 0.68)
    linen = scene.paint(neutral(rng, 0.7))
    headboard = scene.textured("wood", "carpet", tile=1)
    wall.slab(area.start - 0.05, area.end + 0.05, 0, area.top, 0.06, headboard)
    wall.slab(area.start, area.end, 0.05, top, 2.02, linen)
    blanket_length = rng.uniform(0.6, 1.5)
    wall.slab(area.start - 0.02, area.end + 0.02, 0.15, top + 0.03, blanket_length, scene.any_material(), out=0.56)
    for start, end in pairwise(np.linspace(area.start, area.end, 3)):  # two pillows
        scene.column(wall.point(start + 0.06, 0.25, top + 0.04), 0.16, (end - start - 0.12) * wall.along, linen)


def _claim_by_wall(room: Room, wall: Wall, width: float, depth: float, height: float) -> Patch | None:
    area = wall.reserve(min(width, wall.length - 0.15), 0, min(height, wall.height - 0.02))
    return area if area and room.claim_before(wall, area, depth) else None


def _add_cabinet_row(wall: Wall, area: Patch, depth: float, front: int, dark: int, plinth: float) -> None:
    """A carcass, a dark layer that shows between the doors, and the doors with their handles."""
    bottom = area.bottom + plinth
    handle_level = (bottom + area.top) / 2
    wall.slab(area.start, area.end, area.bottom, area.top, depth - 0.03, front)
    wall.slab(area.start + 0.02, area.end - 0.02, bottom, area.top - 0.02, depth - 0.025, dark)
    doors = int(area.width / CABINET_DOOR_WIDTH) + 1
    for start, end in pairwise(np.linspace(area.start, area.end, doors + 1)):
        wall.slab(start + 0.006, end - 0.006, bottom, area.top - 0.02, 0.02, front, out=depth - 0.03)
        wall.slab(start + 0.04, start + 0.055, handle_level, handle_level + 0.12, 0.03, dark, out=depth - 0.01)
