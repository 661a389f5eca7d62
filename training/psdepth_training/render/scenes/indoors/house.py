"""A storey of connected rooms, from closets to halls, furnished or empty."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ...assets.library import Assets
from ..chance import happens
from ..passers_by import add_boxes, add_people
from ..scene import Lamp, Scene
from ..styles import Style
from ..vectors import unit
from .bulky_furniture import add_bulky_furniture
from .decor import Decor, random_decor
from .doorways import connect
from .fit_out import finish_walls, fit_out
from .floor_plan import lay_out_rooms
from .furnishing import furnish
from .room import Room
from .stairs import maybe_add_stairs

HALL_CHANCE = 0.1
SUN_CHANCE = 0.25
DIM_CHANCE = 0.12  # that a busy house is lit by the robot's own lamp
ROOM_AREA_POWER = 0.7  # A room's chance of a camera grows as this power of its area.
SIGHTLINE_TRIES = 6
LANDMARK_CHANCE = 0.7  # that a camera turns to a landmark in its room
PEOPLE_PER_ROOM = 1.5  # that are tried, where robots go
FURNITURE_DENSITIES = (0.6, 2.2)
BUSY_DENSITY, UNVISITED_DENSITY = 1.5, 0.25  # factors on that, for a busy room and for one with no camera


def build_house(assets: Assets, rng: Generator, style: Style, cameras: int, empty_chance: float) -> Scene:
    scene = Scene(assets, rng, shadows=style.shadows)
    busy = happens(rng, style.busy_house_chance)
    hall = rng.random() < HALL_CHANCE
    decor = random_decor(scene, empty_chance, hall=hall, busy=busy, fittings=style.fittings)
    scene.headroom = decor.height
    _set_daylight(scene, decor)

    if hall:
        rooms = lay_out_rooms(scene, decor, size=rng.uniform(9, 26, 2), largest_room=rng.uniform(90, 400))
    else:
        rooms = lay_out_rooms(scene, decor, rng.uniform(4, 13, 2), largest_room=rng.uniform(14, style.largest_room))
    for first, second in combinations(rooms, 2):
        connect(first, second, decor)

    visited = _choose_spots(scene, rooms, cameras)
    for room in rooms:
        fit_out(room, decor)
        if not decor.empty:
            _fill(room, busy, has_camera=room in visited)
        if style.carried and room in visited:
            add_people(room, rng.poisson(PEOPLE_PER_ROOM), reach=5)
            add_boxes(room, rng.poisson(style.boxes_per_room), reach=4)
        finish_walls(room, decor)
    _turn_to_landmarks(scene, visited)
    if busy and rng.random() < DIM_CHANCE:
        _dim(scene)
    return scene


def _set_daylight(scene: Scene, decor: Decor) -> None:
    rng = scene.rng
    scene.ambient = rng.uniform(0.15, 0.9) * np.sqrt(decor.lamp_colour)
    if rng.random() < SUN_CHANCE:
        scene.sun_direction = unit(np.append(rng.normal(size=2), 0.8))
        scene.sun_power = np.full(3, rng.uniform(1, 4))


def _choose_spots(scene: Scene, rooms: list[Room], cameras: int) -> list[Room]:
    """Returns each camera's room."""
    rng = scene.rng
    weights = np.array([room.area for room in rooms]) ** ROOM_AREA_POWER
    visited = [rooms[index] for index in rng.choice(len(rooms), cameras, p=weights / weights.sum())]
    scene.spots = [room.random_point(margin=rng.uniform(0.4, 1.8)) for room in visited]
    for spot, room in zip(scene.spots, visited, strict=True):
        scene.sightlines.append(_longest(room.random_point(margin=0.1) - spot for _ in range(SIGHTLINE_TRIES)))
    return visited


def _fill(room: Room, busy: bool, has_camera: bool) -> None:
    if not has_camera:
        crowding = UNVISITED_DENSITY
    elif busy:
        add_bulky_furniture(room)
        maybe_add_stairs(room)
        crowding = BUSY_DENSITY
    else:
        crowding = 1
    furnish(room, density=room.scene.rng.uniform(*FURNITURE_DENSITIES) * crowding)


def _turn_to_landmarks(scene: Scene, visited: list[Room]) -> None:
    for camera, room in enumerate(visited):
        lines = [landmark - scene.spots[camera] for landmark in scene.landmarks if room.contains(landmark)]
        if lines and scene.rng.random() < LANDMARK_CHANCE:
            scene.sightlines[camera] = _longest(lines)


def _dim(scene: Scene) -> None:
    scene.ambient *= 0.3
    scene.lamps = [Lamp(spot + 1.5 * UP, power=np.full(3, 3), axis=np.zeros(3), radius=0.05) for spot in scene.spots]


def _longest(lines: Iterable[np.ndarray]) -> np.ndarray:
    return max(lines, key=lambda line: line @ line)
