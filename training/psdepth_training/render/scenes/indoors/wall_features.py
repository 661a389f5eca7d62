"""What any wall may have: windows, closed doors, pictures and sockets."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.textures import colour, neutral
from ..chance import pick
from ..scene import Lamp
from .walls import HALF_THICKNESS, Patch, Wall

SILL_CHANCES = (0.3, 0.7)  # of a window that reaches the floor, and of one that does not
DOOR_HIGH_WINDOW_CHANCE = 0.75  # The others reach nearly to the ceiling.
WINDOW_POWER = 0.25  # per square metre and unit of daylight
CURTAIN_FOLD = 0.06
PANELLED_DOOR_CHANCE = 0.5
PICTURE_CHANCES = {"mirror": 0.12, "screen": 0.13, "picture": 0.75}


def add_window(wall: Wall, daylight: float, curtain: int | None) -> None:
    scene, rng = wall.scene, wall.scene.rng
    bottom = rng.choice([0.05, rng.uniform(0.5, 1.3)], p=SILL_CHANCES)
    top = rng.uniform(2, 2.3) if rng.random() < DOOR_HIGH_WINDOW_CHANCE else wall.height
    area = wall.reserve(rng.uniform(0.7, 2.6), bottom, min(top, wall.height - 0.15))
    if area is None:
        return
    wall.openings.append(area)
    wall.panel(area, -HALF_THICKNESS, scene.textured("view", "view", "view", "view", "photo", glow=daylight))
    wall.frame(area, rng.uniform(0.02, 0.09), wall.trim, depth=0.08, out=-HALF_THICKNESS)
    bar = rng.uniform(0.01, 0.035)
    columns = rng.integers(1, 5)
    for along in np.linspace(area.start, area.end, columns + 1)[1:-1]:
        wall.slab(along - bar, along + bar, area.bottom, area.top, 0.03, wall.trim, out=-HALF_THICKNESS)
    rows = rng.choice([1, 1, 2, 3, 4, 21])  # The most make a blind.
    for up in np.linspace(area.bottom, area.top, rows + 1)[1:-1]:
        wall.slab(area.start, area.end, up - bar / 2, up + bar / 2, 0.025, wall.trim, out=-HALF_THICKNESS)
    let_in_daylight(wall, area, daylight)
    if curtain is not None:
        hang_curtains(wall, area, curtain)


def let_in_daylight(wall: Wall, area: Patch, daylight: float) -> None:
    tint = np.array([wall.scene.rng.uniform(0.75, 1), 0.95, 1])
    power = WINDOW_POWER * daylight * area.width * area.height * tint
    centre = wall.point(area.middle, 0.1, (area.bottom + area.top) / 2)
    wall.scene.lamps.append(Lamp(centre, power, axis=0.9 * wall.inward, radius=0.4))


def hang_curtains(wall: Wall, area: Patch, material: int) -> None:
    width = wall.scene.rng.uniform(0.15, 0.5) * area.width
    for start in (area.start - 0.2, area.end + 0.2 - width):
        creases = np.arange(start, start + width, CURTAIN_FOLD)
        zigzag = [wall.point(along, 0.09 + CURTAIN_FOLD * (index % 2), 0.05) for index, along in enumerate(creases)]
        for near, far in pairwise(zigzag):
            wall.scene.quad(near, far - near, (area.top + 0.08) * UP, material)


def add_closed_door(wall: Wall, material: int) -> None:
    scene, rng = wall.scene, wall.scene.rng
    leaves = rng.choice([1, 1, 1, 2])
    area = wall.reserve(leaves * rng.uniform(0.7, 0.95), bottom=0, top=rng.uniform(2, 2.15))
    if area is None:
        return
    wall.frame(area, 0.07, wall.trim, depth=0.03)
    panelled = rng.random() < PANELLED_DOOR_CHANCE
    for start, end in pairwise(np.linspace(area.start, area.end, leaves + 1)):
        wall.slab(start + 0.008, end - 0.008, 0.01, area.top, 0.02, material)
        handle = scene.paint(neutral(rng, 0.1))
        wall.slab(start + 0.05, start + 0.13, 0.98, 1.02, 0.07, handle)
        if panelled:
            for bottom, top in ((0.2, 0.85), (1.1, 1.85)):
                wall.frame(Patch(start + 0.17, end - 0.17, bottom, top), 0.025, material, depth=0.035)


def add_picture(wall: Wall) -> None:
    scene, rng = wall.scene, wall.scene.rng
    height = rng.uniform(0.3, 1.1)
    level = rng.uniform(1.4, 1.8)
    area = wall.reserve(height * rng.uniform(0.6, 1.8), level - height / 2, level + height / 2)
    if area is None:
        return
    kind = pick(rng, PICTURE_CHANCES)
    if kind == "mirror":
        face = scene.paint(np.ones(3), gloss=1)
    elif kind == "screen":
        face = scene.paint(np.full(3, 0.08), gloss=0.05)
    else:
        face = scene.textured("collage", "photo", "view")
    wall.panel(area, 0.015, face)
    wall.frame(area, rng.uniform(0.01, 0.08), scene.paint(colour(rng, 0.5)), depth=0.03)


def add_socket(wall: Wall, level: float) -> None:
    if area := wall.reserve(0.075, level, level + 0.11):
        plastic = wall.scene.paint(neutral(wall.scene.rng, 0.7))
        wall.slab(area.start, area.end, area.bottom, area.top, 0.008, plastic)
