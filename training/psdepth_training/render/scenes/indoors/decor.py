"""The materials, height and light that the rooms of one house mostly share."""

from dataclasses import dataclass

import numpy as np

from ...assets.textures import colour, neutral
from ..chance import pick
from ..scene import Scene

PAINTED_TRIM_CHANCE = 0.55
PAINTED_CEILING_CHANCE = 0.75
DOOR_LIKE_TRIM_CHANCE = 0.7
MATT_FLOOR_CHANCE = 0.4
WALL_CHANCES = {"neutral": 0.58, "coloured": 0.17, "textured": 0.25}
BUSY_CEILING_CHANCES = (0.65, 0.25, 0.1)  # as in any house, like the walls, or of any shade

WALL_TEXTURES = ("wallpaper", "wallpaper", "plaster", "plaster", "wood", "planks", "tiles", "bricks", "photo")
MATT_FLOOR_TEXTURES = ("carpet", "carpet", "carpet", "plaster", "wallpaper", "asphalt", "photo")
HARD_FLOOR_TEXTURES = ("planks", "planks", "planks", "tiles", "tiles", "plaster")
CEILING_TEXTURES = ("tiles", "tiles", "planks", "plaster", "wallpaper")


@dataclass(frozen=True)
class Decor:
    height: float
    wall: int  # This and the next four are materials.
    floor: int
    ceiling: int
    trim: int
    door: int
    daylight: float  # how brightly the windows glow
    lamp_colour: np.ndarray
    empty: bool
    ornate_ceilings: bool
    fittings: bool


def random_decor(scene: Scene, empty_chance: float, *, hall: bool, busy: bool, fittings: bool) -> Decor:
    rng = scene.rng
    trim = scene.paint(neutral(rng, 0.8)) if rng.random() < PAINTED_TRIM_CHANCE else scene.textured("wood", tile=1)
    warmth = rng.uniform(0, 0.55)
    lamp_colour = np.array([1, 1 - 0.45 * warmth, 1 - warmth])
    height = rng.uniform(2.8, 7) if hall else 2.3 + min(rng.gamma(1.6, 0.3), 2.6)
    wall = wall_material(scene)
    floor = floor_material(scene)
    ceiling = _ceiling_material(scene)
    door = trim if rng.random() < DOOR_LIKE_TRIM_CHANCE else scene.textured("wood", tile=1)
    daylight = 2 ** rng.uniform(-0.5, 2.5)
    empty = rng.random() < empty_chance
    if busy:
        ceiling = rng.choice([ceiling, wall, scene.paint(neutral(rng, 0.1))], p=BUSY_CEILING_CHANCES)
        height += rng.exponential(0.3)
    return Decor(
        height, wall, floor, ceiling, trim, door, daylight, lamp_colour, empty, ornate_ceilings=busy, fittings=fittings
    )


def wall_material(scene: Scene) -> int:
    kind = pick(scene.rng, WALL_CHANCES)
    if kind == "neutral":
        return scene.paint(neutral(scene.rng, 0.65))
    if kind == "coloured":
        return scene.paint(colour(scene.rng, saturation=0.65, darkest=0.3))
    return scene.textured(*WALL_TEXTURES, tile=1.6)


def floor_material(scene: Scene) -> int:
    if scene.rng.random() < MATT_FLOOR_CHANCE:
        return scene.textured(*MATT_FLOOR_TEXTURES, tile=1.5)
    return scene.textured(*HARD_FLOOR_TEXTURES, tile=2.2, gloss=max(scene.rng.uniform(-0.1, 0.2), 0))


def _ceiling_material(scene: Scene) -> int:
    if scene.rng.random() < PAINTED_CEILING_CHANCE:
        return scene.paint(neutral(scene.rng, 0.75))
    return scene.textured(*CEILING_TEXTURES, tile=2.4)
