"""What is fixed to walls and misleads about their distance: glass doors, open shelves, boxes and pools of light."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.catalogue import CHAIR, PLANT, SMALL_THING, TABLE
from ...assets.textures import colour, neutral
from ..chance import one_of, pick
from ..scene import Lamp
from ..vectors import about_z
from .decor import Decor
from .wall_features import hang_curtains, let_in_daylight
from .walls import HALF_THICKNESS, Patch, Wall

GLASS_DOORS_CHANCE, SHORTEST_GLAZED_WALL = 0.45, 1.8
OPEN_SHELVES_CHANCE, SHORTEST_SHELVED_WALL = 0.35, 1.2
HIGH_BOX_CHANCE = 0.2
SCONCE_CHANCE = 0.2
PELMET_CHANCE = 0.5
PAINTED_TERRACE_CHANCE = 0.7
TERRACE_ROOF_CHANCE = 0.6
PARAPET_CHANCE = 0.5  # The other terraces have a railing.
PALE_BOX_CHANCE = 0.5
SHELF_LOAD_CHANCES = {"model": 0.25, "jar": 0.15, "box": 0.6}
SHELF_SLOTS_PER_METRE = 8
TALLEST_SHELF_LOAD = 0.28
OUTER_FACE = -2 * HALF_THICKNESS


def add_fittings(wall: Wall, decor: Decor, curtain: int | None) -> None:
    rng = wall.scene.rng
    if wall.exterior and wall.length > SHORTEST_GLAZED_WALL and rng.random() < GLASS_DOORS_CHANCE:
        add_glass_doors(wall, decor.daylight, curtain)
    if not decor.empty and wall.length > SHORTEST_SHELVED_WALL and rng.random() < OPEN_SHELVES_CHANCE:
        _add_open_shelves(wall)
    if rng.random() < HIGH_BOX_CHANCE:
        _add_high_box(wall)
    if rng.random() < SCONCE_CHANCE:
        _add_sconce(wall, decor.lamp_colour)


def add_glass_doors(wall: Wall, daylight: float, curtain: int | None) -> None:
    """Closed, with a terrace behind them."""
    scene, rng = wall.scene, wall.scene.rng
    top = min(rng.uniform(2, 2.5), wall.height - 0.1)
    width = min(rng.uniform(1.3, 4), wall.length - 0.3)
    area = wall.reserve(width, bottom=rng.choice([0.03, 0.03, 0.03, 0.8]), top=top)
    if area is None:
        return
    wall.openings.append(area)
    wall.panel(area, -HALF_THICKNESS, scene.glass(daylight=2 ** rng.uniform(0, 1.7)))
    metal = rng.choice([wall.trim, scene.paint(neutral(rng, 0.05), gloss=0.1), scene.paint(np.full(3, 0.12))])
    stile = rng.uniform(0.025, 0.07)
    leaves = rng.choice([1, 2, 2, 2, 3, 4])
    for start, end in pairwise(np.linspace(area.start, area.end, leaves + 1)):
        pane = Patch(start + stile, end - stile, area.bottom + stile + 0.1, top - stile)
        wall.frame(pane, stile, metal, depth=0.05, out=-HALF_THICKNESS)
    let_in_daylight(wall, area, daylight)
    if curtain is not None:
        hang_curtains(wall, area, curtain)
        if rng.random() < PELMET_CHANCE:
            wall.slab(area.start - 0.3, area.end + 0.3, top, min(top + 0.25, wall.height), 0.2, curtain)
    _add_terrace(wall, area)


def _add_terrace(wall: Wall, doors: Patch) -> None:
    scene, rng = wall.scene, wall.scene.rng
    depth = rng.uniform(1.2, 3.5)
    start, end = doors.start - rng.uniform(0.1, 1), doors.end + rng.uniform(0.1, 1)
    if rng.random() < PAINTED_TERRACE_CHANCE:
        masonry = scene.paint(neutral(rng, 0.65))
    else:
        masonry = scene.textured("bricks", "plaster", "planks", tile=1.6)
    paving = scene.textured("tiles", "tiles", "planks", "asphalt", tile=2)
    wall.slab(start, end, -0.1, 0, -depth, paving, out=OUTER_FACE)
    if rng.random() < TERRACE_ROOF_CHANCE:
        wall.slab(start, end, wall.height, wall.height + 0.2, -depth * rng.uniform(0.6, 1), masonry, out=OUTER_FACE)
    for side in (start, end):
        screen_height = rng.choice([1, wall.height, wall.height])
        wall.slab(side - 0.05, side + 0.05, 0, screen_height, -depth, masonry, out=OUTER_FACE)
    if rng.random() < PARAPET_CHANCE:
        wall.slab(start, end, 0, rng.uniform(0.5, 1.1), 0.12, masonry, out=OUTER_FACE - depth)
    else:
        _add_railing(wall, start, end, out=OUTER_FACE - depth)
    for _ in range(rng.integers(4)):
        _add_terrace_furniture(wall, start, end, depth)
    backdrop = scene.textured("view", glow=rng.uniform(0.4, 0.9))
    wall.panel(Patch(start - 8, end + 8, bottom=-4, top=7), -depth - 3, backdrop)


def _add_railing(wall: Wall, start: float, end: float, out: float) -> None:
    scene, rng = wall.scene, wall.scene.rng
    metal = scene.paint(neutral(rng, 0.05))
    wall.slab(start, end, 1, 1.05, 0.05, metal, out)
    for along in np.arange(start, end, rng.uniform(0.1, 0.5)):
        wall.slab(along, along + 0.025, 0, 1, 0.025, metal, out)


def _add_terrace_furniture(wall: Wall, start: float, end: float, depth: float) -> None:
    scene, rng = wall.scene, wall.scene.rng
    model = scene.assets.model(rng, one_of(rng, [CHAIR, CHAIR, TABLE, PLANT]))
    reach = np.hypot(*model.size[:2]) / 2
    base = wall.point(rng.uniform(start, end), OUTER_FACE - rng.uniform(reach, max(depth - reach, reach)), 0)
    scene.place(model, base, about_z(rng.uniform(0, 2 * np.pi)))


def _add_open_shelves(wall: Wall) -> None:
    """Boards with the bare wall showing between their loads."""
    scene, rng = wall.scene, wall.scene.rng
    top = min(rng.uniform(1.6, 2.5), wall.height - 0.1)
    width = min(rng.uniform(0.8, 4), wall.length - 0.3)
    area = wall.reserve(width, bottom=rng.uniform(0.3, 1.2), top=top)
    if area is None:
        return
    scene.landmarks.append(wall.point(area.middle, 0.1, 0))
    depth = rng.uniform(0.2, 0.5)
    board = scene.any_material()
    bracket = scene.paint(neutral(rng, 0.1))
    covers = [scene.any_material() for _ in range(6)]
    fullness = rng.uniform(0.15, 0.75)
    for level in np.arange(area.bottom, top - 0.2, rng.uniform(0.3, 0.6)):
        wall.slab(area.start, area.end, level - 0.025, level, depth, board)
        for along in np.linspace(area.start + 0.1, area.end - 0.1, int(area.width) + 2):
            wall.slab(along, along + 0.015, level - 0.07, level - 0.025, 0.8 * depth, bracket)
        dividers = np.sort(rng.uniform(area.start, area.end, int(SHELF_SLOTS_PER_METRE * area.width)))
        for start, end in pairwise(dividers):
            if rng.random() <= fullness:
                _add_shelf_load(wall, start, end, level, depth, covers)


def _add_shelf_load(wall: Wall, start: float, end: float, level: float, depth: float, covers: list[int]) -> None:
    scene, rng = wall.scene, wall.scene.rng
    model = scene.assets.model(rng, SMALL_THING)
    kind = pick(rng, SHELF_LOAD_CHANCES)
    height = rng.uniform(0.03, TALLEST_SHELF_LOAD)
    base = wall.point((start + end) / 2, depth * 0.6, level)
    if kind == "model":
        scale = min(TALLEST_SHELF_LOAD / model.size.max(), 1)
        scene.place(model, base, about_z(rng.uniform(0, 2 * np.pi)) * scale)
    elif kind == "jar":
        scene.column(base, rng.uniform(0.02, 0.06), height * UP, one_of(rng, covers))
    else:
        wall.slab(start, end, level, level + height, depth * rng.uniform(0.5, 1.05), one_of(rng, covers))


def _add_high_box(wall: Wall) -> None:
    """An air conditioner, a cupboard or a screen, with nothing below to tell its distance."""
    scene, rng = wall.scene, wall.scene.rng
    top = rng.uniform(1.7, min(wall.height - 0.02, 2.8))
    if area := wall.reserve(rng.uniform(0.6, 1.6), top - rng.uniform(0.25, 0.7), top):
        face = scene.paint(neutral(rng, 0.7)) if rng.random() < PALE_BOX_CHANCE else scene.any_material()
        wall.slab(area.start, area.end, area.bottom, top, rng.uniform(0.08, 0.4), face)


def _add_sconce(wall: Wall, tint: np.ndarray) -> None:
    scene, rng = wall.scene, wall.scene.rng
    level = rng.uniform(1.6, 2)
    if area := wall.reserve(0.2, level, level + 0.2):
        base = wall.point(area.start + 0.1, 0.1, level)
        radius = rng.uniform(0.05, 0.1)
        shade = scene.paint(colour(rng, saturation=0.3, darkest=0.7), glow=3)
        scene.column(base, radius, 0.18 * UP, shade)
        beam = rng.choice([-0.8, 0, 0.8]) * UP  # down, all round or up
        scene.lamps.append(Lamp(base + 0.1 * wall.inward + 0.1 * UP, tint * rng.uniform(0.1, 0.6), beam, radius=0.05))
