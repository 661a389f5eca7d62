"""Warehouses, corridors, workshops, concourses and car parks."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ...assets.catalogue import CHAIR, GOODS, PLANT, SEATING, SOFA, STORAGE, TABLE, VEHICLE
from ...assets.library import Assets
from ...assets.textures import colour, neutral
from ..chance import one_of, pick
from ..frontage import Frontage
from ..indoors.stairs import GOING, RISE
from ..passers_by import add_boxes, add_people, park, scatter
from ..scene import Scene
from .roofs import add_ceiling, add_lights, add_vault
from .shell import Hall, add_floor_lines, add_steps, add_walls, choose_spots, empty_hall

RACK_BAY, RACK_DEPTH = 2.7, 1.1
PARKING_BAY = np.array([2.6, 5.2])
VAULT_CHANCE = 0.6
GALLERY_CHANCE = 0.65
BARE_CHANCE = 0.2  # that a workshop has no furniture


def build_hall(assets: Assets, rng: Generator, cameras: int) -> Scene:
    scene = Scene(assets, rng)
    pick(rng, {_warehouse: 0.22, _corridors: 0.18, _workshop: 0.36, _concourse: 0.24})(scene, cameras)
    return scene


def build_car_park(assets: Assets, rng: Generator, cameras: int) -> Scene:
    scene = Scene(assets, rng)
    hall = empty_hall(scene, rng.uniform([16, 16], [50, 34]), rng.uniform(2.4, 3.2), drop_chance=0)
    add_walls(hall.walls, hall.height)
    add_ceiling(hall, services=True)
    add_floor_lines(hall)
    _add_columns(hall, spacing=3 * PARKING_BAY[0])
    choose_spots(hall, cameras)
    filled = rng.uniform(0.15, 0.7)
    for wall in hall.walls[:2]:
        for along in wall.every(PARKING_BAY[0]):
            if rng.random() < filled:
                park(hall, assets.model(rng, VEHICLE), wall.point(along, PARKING_BAY[1] / 2), np.pi / 2)
    add_people(hall, int(rng.integers(4)), reach=12)
    return scene


def _warehouse(scene: Scene, cameras: int) -> None:
    rng = scene.rng
    hall = empty_hall(scene, rng.uniform([15, 10], [55, 35]), rng.uniform(3.5, 11), drop_chance=0.25)
    add_walls(hall.walls, hall.height)
    add_ceiling(hall, services=True)
    add_floor_lines(hall)
    first_wall = hall.walls[0]
    start, length = hall.size[0] * rng.uniform([0.05, 0.3], [0.3, 0.65])
    steel = [scene.paint(colour(rng, darkest=0.3)) for _ in range(2)]
    loads = [
        scene.paint(np.array([0.72, 0.56, 0.38]) * rng.uniform(0.7, 1.2)),
        *(scene.any_material() for _ in range(4)),
    ]
    top, shelf = rng.uniform([1.6, 0.5], [0.75 * hall.height, 1.6])
    for out in np.arange(0.3, hall.size[1] * rng.uniform(0.2, 1), RACK_DEPTH + rng.uniform(1.3, 4))[:6]:
        rack = first_wall.part(start, length // RACK_BAY * RACK_BAY, out)
        if hall.claim(rack.point(rack.length / 2, RACK_DEPTH / 2), np.array([rack.length, RACK_DEPTH]), 0):
            _add_rack(rack, np.arange(0.12, top, shelf)[:5], steel, loads)
    choose_spots(hall, cameras)
    scatter(hall, GOODS, int(rng.integers(5, 35)), reach=18)
    add_boxes(hall, int(rng.integers(20)), reach=18)
    add_people(hall, int(rng.integers(7)), reach=15)


def _corridors(scene: Scene, cameras: int) -> None:
    """They are what is left between solid blocks."""
    rng = scene.rng
    hall = empty_hall(scene, rng.uniform([14, 8], [45, 22]), rng.uniform(2.3, 3.6), drop_chance=0)
    walls = hall.walls
    edges = [np.linspace(0, side, rng.integers(2, 4)) for side in hall.size]
    for spans in product(*map(pairwise, edges)):
        low, high = np.transpose(spans) + rng.uniform(0.7, 1.7, (2, 2)) * [[1], [-1]]
        low -= 2 * (low < 2) * rng.integers(2, size=2)  # Some reach the outer wall, and make dead ends.
        if (high - low > 1).all():
            hall.footprints.append((low, high))
            walls += Frontage.round_block(scene, low, high)
    add_walls(walls, hall.height)
    add_ceiling(hall, services=not rng.integers(4))
    choose_spots(hall, cameras)
    scatter(hall, f"{CHAIR}|{PLANT}|{STORAGE}|{GOODS}", int(rng.integers(12)), reach=10)
    add_boxes(hall, int(rng.integers(8)), reach=8)
    add_people(hall, int(rng.integers(9)), reach=12)


def _workshop(scene: Scene, cameras: int) -> None:
    """Or a laboratory, an open office or a lobby."""
    rng = scene.rng
    hall = empty_hall(scene, 2 ** rng.uniform([2.4, 2.2], [5, 4.3]), 2 ** rng.uniform(1.35, 2.6), drop_chance=0.3)
    add_walls(hall.walls, hall.height)
    add_ceiling(hall, services=bool(rng.integers(3)))
    add_floor_lines(hall)
    if rng.integers(2):
        _add_columns(hall, rng.uniform(4, 9))
    choose_spots(hall, cameras)
    if rng.random() > BARE_CHANCE:
        for kind in (CHAIR, TABLE, f"{STORAGE}|{SOFA}|{PLANT}", GOODS):
            scatter(hall, kind, int(rng.integers(9)), reach=14)
        add_people(hall, int(rng.integers(7)), reach=10)
    add_boxes(hall, int(rng.integers(16)), reach=10)


def _concourse(scene: Scene, cameras: int) -> None:
    rng = scene.rng
    hall = empty_hall(scene, rng.uniform([30, 14], [110, 55]), rng.uniform(7, 18), drop_chance=0.35)
    add_walls(hall.walls, hall.height)
    if rng.random() < VAULT_CHANCE:
        add_vault(hall)
    else:
        add_ceiling(hall, services=bool(rng.integers(2)))
    add_floor_lines(hall)
    level = rng.uniform(3.2, 5.5)
    for wall in hall.walls:
        if rng.random() < GALLERY_CHANCE:
            _add_gallery(hall, wall, level)
    scene.headroom = level
    choose_spots(hall, cameras)
    add_people(hall, int(rng.integers(4, 60)), reach=25)
    scatter(hall, SEATING, int(rng.integers(20)), reach=20)
    add_boxes(hall, int(rng.integers(10)), reach=25)


def _add_columns(hall: Hall, spacing: float) -> None:
    scene, rng = hall.scene, hall.scene.rng
    size = np.array([*rng.uniform(0.3, 0.8, 2), hall.height])
    material = scene.paint(neutral(rng))
    for x, y in product(*(np.arange(spacing, side - 1, spacing) for side in hall.size)):
        if hall.claim(base := np.array([x, y, 0]), size, 0):
            scene.box(base, size, 0, material)


def _add_rack(rack: Frontage, levels: np.ndarray, steel: list[int], loads: list[int]) -> None:
    rng = rack.scene.rng
    filled, headroom = rng.uniform(0.3, 1), levels[1] - levels[0] if len(levels) > 1 else 1
    for along, out in product(np.arange(0, rack.length + 1, RACK_BAY), (0, RACK_DEPTH - 0.08)):
        rack.slab((along - 0.04, along + 0.04), (out, out + 0.08), (0, levels[-1] + headroom), steel[0])
    for level in levels:
        rack.band((0, RACK_DEPTH), (level - 0.1, level), steel[1])
        for along in rack.every(RACK_BAY / 2):
            if rng.random() < filled:
                size = rng.uniform(0.5, 0.9, 3) * [RACK_BAY / 2, RACK_DEPTH, headroom]
                rack.scene.box(rack.point(along, RACK_DEPTH / 2, level), size, 0, one_of(rng, loads))


def _add_gallery(hall: Hall, wall: Frontage, level: float) -> None:
    """An upper floor on columns, with shops beneath it, and perhaps stairs up to it."""
    scene, rng = hall.scene, hall.scene.rng
    depth = hall.size.min() * rng.uniform(0.1, 0.3)
    stone = scene.paint(neutral(rng, 0.2))
    wall.band((0, depth), (level, level + rng.uniform(0.4, 0.9)), stone)
    wall.railing(depth - 0.1, level + 0.6, scene.paint(neutral(rng, 0.1)))
    radius = rng.uniform(0.12, 0.45)
    for along in wall.every(rng.uniform(4, 8)):
        if hall.claim(base := wall.point(along, depth - radius), np.full(2, 2 * radius), 0):
            scene.column(base, radius, level * UP, stone, sides=8)
        shop = scene.textured("collage", "facade", "photo", glow=rng.choice([0, 0.6, 1.5]))
        scene.quad(wall.point(along - 1.8, 0.06, 0.2), 3.6 * wall.along, 2.6 * UP, shop)
    low, high = np.sort([wall.point(0, 0), wall.point(wall.length, depth)], 0)[:, :2]
    add_lights(replace(hall, low=low, high=high), level - 0.05)
    stairs = wall.part(rng.uniform(0, wall.length - 5), rng.uniform(1.5, 5), depth)
    low, high = np.sort([stairs.point(0, 0), stairs.point(stairs.length, level / RISE * GOING)], 0)[:, :2]
    if rng.integers(2) and hall.claim((low + high) / 2, high - low, 0):
        add_steps(stairs, level, level, stone)
