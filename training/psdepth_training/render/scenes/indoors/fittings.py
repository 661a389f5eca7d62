"""What is fixed to walls and misleads about their distance: glass doors, open shelves, boxes and pools of light."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP
from psdepth_training.render.assets.textures import colour, neutral

from ..scene import Lamp, about_z
from .furnishing import CHAIR, PLANT, SMALL, TABLE
from .walls import HALF_THICKNESS, Opening, Wall


def add_glass_doors(wall: Wall, daylight: float, curtain: int | None) -> None:
    """Closed, with a terrace behind them."""
    scene, rng = wall.scene, wall.scene.rng
    top = min(rng.uniform(2, 2.5), wall.height - 0.1)
    area = wall.reserve(min(rng.uniform(1.3, 4), wall.length - 0.3), rng.choice([0.03, 0.03, 0.03, 0.8]), top)
    if area is None:
        return
    wall.openings.append(area)
    wall.panel(area, -HALF_THICKNESS, scene.glass(2 ** rng.uniform(0, 1.7)))
    metal = rng.choice([wall.trim, scene.paint(neutral(rng, 0.05), gloss=0.1), scene.paint(np.full(3, 0.12))])
    stile = rng.uniform(0.025, 0.07)
    for start, end in pairwise(np.linspace(area.start, area.end, rng.choice([2, 3, 3, 3, 4, 5]))):
        leaf = Opening(start + stile, end - stile, area.bottom + stile + 0.1, top - stile)
        wall.frame(leaf, stile, metal, 0.05, -HALF_THICKNESS)
    wall.let_in(area, daylight, curtain)
    if curtain is not None and rng.random() < 0.5:  # a pelmet
        wall.slab(area.start - 0.3, area.end + 0.3, top, min(top + 0.25, wall.height), 0.2, curtain)
    _add_terrace(wall, area)


def _add_terrace(wall: Wall, doors: Opening) -> None:
    scene, rng, outside = wall.scene, wall.scene.rng, -2 * HALF_THICKNESS
    depth, start, end = rng.uniform(1.2, 3.5), doors.start - rng.uniform(0.1, 1), doors.end + rng.uniform(0.1, 1)
    masonry = scene.paint(neutral(rng, 0.65)) if rng.random() < 0.7 else scene.textured("bricks plaster planks", 1.6)
    wall.slab(start, end, -0.1, 0, -depth, scene.textured("tiles tiles planks asphalt", 2), outside)
    if rng.random() < 0.6:
        wall.slab(start, end, wall.height, wall.height + 0.2, -depth * rng.uniform(0.6, 1), masonry, outside)
    for side in (start, end):
        wall.slab(side - 0.05, side + 0.05, 0, rng.choice([1, wall.height, wall.height]), -depth, masonry, outside)
    if rng.random() < 0.5:
        wall.slab(start, end, 0, rng.uniform(0.5, 1.1), 0.12, masonry, outside - depth)
    else:
        rail = scene.paint(neutral(rng, 0.05))
        wall.slab(start, end, 1, 1.05, 0.05, rail, outside - depth)
        for along in np.arange(start, end, rng.uniform(0.1, 0.5)):
            wall.slab(along, along + 0.025, 0, 1, 0.025, rail, outside - depth)
    for _ in range(rng.integers(4)):
        model = scene.assets.model(rng, rng.choice([CHAIR, CHAIR, TABLE, PLANT]))
        reach = np.hypot(*model.size[:2]) / 2
        base = wall.point(rng.uniform(start, end), outside - rng.uniform(reach, max(depth - reach, reach)), 0)
        scene.place(model, base, about_z(rng.uniform(0, 2 * np.pi)))
    wall.panel(Opening(start - 8, end + 8, -4, 7), -depth - 3, scene.textured("view", glow=rng.uniform(0.4, 0.9)))


def add_open_shelves(wall: Wall) -> None:
    """Boards with the bare wall showing between their loads."""
    scene, rng = wall.scene, wall.scene.rng
    top = min(rng.uniform(1.6, 2.5), wall.height - 0.1)
    area = wall.reserve(min(rng.uniform(0.8, 4), wall.length - 0.3), rng.uniform(0.3, 1.2), top)
    if area is None:
        return
    scene.sights.append(wall.point((area.start + area.end) / 2, 0.1, 0))
    depth, board, metal = rng.uniform(0.2, 0.5), scene.any_material(), scene.paint(neutral(rng, 0.1))
    covers, fullness = [scene.any_material() for _ in range(6)], rng.uniform(0.15, 0.75)
    for level in np.arange(area.bottom, top - 0.2, rng.uniform(0.3, 0.6)):
        wall.slab(area.start, area.end, level - 0.025, level, depth, board)
        for along in np.linspace(area.start + 0.1, area.end - 0.1, int(area.end - area.start) + 2):
            wall.slab(along, along + 0.015, level - 0.07, level - 0.025, 0.8 * depth, metal)
        for start, end in pairwise(np.sort(rng.uniform(area.start, area.end, int(8 * (area.end - area.start))))):
            if rng.random() > fullness:
                continue
            thing, middle = scene.assets.model(rng, SMALL), wall.point((start + end) / 2, depth * 0.6, level)
            kind, height = rng.random(), rng.uniform(0.03, 0.28)
            if kind < 0.25:
                scene.place(thing, middle, about_z(rng.uniform(0, 2 * np.pi)) * min(0.28 / thing.size.max(), 1))
            elif kind < 0.4:
                scene.column(middle, rng.uniform(0.02, 0.06), height * UP, rng.choice(covers))
            else:
                wall.slab(start, end, level, level + height, depth * rng.uniform(0.5, 1.05), rng.choice(covers))


def add_high_box(wall: Wall) -> None:
    """An air conditioner, a cupboard or a screen, with nothing below to tell its distance."""
    scene, rng = wall.scene, wall.scene.rng
    top = rng.uniform(1.7, min(wall.height - 0.02, 2.8))
    if area := wall.reserve(rng.uniform(0.6, 1.6), top - rng.uniform(0.25, 0.7), top):
        face = scene.paint(neutral(rng, 0.7)) if rng.random() < 0.5 else scene.any_material()
        wall.slab(area.start, area.end, area.bottom, top, rng.uniform(0.08, 0.4), face)


def add_sconce(wall: Wall, tint: np.ndarray) -> None:
    scene, rng = wall.scene, wall.scene.rng
    level = rng.uniform(1.6, 2)
    if area := wall.reserve(0.2, level, level + 0.2):
        centre = wall.point(area.start + 0.1, 0.1, level)
        scene.column(centre, rng.uniform(0.05, 0.1), 0.18 * UP, scene.paint(colour(rng, 0.3, 0.7), glow=3))
        beam = rng.choice([-0.8, 0, 0.8]) * UP
        scene.lamps.append(Lamp(centre + 0.1 * wall.inward + 0.1 * UP, tint * rng.uniform(0.1, 0.6), beam, 0.05))
