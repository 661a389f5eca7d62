"""What hangs below a room's flat ceiling: soffits, beams, vaults and lights."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP

from ..chance import pick
from .decor import Decor
from .room import Room
from .walls import Wall

PLAIN_CHANCES = {"soffits all round": 0.13, "one soffit": 0.12, "beams": 0.1, "sloping": 0.15, "flat": 0.5}
ORNATE_CHANCES = {"plain": 0.3, "dropped": 0.2, "tray": 0.24, "vault": 0.16, "coffers": 0.1}
DOWNLIGHTS_CHANCE = 0.3
LIT_COVE_CHANCE = 0.3
COVING_CHANCE = 0.4
LOWEST_CEILING = 2.25
LOWEST_SLOPING_ROOM = 3
# Boxes that cross differ in height by these metres, so that their undersides do not coincide.
SOFFIT_STAGGER, COFFER_STAGGER = 0.0002, 0.001


def plain_ceiling(room: Room, decor: Decor) -> None:
    rng = room.scene.rng
    wall = room.random_wall()
    kind = pick(rng, PLAIN_CHANCES)
    if kind == "soffits all round":
        _add_soffits(room, room.walls, decor)
    elif kind == "one soffit":
        _add_soffits(room, [wall], decor)
    elif kind == "beams":
        _add_beams(room, wall, decor)
    elif kind == "sloping" and room.height > LOWEST_SLOPING_ROOM:
        _add_slope(room, wall, decor)
    if rng.random() < DOWNLIGHTS_CHANCE:
        _add_downlights(room)


def ornate_ceiling(room: Room, decor: Decor) -> None:
    """Shapes that differ from room to room, so that one ceiling's height says little about the next."""
    rng = room.scene.rng
    wall = room.random_wall()
    kind = pick(rng, ORNATE_CHANCES)
    if kind == "plain":
        plain_ceiling(room, decor)
    elif kind == "dropped":
        _add_dropped_ceiling(room, wall, decor)
    elif kind == "tray":
        _add_tray(room, wall, decor)
    elif kind == "vault":
        _add_vault(room, wall, decor)
    else:
        _add_coffers(room, decor)
    if rng.random() < COVING_CHANCE:
        _add_coving(room, decor)


def _deepest_drop(room: Room) -> float:
    return room.height - LOWEST_CEILING


def _add_soffit(wall: Wall, index: int, drop: float, reach: float, material: int) -> None:
    wall.slab(0, wall.length, wall.height - drop + SOFFIT_STAGGER * index, wall.height, reach, material)


def _add_soffits(room: Room, walls: list[Wall], decor: Decor) -> None:
    drop = room.scene.rng.uniform(0.08, 0.12 * room.height)
    reach = room.scene.rng.uniform(0.3, 0.9)
    for index, wall in enumerate(walls):
        _add_soffit(wall, index, drop, reach, decor.ceiling)


def _add_beams(room: Room, wall: Wall, decor: Decor) -> None:
    rng = room.scene.rng
    drop = rng.uniform(0.08, 0.1 * room.height)
    timber = rng.choice([decor.ceiling, decor.trim])
    spacing = rng.uniform(0.7, 3)
    for along in np.arange(0.5, wall.length, spacing):
        wall.slab(along, along + 0.15, room.height - drop, room.height, room.span_from(wall), timber)


def _add_slope(room: Room, wall: Wall, decor: Decor) -> None:
    rng = room.scene.rng
    eaves = rng.uniform(2.3, room.height - 0.4)
    rafter = room.span_from(wall) * rng.uniform(0.4, 1) * wall.inward + (room.height - eaves) * UP
    room.scene.quad(wall.point(0, 0, eaves), wall.length * wall.along, rafter, decor.ceiling)


def _add_downlights(room: Room) -> None:
    scene, rng = room.scene, room.scene.rng
    lamp = scene.paint(np.ones(3), glow=rng.uniform(1, 8))
    side = rng.choice([0.1, 0.1, 0.66])  # spots or panels
    spacing = rng.uniform(1.3, 2.8)
    for x in np.arange(room.low[0] + 0.7, room.high[0] - 0.4, spacing):
        for y in np.arange(room.low[1] + 0.7, room.high[1] - 0.4, spacing):
            scene.box([x, y, room.height - 0.01], [side, side, 0.01], 0, lamp)


def _add_dropped_ceiling(room: Room, wall: Wall, decor: Decor) -> None:
    rng = room.scene.rng
    reach = room.span_from(wall) * rng.choice([1, rng.uniform(0.25, 0.6)])
    drop = _deepest_drop(room) * rng.uniform(0.3, 1)
    wall.slab(0, wall.length, room.height - drop, room.height, reach, decor.ceiling)


def _add_tray(room: Room, wall: Wall, decor: Decor) -> None:
    scene, rng = room.scene, room.scene.rng
    drop = min(rng.uniform(0.1, 0.6), _deepest_drop(room))
    reach = min(rng.uniform(0.3, 1.2), room.span_from(wall) / 4)
    cove = scene.paint([1, 0.9, 0.7], glow=rng.uniform(1, 3)) if rng.random() < LIT_COVE_CHANCE else decor.trim
    for index, side in enumerate(room.walls):
        _add_soffit(side, index, drop, reach, decor.ceiling)
        _add_soffit(side, index, drop * 0.4, reach + 0.06, cove)


def _add_vault(room: Room, wall: Wall, decor: Decor) -> None:
    rng = room.scene.rng
    facets = rng.choice([1, 2, 2, 12, 12])  # a single pitch, a gable or a barrel
    across = np.linspace(0, 1, facets + 1)
    rise = np.sin(np.pi * across) ** 0.6 if facets > 1 else across
    eaves = room.height - _deepest_drop(room) * rng.uniform(0.4, 1)
    outs, ups = room.span_from(wall) * across, eaves + (room.height - eaves) * rise
    profile = [wall.point(0, out, up) for out, up in zip(outs, ups, strict=True)]
    for near, far in pairwise(profile):
        room.scene.quad(near, wall.length * wall.along, far - near, decor.ceiling)


def _add_coffers(room: Room, decor: Decor) -> None:
    scene, rng = room.scene, room.scene.rng
    drop = min(rng.uniform(0.1, 0.35), _deepest_drop(room))
    spacing = rng.uniform(0.9, 2.5)
    timber = rng.choice([decor.ceiling, decor.trim, scene.textured("wood", tile=1)])
    for axis in (0, 1):
        wall = room.low_wall(axis)
        bottom = room.height - drop + COFFER_STAGGER * axis
        for along in np.arange(0, wall.length, spacing):
            wall.slab(along, along + 0.2, bottom, room.height, room.size[axis], timber)


def _add_coving(room: Room, decor: Decor) -> None:
    size = room.scene.rng.uniform(0.06, 0.25)
    for wall in room.walls:
        corner = wall.point(0, 0, room.height - size)
        room.scene.quad(corner, wall.length * wall.along, size * (wall.inward + UP), decor.trim)
