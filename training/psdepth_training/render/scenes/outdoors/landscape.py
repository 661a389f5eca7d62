"""The weather, trees and hills."""

import numpy as np

from ...assets.catalogue import TREE
from ..scene import Scene
from ..vectors import about_z, unit

OVERCAST = 0.75  # the cloud cover that hides the sun
BRIGHT_SKY_CHANCE = 0.93
DARK_SKY_BRIGHTNESS = 0.02


def set_weather(scene: Scene) -> None:
    rng = scene.rng
    scene.cloud_cover = rng.uniform(-0.2, 1.2)
    scene.sun_direction = unit(np.append(rng.normal(size=2), rng.uniform(0.2, 1.8)))
    sunshine = np.array([1, 0.93, 0.8]) * rng.uniform(0.5, 3)
    if scene.cloud_cover < OVERCAST:
        scene.sun_power = sunshine
    brightness = 2 ** rng.uniform(-1, 1.2) if rng.random() < BRIGHT_SKY_CHANCE else DARK_SKY_BRIGHTNESS
    scene.horizon_colour = brightness * np.array([rng.uniform(0.65, 1.1), 0.85, rng.uniform(0.8, 1)])
    scene.zenith_colour = brightness * np.array([0.15, 0.33, 0.8]) ** rng.uniform(0.4, 1.2)
    scene.ambient = rng.uniform(0.4, 0.9) * np.array([0.9, 0.95, 1])


def add_trees(scene: Scene, half_road: float, count: int) -> None:
    rng = scene.rng
    for _ in range(count):
        x = rng.normal(0, 30)
        y = rng.choice([-1, 1]) * (half_road + 1 + rng.exponential(9))
        tree = scene.assets.model(rng, TREE)
        turn = about_z(rng.uniform(0, 7))
        scale = rng.uniform(0.7, 1.6)
        scene.place(tree, [x, y, 0], turn * scale, restyle=0)


def add_hills(scene: Scene) -> None:
    """Far-off cylinders that lie on their sides, mostly underground."""
    rng = scene.rng
    grass = scene.textured("grass", tile=60)
    for bearing in rng.uniform(0, 2 * np.pi, rng.integers(12)):
        start = about_z(bearing) @ [400, -150, -rng.uniform(60, 95)]
        ridge = about_z(bearing) @ [0, 300, rng.normal(0, 30)]
        scene.column(start, radius=100, axis=ridge, material=grass)
