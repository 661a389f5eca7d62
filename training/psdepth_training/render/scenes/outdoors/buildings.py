"""A row of buildings along one side of the road."""

import numpy as np

from ...assets.textures import neutral
from ..scene import Scene

ROW_HALF_LENGTH = 105
BUILDING_DEPTH = 12
BUILT_PLOT_CHANCE = 0.9  # in a district that is wholly built up
WINDOWS_CHANCE = 0.7
LEDGE_SPACINGS = (3, 100)  # at every storey, or at the roof alone


def add_buildings(scene: Scene, side: int, setback: float, built_up: float) -> None:
    """`side` is the sign of y, and `setback` the least distance from the road's centre."""
    rng = scene.rng
    tallest = rng.uniform(6, 30)
    start: float = -ROW_HALF_LENGTH
    while start < ROW_HALF_LENGTH:
        width, height = rng.uniform(7, 25), rng.uniform(3.5, tallest)
        front = setback + rng.choice([0, rng.uniform(0, 8)])
        if rng.random() < built_up * BUILT_PLOT_CHANCE:
            _add_building(scene, side, start, front, width, height)
        start += width


def _add_building(scene: Scene, side: int, start: float, front: float, width: float, height: float) -> None:
    rng = scene.rng
    if rng.random() < WINDOWS_CHANCE:
        face = scene.textured("facade", tile=12)
    else:
        face = scene.textured("bricks", "plaster", "planks", "photo", tile=2.5)
    x, y = start + width / 2, side * (front + BUILDING_DEPTH / 2)
    scene.box([x, y, 0], [width, BUILDING_DEPTH, height], 0, face)

    ledge = scene.paint(neutral(rng))
    for level in np.arange(height, 2.5, -rng.choice(LEDGE_SPACINGS)):
        scene.box([x, y, level], [width + 0.1, BUILDING_DEPTH + rng.uniform(0.2, 1.2), 0.2], 0, ledge)

    for along in rng.uniform(start + 1, start + width - 1, rng.integers(5)):  # doors, shop windows and signs
        bottom = rng.choice([0, 0.8, 2.5])
        size = [rng.uniform(1, 3), 0.2, rng.uniform(0.7, 2.3)]
        scene.box([along, side * front, bottom], size, 0, scene.any_material())
