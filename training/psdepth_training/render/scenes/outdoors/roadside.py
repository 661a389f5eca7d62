"""What stands on a pavement: poles, signs, people, street furniture and fences."""

from dataclasses import dataclass

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.catalogue import PERSON_OR_STREET_FURNITURE
from ...assets.textures import colour, neutral
from ..scene import Scene
from ..vectors import about_z

SIGNPOST_HEIGHTS = (2.6, 3)
POLE_HEIGHTS = (1, *SIGNPOST_HEIGHTS, 7)
PICTURED_SIGN_CHANCE = 0.6
RESTYLE_CHANCE = 0.15
FENCE_CHANCE = 0.5
SOLID_FENCE_CHANCE = 0.45


@dataclass(frozen=True)
class Pavement:
    side: int  # the sign of y
    half_road: float
    width: float
    level: float  # above the road

    def y_at(self, share: float) -> float:
        """From 0 at the kerb to 1 at the far edge."""
        return self.side * (self.half_road + self.width * share)


def add_roadside(scene: Scene, pavement: Pavement) -> None:
    rng = scene.rng
    metal = scene.paint(neutral(rng, 0.15))
    for _ in range(rng.integers(2, 12)):
        _add_pole(scene, pavement, metal)
    for _ in range(rng.integers(12)):
        base = [rng.uniform(-35, 35), pavement.y_at(rng.uniform(0.15, 0.9)), pavement.level]
        model = scene.assets.model(rng, PERSON_OR_STREET_FURNITURE)
        scene.place(model, base, about_z(rng.uniform(0, 7)), restyle=RESTYLE_CHANCE)
    if rng.random() < FENCE_CHANCE:
        _add_fence(scene, pavement, metal)


def _add_pole(scene: Scene, pavement: Pavement, metal: int) -> None:
    rng = scene.rng
    base = np.array([rng.uniform(-45, 45), pavement.y_at(rng.uniform(0.1, 0.4)), pavement.level])
    height = rng.choice(POLE_HEIGHTS)
    scene.column(base, rng.uniform(0.03, 0.11), height * UP, metal, sides=8)
    if height in SIGNPOST_HEIGHTS:
        size = [0.04, *rng.uniform(0.4, 1, 2)]
        face = scene.textured("collage") if rng.random() < PICTURED_SIGN_CHANCE else scene.paint(colour(rng))
        scene.box(base + height * UP, size, 0, face)


def _add_fence(scene: Scene, pavement: Pavement, metal: int) -> None:
    """A low wall, or a rail on posts."""
    rng = scene.rng
    start = rng.uniform(-50, 10)
    length, height = rng.uniform(15, 60), rng.uniform(0.6, 1.9)
    y = pavement.y_at(rng.choice([0.1, 0.95]))
    if rng.random() < SOLID_FENCE_CHANCE:
        material = scene.textured("bricks", "planks", "grass", "plaster", tile=2)
        scene.box([start + length / 2, y, 0], [length, 0.3, height], 0, material)
    else:
        material = metal
        rail = rng.uniform(0.04, 0.3)
        scene.box([start + length / 2, y, height - rail], [length, 0.05, rail], 0, material)
    post_spacing = rng.choice([0.25, 2])
    for x in np.arange(start, start + length, post_spacing):
        scene.box([x, y, 0], [0.05, 0.05, height], 0, material)
