"""Divides a rectangle into bare rooms."""

import numpy as np
from numpy.random import Generator

from ..scene import Scene
from .decor import Decor, floor_material, wall_material
from .room import Room
from .walls import HALF_THICKNESS, Wall

SHORTEST_DIVIDED_SIDE = 3.2
CORRIDOR_CHANCE = 0.25
HOUSE_FLOOR_CHANCE = 0.7  # that a room has the house's floor
HOUSE_WALLS_CHANCE = 0.7
MATCHING_WALL_CHANCE = 0.9  # that a wall is like the rest of its room


def lay_out_rooms(scene: Scene, decor: Decor, size: np.ndarray, largest_room: float) -> list[Room]:
    cells = _partition(scene.rng, np.zeros(2), size, largest_room)
    return [_bare_room(scene, decor, low, high, size) for low, high in cells]


def _partition(
    rng: Generator, low: np.ndarray, high: np.ndarray, largest: float
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The low and high corners of cells of up to about `largest` square metres."""
    size = high - low
    axis = int(np.argmax(size * rng.uniform(0.6, 1.4, 2)))  # usually the longer
    if size.prod() < largest * rng.uniform(0.5, 1.3) or size[axis] < SHORTEST_DIVIDED_SIDE:
        return [(low, high)]
    cut = rng.uniform(1.1, 1.7) if rng.random() < CORRIDOR_CHANCE else size[axis] * rng.uniform(0.35, 0.65)
    first_high, second_low = high.copy(), low.copy()
    first_high[axis] = second_low[axis] = low[axis] + cut
    return _partition(rng, low, first_high, largest) + _partition(rng, second_low, high, largest)


def _bare_room(scene: Scene, decor: Decor, low: np.ndarray, high: np.ndarray, house_size: np.ndarray) -> Room:
    rng = scene.rng
    width, depth = high - low
    floor = decor.floor if rng.random() < HOUSE_FLOOR_CHANCE else floor_material(scene)
    scene.quad([*low, 0], [width, 0, 0], [0, depth, 0], floor)
    scene.quad([*low, decor.height], [width, 0, 0], [0, depth, 0], decor.ceiling)

    paint = decor.wall if rng.random() < HOUSE_WALLS_CHANCE else wall_material(scene)
    inner_low, inner_high = low + HALF_THICKNESS, high - HALF_THICKNESS
    walls = []
    for axis in (0, 1):
        for sign, edge, exterior in ((1, inner_low, low[axis] == 0), (-1, inner_high, high[axis] == house_size[axis])):
            origin = np.append(inner_low, 0)
            origin[axis] = edge[axis]
            wall = Wall(
                scene,
                origin,
                along=np.eye(3)[1 - axis],
                inward=sign * np.eye(3)[axis],
                length=(inner_high - inner_low)[1 - axis],
                height=decor.height,
                material=paint if rng.random() < MATCHING_WALL_CHANCE else wall_material(scene),
                trim=decor.trim,
                exterior=exterior,
            )
            walls.append(wall)
    return Room(scene, inner_low, inner_high, walls)
