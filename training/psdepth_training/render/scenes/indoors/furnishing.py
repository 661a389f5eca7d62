"""Fills a room with furniture, along its walls and in the open."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...assets.catalogue import (
    BATHROOM_FIXTURE,
    BED,
    BEDSIDE_TABLE,
    CHAIR,
    KITCHEN_ISLAND,
    KITCHEN_UNIT,
    LIVING_ROOM_FIXTURE,
    PERSON_OR_CLUTTER,
    PLANT,
    SOFA,
    STORAGE,
    TABLE,
)
from ..chance import one_of, pick, quarter_turn
from ..vectors import about_z, heading
from .built_ins import add_bed, add_bookcase, add_cabinets
from .placing import stand
from .room import Room
from .walls import Wall

# How many pieces are tried at a density of 1. Those that find no space are left out.
WALL_PIECES_PER_METRE = 2.2  # of the room's width plus its depth
AREA_PER_OPEN_PIECE = 2.2
MOST_WALL_PIECES, MOST_OPEN_PIECES = 30, 24
HIDDEN_OPENING = 0.3  # Furniture may hide this much of the foot of a window.
SQUARE_CHANCE = 0.7  # that a piece in the open is parallel to the walls
LOWEST_DINING_TABLE = 0.65
RUG_CHANCE = 0.45


@dataclass(frozen=True)
class RoomKind:
    """Each piece is a kind of model, or a function that builds it. One that is listed twice is twice as likely."""

    by_walls: tuple[str | Callable[[Room, Wall], None], ...]
    in_the_open: tuple[str, ...]


LIVING_ROOM = RoomKind(
    by_walls=(SOFA, SOFA, STORAGE, CHAIR, TABLE, PLANT, LIVING_ROOM_FIXTURE, add_cabinets, add_bookcase),
    in_the_open=(SOFA, TABLE, TABLE, CHAIR, CHAIR, PERSON_OR_CLUTTER),
)
BEDROOM = RoomKind(
    by_walls=(BED, BED, BEDSIDE_TABLE, STORAGE, TABLE, CHAIR, add_cabinets, add_bed),
    in_the_open=(CHAIR, TABLE, PERSON_OR_CLUTTER),
)
KITCHEN = RoomKind(
    by_walls=(add_cabinets, add_cabinets, KITCHEN_UNIT, STORAGE),
    in_the_open=(TABLE, KITCHEN_ISLAND, CHAIR),
)
OFFICE = RoomKind(
    by_walls=(TABLE, TABLE, STORAGE, add_bookcase, add_bookcase, PLANT, PERSON_OR_CLUTTER),
    in_the_open=(TABLE, TABLE, CHAIR, PERSON_OR_CLUTTER, STORAGE),
)
BATHROOM = RoomKind(
    by_walls=(BATHROOM_FIXTURE, add_cabinets, STORAGE),
    in_the_open=(PERSON_OR_CLUTTER,),
)
ROOM_CHANCES = {LIVING_ROOM: 0.38, BEDROOM: 0.27, KITCHEN: 0.14, OFFICE: 0.16, BATHROOM: 0.05}


def furnish(room: Room, density: float) -> None:
    rng = room.scene.rng
    kind = pick(rng, ROOM_CHANCES)
    for _ in range(min(int(density * WALL_PIECES_PER_METRE * sum(room.size)), MOST_WALL_PIECES)):
        wall = room.random_wall()
        piece = one_of(rng, kind.by_walls)
        if isinstance(piece, str):
            _stand_by_wall(room, wall, piece)
        else:
            piece(room, wall)
    for _ in range(min(int(density * room.area / AREA_PER_OPEN_PIECE), MOST_OPEN_PIECES)):
        _stand_in_the_open(room, one_of(rng, kind.in_the_open))
    if rng.random() < RUG_CHANCE:
        _add_rug(room)


def _stand_by_wall(room: Room, wall: Wall, pattern: str) -> None:
    model = room.scene.assets.model(room.scene.rng, pattern)
    width, depth, height = model.size
    along = room.scene.rng.uniform(0, wall.length)
    blocks_an_opening = any(
        opening.bottom < height - HIDDEN_OPENING and abs(along - opening.middle) < (opening.width + width) / 2
        for opening in wall.openings
    )
    if not blocks_an_opening:
        facing_the_room = heading(wall.inward) + np.pi / 2
        stand(room, model, wall.point(along, depth * 0.55 + 0.02, 0), facing_the_room)


def _stand_in_the_open(room: Room, pattern: str) -> None:
    assets, rng = room.scene.assets, room.scene.rng
    model = assets.model(rng, pattern)
    width, depth, height = model.size
    base = room.random_point(margin=0.7)
    yaw = quarter_turn(rng) if rng.random() < SQUARE_CHANCE else rng.uniform(0, 2 * np.pi)
    if stand(room, model, base, yaw) and "table" in model.label and height > LOWEST_DINING_TABLE:
        chair = assets.model(rng, CHAIR)
        for side, across in enumerate((depth, width, depth, width)):
            turn = yaw + side * np.pi / 2
            stand(room, chair, base + about_z(turn) @ [0, (across + chair.size[1]) / 2, 0], turn)


def _add_rug(room: Room) -> None:
    scene = room.scene
    size = np.append(room.size * scene.rng.uniform(0.25, 0.6, 2), 0.008)
    base = room.random_point(margin=size.max() / 2)
    scene.box(base, size, 0, scene.textured("collage", "wallpaper", "carpet", "photo", tile=1.5))
