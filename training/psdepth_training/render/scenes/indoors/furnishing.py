"""Fills a room with furniture, along its walls and in the open."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP
from psdepth_training.render.assets.furniture import Model
from psdepth_training.render.assets.textures import neutral

from ..scene import Scene, about_z
from .walls import Opening, Wall

SOFA = r"living room/.*(sofa|couch)"
CHAIR = r"(living room|kitchen|office)/.*(chair|stool|puff|seat$)"
TABLE = r"(living room|office)/.*(table|desk)"
STORAGE = r"bookcase|shelves|wardrobe|cupboard|dresser|chest|television cabinet|tv stand|filing|dressing table|locker"
PLANT = r"living room/.*(plant|ficus|yucca|bamboo|spathi|cactus)"
BED = r"bedroom/(.* )?(bed|futon)$"
SMALL = (
    r"lamp$|vase|plant|flowers|laptop|imac|/tv|book$|bottle"
    r"|bowl|coffee m|microwave|phone|teddy|box|clock|teapot|printer"
)
ODDMENT = (
    r"characters/(fe)?male|miscellaneous/.*(box|ladder|suitcase|crate|barrel|bin|speaker|bike|pallet|table$)|dustbin"
)

# What stands against the walls, and what stands in the open.
ROOM_KINDS = (
    (
        [SOFA, SOFA, STORAGE, CHAIR, TABLE, PLANT, "fireplace|piano|radiator", "cabinets", "shelves"],
        [SOFA, TABLE, TABLE, CHAIR, CHAIR, ODDMENT],
    ),
    ([BED, BED, "bedside", STORAGE, TABLE, CHAIR, "cabinets", "bed"], [CHAIR, TABLE, ODDMENT]),
    (
        ["cabinets", "cabinets", "fridge|refrigerator|stove|washing|kitchen/.*cabinet", STORAGE],
        [TABLE, "kitchen/island$", CHAIR],
    ),
    ([TABLE, TABLE, STORAGE, "shelves", "shelves", PLANT, ODDMENT], [TABLE, TABLE, CHAIR, ODDMENT, STORAGE]),
    (["bathroom/.*(bath$|bathtub|vanity|toilets|stall|washbasin)", "cabinets", STORAGE], [ODDMENT]),
)


@dataclass
class Room:
    scene: Scene
    low: np.ndarray  # x and y
    high: np.ndarray
    walls: list[Wall]
    footprints: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)

    @property
    def area(self) -> float:
        return float(np.prod(self.high - self.low))

    @property
    def height(self) -> float:
        return self.walls[0].height

    def random_point(self, margin: float) -> np.ndarray:
        inset = np.minimum(margin, (self.high - self.low) * 0.45)
        return np.append(self.scene.rng.uniform(self.low + inset, self.high - inset), 0)

    def claim(self, base: np.ndarray, size: np.ndarray, yaw: float) -> bool:
        """Take a piece of floor, unless it is in use, outside the room or too near a camera."""
        reach = np.abs(about_z(yaw))[:2, :2] @ size[:2] / 2
        low, high = base[:2] - reach, base[:2] + reach
        in_use = self.footprints + [(spot[:2] - 0.3, spot[:2] + 0.3) for spot in self.scene.spots]
        if (
            (low < self.low - 0.01).any()
            or (high > self.high + 0.01).any()
            or any((low < b).all() and (high > a).all() for a, b in in_use)
        ):
            return False
        self.footprints.append((low + 0.05, high - 0.05))
        return True


def furnish(room: Room, density: float) -> None:
    scene, rng = room.scene, room.scene.rng
    by_walls, in_the_open = ROOM_KINDS[rng.choice(len(ROOM_KINDS), p=[0.38, 0.27, 0.14, 0.16, 0.05])]
    for _ in range(min(int(density * 2.2 * sum(room.high - room.low)), 30)):
        wall, pattern = room.walls[rng.integers(4)], str(rng.choice(by_walls))
        if pattern in BUILT_IN:
            BUILT_IN[pattern](room, wall)
            continue
        model = scene.assets.model(rng, pattern)
        along = rng.uniform(0, wall.length)
        if not any(
            o.bottom < model.size[2] - 0.3
            and abs(along - (o.start + o.end) / 2) < (o.end - o.start + model.size[0]) / 2
            for o in wall.openings
        ):
            yaw = np.arctan2(wall.inward[1], wall.inward[0]) + np.pi / 2
            stand(room, model, wall.point(along, model.size[1] * 0.55 + 0.02, 0), yaw)
    for _ in range(min(int(density * room.area / 2.2), 24)):
        model, base = scene.assets.model(rng, rng.choice(in_the_open)), room.random_point(0.7)
        yaw = rng.integers(4) * np.pi / 2 if rng.random() < 0.7 else rng.uniform(0, 2 * np.pi)
        if stand(room, model, base, yaw) and "table" in model.label and model.size[2] > 0.65:
            chair = scene.assets.model(rng, CHAIR)
            for side in range(4):
                turn = yaw + side * np.pi / 2
                stand(room, chair, base + about_z(turn) @ [0, (model.size[1 - side % 2] + chair.size[1]) / 2, 0], turn)
    if rng.random() < 0.45:
        size = np.append((room.high - room.low) * rng.uniform(0.25, 0.6, 2), 0.008)
        scene.box(room.random_point(size.max() / 2), size, 0, scene.textured("collage wallpaper carpet photo", 1.5))


def stand(room: Room, model: Model, base: np.ndarray, yaw: float) -> bool:
    scene, rng = room.scene, room.scene.rng
    scale = rng.uniform(0.9, 1.1, 3)
    if not room.claim(base, model.size * scale, yaw):
        return False
    scene.place(model, base, about_z(yaw) * scale, restyle=rng.choice([0, 0.7]))
    if model.top > 0.35 or "table" in model.label:
        litter(scene, base + (model.top or model.size[2]) * scale[2] * UP, model.size, yaw)
    return True


def litter(scene: Scene, centre: np.ndarray, size: np.ndarray, yaw: float) -> None:
    """Put small things on a surface."""
    for _ in range(scene.rng.integers(4)):
        thing = scene.assets.model(scene.rng, SMALL)
        if thing.size.max() < 1.1:
            offset = about_z(yaw) @ (size * [0.35, 0.3, 0] * scene.rng.uniform(-1, 1, 3))
            scene.place(
                thing, centre + offset, about_z(yaw + scene.rng.normal(0, 0.3)), glow=3 * ("lamp" in thing.label)
            )


def _claim_by_wall(room: Room, wall: Wall, width: float, depth: float, height: float) -> Opening | None:
    area = wall.reserve(min(width, wall.length - 0.15), 0, min(height, wall.height - 0.02))
    if area is None:
        return None
    middle, yaw = wall.point((area.start + area.end) / 2, depth / 2, 0), np.arctan2(wall.along[1], wall.along[0])
    return area if room.claim(middle, np.array([area.end - area.start, depth]), yaw) else None


def _cabinets(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    height, depth = rng.choice([0.5, 0.9, 0.9, rng.uniform(1.9, 2.6)]), rng.uniform(0.4, 0.65)
    area = _claim_by_wall(room, wall, rng.uniform(0.9, 3.5), depth, height)
    if area is None:
        return
    front = scene.textured("wood", 1) if rng.random() < 0.55 else scene.paint(neutral(rng, 0.2), gloss=0.05)
    dark, edges = (
        scene.paint(neutral(rng, 0.1) * 0.5),
        np.linspace(area.start, area.end, int((area.end - area.start) / 0.5) + 2),
    )
    tiers = [(0.08, area.top, depth)]
    if height == 0.9 and rng.random() < 0.6:
        tiers.append((1.45, 2.25, 0.33))
    for bottom, top, reach in tiers:
        wall.slab(area.start, area.end, bottom * (bottom > 1), top, reach - 0.03, front)
        wall.slab(area.start + 0.02, area.end - 0.02, bottom, top - 0.02, reach - 0.025, dark)
        for start, end in pairwise(edges):
            wall.slab(start + 0.006, end - 0.006, bottom, top - 0.02, 0.02, front, reach - 0.03)
            wall.slab(
                start + 0.04, start + 0.055, (bottom + top) / 2, (bottom + top) / 2 + 0.12, 0.03, dark, reach - 0.01
            )
    if height < 1:
        wall.slab(
            area.start, area.end, height, height + 0.03, depth, scene.textured("plaster wood carpet", 0.7, gloss=0.1)
        )
        centre, yaw = (
            wall.point((area.start + area.end) / 2, depth / 2, height + 0.03),
            np.arctan2(wall.along[1], wall.along[0]),
        )
        litter(scene, centre, np.array([area.end - area.start, depth, 0]), yaw)


def _shelves(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    depth = rng.uniform(0.28, 0.5)
    area = _claim_by_wall(room, wall, rng.uniform(0.7, 2.2), depth, rng.uniform(1, 2.4))
    if area is None:
        return
    board, covers = scene.textured("wood plaster", 1), [scene.any_material() for _ in range(6)]
    wall.frame(area, 0.025, board, depth)
    for level in np.arange(0.05, area.top - 0.25, rng.uniform(0.3, 0.45)):
        wall.slab(area.start, area.end, level, level + 0.025, depth, board)
        for start, end in pairwise(np.sort(rng.uniform(area.start, area.end, 12))):
            if rng.random() < 0.6:
                wall.slab(
                    start,
                    end,
                    level,
                    level + rng.uniform(0.1, 0.28),
                    depth * rng.uniform(0.5, 0.95),
                    rng.choice(covers),
                )


def _bed(room: Room, wall: Wall) -> None:
    scene, rng = room.scene, room.scene.rng
    area = _claim_by_wall(room, wall, rng.uniform(1, 2), 2.05, rng.uniform(0.9, 1.4))
    if area is None:
        return
    top, linen = rng.uniform(0.45, 0.68), scene.paint(neutral(rng, 0.7))
    wall.slab(area.start - 0.05, area.end + 0.05, 0, area.top, 0.06, scene.textured("wood carpet", 1))
    wall.slab(area.start, area.end, 0.05, top, 2.02, linen)
    wall.slab(area.start - 0.02, area.end + 0.02, 0.15, top + 0.03, rng.uniform(0.6, 1.5), scene.any_material(), 0.56)
    for start, end in pairwise(np.linspace(area.start, area.end, 3)):
        scene.column(wall.point(start + 0.06, 0.25, top + 0.04), 0.16, (end - start - 0.12) * wall.along, linen)


BUILT_IN = {"cabinets": _cabinets, "shelves": _shelves, "bed": _bed}
