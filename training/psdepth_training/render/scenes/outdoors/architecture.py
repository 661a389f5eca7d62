"""Buildings along a frontage: houses, blocks with balconies or arcades, and towers."""

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.textures import colour, neutral
from ..frontage import Frontage
from ..scene import Scene
from ..vectors import about_z

STOREY = 3.2
TALLEST_HOUSE = 7
WINDOWED_CHANCE = 0.65  # that the windows are in the texture, and not modelled
ARCADE_CHANCE = 0.3
RAKED_CHANCE = 0.3  # that an arcade's columns lean
BALCONIES_CHANCE = 0.45
MODELLED_STOREYS = 6


def add_building(front: Frontage, height: float, window_glow: float) -> None:
    """It stands behind the frontage."""
    scene, rng = front.scene, front.scene.rng
    depth = rng.uniform(8, 20)
    is_windowed = height > TALLEST_HOUSE and rng.random() < WINDOWED_CHANCE
    face = scene.textured("facade", tile=12) if is_windowed else _cladding(scene)
    glass = scene.paint(np.array([0.8, 0.9, 1]) * rng.uniform(0.1, 0.5), glow=window_glow, gloss=rng.uniform(0.1, 0.4))
    trim = scene.paint(neutral(rng))
    has_arcade = height > TALLEST_HOUSE and rng.random() < ARCADE_CHANCE
    soffit = min(rng.uniform(3, 12), height - 2) if has_arcade else 0
    front.band((-depth, 0), (soffit, height), face)
    if has_arcade:
        _add_arcade(front, soffit, depth, trim)
    else:
        _add_shop_fronts(front, glass)
    levels = np.arange(soffit, height - 2, STOREY)[:MODELLED_STOREYS]
    if not is_windowed:
        _add_windows(front, levels, glass)
    if height <= TALLEST_HOUSE:
        _add_pitched_roof(front, height, depth)
    elif rng.random() < BALCONIES_CHANCE:
        reach, parapet = rng.uniform([0.2, 0.2], [1.8, 1.1])
        for level in levels[1:]:
            front.band((0, reach), (level, level + parapet), trim)


def add_skyline(scene: Scene, count: int, tallest: float) -> None:
    rng = scene.rng
    for _ in range(count):
        base = about_z(rng.uniform(0, 2 * np.pi)) @ [rng.uniform(100, 350), 0, 0]
        size = [*rng.uniform(15, 50, 2), tallest * rng.uniform(0.2, 1)]
        scene.box(base, size, rng.uniform(0, np.pi), scene.textured("facade", tile=14))


def _cladding(scene: Scene) -> int:
    if scene.rng.integers(3):
        return scene.textured("bricks", "plaster", "planks", "tiles", "photo", tile=3)
    return scene.paint(colour(scene.rng, 0.5, 0.3))


def _add_arcade(front: Frontage, soffit: float, depth: float, trim: int) -> None:
    scene, rng = front.scene, front.scene.rng
    lobby = scene.textured("facade", "facade", "tiles", "collage", tile=8, gloss=0.15)
    front.band((-depth, -rng.uniform(1.5, 6)), (0, soffit), lobby)
    spacing, radius = rng.uniform([3, 0.15], [8, 0.7])
    rake = spacing * rng.uniform(0.2, 0.6) * (rng.random() < RAKED_CHANCE)
    for index, along in enumerate(front.every(spacing)):
        axis = soffit * UP + (-1) ** index * rake * front.along
        scene.column(front.point(along, -radius), radius, axis, trim, sides=rng.choice([4, 10]))


def _add_shop_fronts(front: Frontage, glass: int) -> None:
    scene, rng = front.scene, front.scene.rng
    for start in rng.uniform(0, front.length - 3, rng.integers(5)):
        span = (start, start + rng.uniform(1, 3))
        front.slab(span, (0, 0.08), (rng.choice([0, 0.5]), 2.3), glass if rng.integers(2) else scene.any_material())
        if rng.integers(2):  # a sign or an awning
            front.slab(span, (0, rng.choice([0.15, 1.2])), (2.5, rng.uniform(2.7, 3.3)), scene.textured("collage"))


def _add_windows(front: Frontage, levels: np.ndarray, glass: int) -> None:
    rng = front.scene.rng
    spacing = rng.uniform(2, 4.5)
    width, height = spacing * rng.uniform(0.3, 0.9), rng.uniform(1, 1.9)
    for level in levels:
        for along in front.every(spacing)[:-1]:
            front.scene.quad(front.point(along, 0.02, level + 0.9), width * front.along, height * UP, glass)


def _add_pitched_roof(front: Frontage, eaves: float, depth: float) -> None:
    scene = front.scene
    ridge = eaves + scene.rng.uniform(0.1, 0.4) * depth
    tiles = scene.textured("bricks", "asphalt", "planks", tile=3)
    top = front.point(0, -depth / 2, ridge)
    corners = [front.point(0, out, eaves) for out in (0.4, -depth - 0.4)]
    for corner in corners:
        scene.quad(corner, front.length * front.along, top - corner, tiles)
    gable = np.array([*corners, top])
    scene.add(np.array([gable, gable + front.length * front.along]), tiles)
