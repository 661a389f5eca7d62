"""A large building's floor, with any drop in it, and its walls."""

from dataclasses import dataclass

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.textures import colour, neutral
from ..chance import one_of
from ..floor import Floor
from ..frontage import Frontage
from ..indoors.stairs import GOING, RISE
from ..scene import Scene
from ..vectors import about_z

FLOOR_TEXTURES = ("tiles", "tiles", "plaster", "plaster", "asphalt", "carpet", "planks", "grass")
PAINTED_FLOOR_CHANCE = 0.2
POLISHED_CHANCE = 0.45
STAIRS_CHANCE = 0.55  # that a drop is a flight of stairs, and not a dock or a platform's edge
CAMERA_AT_DROP_CHANCE = 0.65
SIGHTLINE = 8


@dataclass(eq=False)
class Hall(Floor):
    height: float
    drop: Frontage | None = None  # an edge that faces the solid floor

    @property
    def walls(self) -> list[Frontage]:
        return Frontage.round_block(self.scene, self.low, self.high, inward=True)


def empty_hall(scene: Scene, size: np.ndarray, height: float, drop_chance: float) -> Hall:
    rng = scene.rng
    scene.headroom = height
    scene.ambient = rng.uniform(0.2, 0.9) * rng.uniform(0.88, 1, 3)
    hall = Hall(scene, np.zeros(2), size, height)
    gloss = rng.uniform(0.02, 0.16) * (rng.random() < POLISHED_CHANCE)
    if rng.random() < PAINTED_FLOOR_CHANCE:
        surface = scene.paint(colour(rng, 0.8, 0.25), gloss=gloss)
    else:
        surface = scene.textured(*FLOOR_TEXTURES, tile=2.5, gloss=gloss)
    if rng.random() < drop_chance:
        _add_floor_with_drop(hall, surface)
    else:
        _add_slab(scene, hall.low, hall.high, 1, surface)
    return hall


def choose_spots(hall: Hall, cameras: int) -> None:
    scene, rng = hall.scene, hall.scene.rng
    for _ in range(cameras):
        spot = hall.free_point(margin=0.5)
        sightline = about_z(rng.uniform(0, 2 * np.pi)) @ [SIGHTLINE, 0, 0]
        if hall.drop and rng.random() < CAMERA_AT_DROP_CHANCE:
            at_drop = hall.drop.point(rng.uniform(0, hall.drop.length), 2 ** rng.uniform(-1, 1.7))
            if hall.is_free(at_drop[:2] - 0.4, at_drop[:2] + 0.4):
                spot, sightline = at_drop, -SIGHTLINE * hall.drop.out
        scene.spots.append(spot)
        scene.sightlines.append(sightline)


def add_walls(walls: list[Frontage], height: float) -> None:
    """In one style, with skirting, pilasters, doors, windows and notices."""
    scene, rng = walls[0].scene, walls[0].scene.rng
    if rng.integers(2):
        face = scene.paint(neutral(rng, 0.5))
    else:
        face = scene.textured("plaster", "bricks", "planks", "tiles", "wallpaper", tile=2.2)
    dado, door = scene.any_material(), scene.any_material()
    dado_height, bay = rng.choice([0.1, 0.1, 1.1, 2]), rng.uniform(3, 8)
    pilaster = rng.choice([0, 0.15, 0.5])
    window = scene.textured("view", glow=rng.uniform(1, 5))
    sill = rng.uniform(0.3, 0.6) * height
    for wall in walls:
        wall.band((-0.2, 0), (0, height), face if rng.integers(5) else scene.any_material())
        wall.band((0, 0.02), (0, dado_height), dado)
        has_windows = not rng.integers(3)
        for along in wall.every(bay):
            end = min(along + 0.7 * bay, wall.length)
            if pilaster:
                wall.slab((along - 0.5, along), (0, pilaster), (0, height), face)
            if has_windows:
                scene.quad(wall.point(along, 0.03, sill), (end - along) * wall.along, 0.3 * height * UP, window)
        for along in rng.uniform(0, max(wall.length - 2, 0), rng.poisson(wall.length / 5)):
            width = one_of(rng, [0.9, 0.9, 1.8])
            if rng.integers(2):
                wall.slab((along, along + width), (0, 0.05), (0, 2.1), door)
            else:
                bottom = rng.uniform(0.8, 1.6)
                notice = scene.textured("collage", "photo")
                wall.slab((along, along + width), (0, 0.04), (bottom, bottom + rng.uniform(0.4, 1)), notice)


def add_floor_lines(hall: Hall) -> None:
    """Painted lines, which must not be taken for the feet of walls."""
    scene, rng = hall.scene, hall.scene.rng
    paint = scene.paint(neutral(rng, 0.7) * [1, 1, rng.choice([1, 0.2])])
    for _ in range(rng.choice([0, 0, 10, 30])):
        base, size = hall.random_point(0), np.array([rng.uniform(2, 14), rng.choice([0.06, 0.12, 0.12, 1]), 0.003])
        size[:2] = rng.permutation(size[:2])
        if hall.is_free(base[:2] - size[:2] / 2, base[:2] + size[:2] / 2):
            scene.box(base, size, 0, paint)


def add_steps(top: Frontage, level: float, rise: float, material: int) -> None:
    """They descend by `rise`, out from an edge at `level`."""
    nosing = top.scene.paint(neutral(top.scene.rng, 0.05))
    for step in range(1, int(rise / RISE) + 1):
        tread = level - step * RISE
        top.band(((step - 1) * GOING, step * GOING), (level - rise - RISE, tread), material)
        top.band((step * GOING - 0.05, step * GOING + 0.005), (tread - 0.03, tread + 0.003), nosing)


def _add_floor_with_drop(hall: Hall, surface: int) -> None:
    scene, rng = hall.scene, hall.scene.rng
    is_stairs = rng.random() < STAIRS_CHANCE
    depth = rng.uniform(1, 3.2) if is_stairs else rng.uniform(0.4, 1.6)
    wanted = [rng.uniform(1.2, 5), depth / RISE * GOING + 1.5] if is_stairs else rng.uniform([3, 2], [40, 8])
    size = np.minimum(wanted, hall.size * [0.9, 0.5])
    low = rng.uniform([0, 0.3 * hall.size[1]], hall.size - size)
    high = low + size
    length, width = hall.high
    before, behind = ([0, 0], [length, low[1]]), ([0, high[1]], [length, width])
    for first, last in (before, behind, ([0, low[1]], [low[0], high[1]]), ([high[0], low[1]], [length, high[1]])):
        _add_slab(scene, np.array(first), np.array(last), depth, surface)
    below = surface if rng.integers(2) else scene.textured(*FLOOR_TEXTURES, tile=2)
    scene.quad([*low, -depth], [size[0], 0, 0], [0, size[1], 0], below)
    hall.footprints.append((low, high))
    hall.drop, *other_edges = Frontage.round_block(scene, low, high)
    metal = scene.paint(neutral(rng, 0.1))
    if is_stairs:
        add_steps(Frontage.round_block(scene, low, high, inward=True)[0], 0, depth, below)
    if is_stairs or not rng.integers(4):
        for edge in other_edges:
            edge.railing(0, 0, metal)
    if rng.integers(2):
        hall.drop.band((0, rng.uniform(0.05, 0.4)), (0, 0.003), scene.paint([0.85, 0.75, rng.uniform(0.1, 0.8)]))


def _add_slab(scene: Scene, low: np.ndarray, high: np.ndarray, thickness: float, material: int) -> None:
    scene.block([*low, -thickness], np.diag([*(high - low), thickness]), material)
