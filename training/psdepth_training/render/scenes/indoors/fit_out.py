"""What is built into a room before it is furnished, and what goes on its walls afterwards."""

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.catalogue import CEILING_LAMP
from ..chance import quarter_turn
from ..scene import Lamp
from ..vectors import about_z
from .ceilings import ornate_ceiling, plain_ceiling
from .decor import Decor, wall_material
from .fittings import add_fittings
from .room import Room
from .wall_features import add_closed_door, add_picture, add_socket, add_window
from .walls import Moulding, Wall

# Means of Poisson counts.
METRES_PER_WINDOW = 4
METRES_PER_PICTURE = 4
CLOSED_DOORS_PER_WALL = 0.35
SOCKETS_PER_WALL = 0.7
AREA_PER_PILLAR = 90
AREA_PER_EXTRA_LAMP = 25

MOST_EXTRA_LAMPS = 5
SOCKET_LEVELS = (0.3, 1.15)
CURTAINS_CHANCE = 0.6
PIER_CHANCE = 0.25
CUT_CORNER_CHANCE = 0.12
LIT_LAMP_CHANCE = 0.75
HANGING_LAMP_CHANCE = 0.5
GLOWING_SHADE_CHANCE = 0.4
SKIRTING_CHANCE, CORNICE_CHANCE, WAINSCOT_CHANCE = 0.85, 0.3, 0.1


def fit_out(room: Room, decor: Decor) -> None:
    """Windows, doors, pillars, ceiling work and lamps."""
    scene, rng = room.scene, room.scene.rng
    curtain = None
    if not decor.empty and rng.random() < CURTAINS_CHANCE:
        curtain = scene.textured("carpet", "wallpaper", "plaster", tile=0.8)
    for wall in room.walls:
        _fit_out_wall(room, wall, decor, curtain)
    if rng.random() < CUT_CORNER_CHANCE:
        _cut_corner(room)
    for _ in range(rng.poisson(room.area / AREA_PER_PILLAR)):
        _add_pillar(room)
    if decor.ornate_ceilings:
        ornate_ceiling(room, decor)
    else:
        plain_ceiling(room, decor)
    for _ in range(1 + min(rng.poisson(room.area / AREA_PER_EXTRA_LAMP), MOST_EXTRA_LAMPS)):
        _add_ceiling_lamp(room, decor.lamp_colour)


def finish_walls(room: Room, decor: Decor) -> None:
    """Hang pictures and sockets where there is still space, and build the walls themselves."""
    rng = room.scene.rng
    mouldings = _random_mouldings(room, decor)
    for wall in room.walls:
        if not decor.empty:
            for _ in range(rng.poisson(wall.length / METRES_PER_PICTURE)):
                add_picture(wall)
        for level in rng.choice(SOCKET_LEVELS, rng.poisson(SOCKETS_PER_WALL)):
            add_socket(wall, level)
        wall.build(mouldings)


def _fit_out_wall(room: Room, wall: Wall, decor: Decor, curtain: int | None) -> None:
    rng = room.scene.rng
    if decor.fittings:
        add_fittings(wall, decor, curtain)
    windows = rng.poisson(wall.length / METRES_PER_WINDOW)
    if wall.exterior:
        for _ in range(windows):
            add_window(wall, decor.daylight, curtain)
    for _ in range(rng.poisson(CLOSED_DOORS_PER_WALL)):
        add_closed_door(wall, decor.door)
    if rng.random() < PIER_CHANCE:
        _add_pier(room, wall)


def _add_pier(room: Room, wall: Wall) -> None:
    """A stretch of wall that stands forward, with its own skirting."""
    rng = room.scene.rng
    area = wall.reserve(rng.uniform(0.3, 2), bottom=0, top=wall.height - 0.01)
    if area is None:
        return
    depth = rng.uniform(0.12, 0.8)
    if room.claim_before(wall, area, depth):
        wall.slab(area.start, area.end, 0, wall.height, depth, wall.material)
        wall.slab(area.start - 0.012, area.end + 0.012, 0, 0.08, depth + 0.012, wall.trim)


def _cut_corner(room: Room) -> None:
    """A wall across the corner at low x and y."""
    wall = room.low_wall(0)
    reach = room.scene.rng.uniform(0.5, 1.5, 2)
    if room.claim(np.append(room.low + reach / 2, 0), reach, yaw=0):
        x, y = reach
        room.scene.quad(wall.point(y, 0, 0), [x, -y, 0], room.height * UP, wall.material)


def _add_pillar(room: Room) -> None:
    base = room.random_point(margin=1.2)
    side = room.scene.rng.uniform(0.2, 0.7)
    if room.claim(base, np.array([side, side]), yaw=0):
        room.scene.box(base, [side, side, room.height], 0, room.walls[0].material)


def _add_ceiling_lamp(room: Room, tint: np.ndarray) -> None:
    scene, rng = room.scene, room.scene.rng
    position = room.random_point(margin=rng.uniform(1, 3)) + room.height * UP
    lit = rng.random() < LIT_LAMP_CHANCE
    brightness = rng.uniform(2, 8)
    glow = brightness if lit else 0
    if rng.random() < HANGING_LAMP_CHANCE:
        model = scene.assets.model(rng, CEILING_LAMP)
        drop = min(model.size[2], room.height - 2)
        turn = about_z(quarter_turn(rng))
        shade_glow = glow if rng.random() < GLOWING_SHADE_CHANCE else 0
        scene.place(model, position - drop * UP, turn, restyle=0, glow=shade_glow)
    else:
        radius, thickness = rng.uniform(0.08, 0.28), rng.uniform(0.02, 0.12)
        scene.column(position, radius, -thickness * UP, scene.paint(tint**0.5 * 0.9, glow=glow))
    if lit:
        power = tint * rng.uniform(0.3, 2.5) * (room.height / 2.5) ** 2  # as bright on the floor under any ceiling
        source = position - rng.uniform(0.3, 0.7) * UP
        scene.lamps.append(Lamp(source, power, axis=-rng.uniform(0, 0.7) * UP, radius=0.15))


def _random_mouldings(room: Room, decor: Decor) -> list[Moulding]:
    rng = room.scene.rng
    skirting = Moulding(bottom=0, top=rng.uniform(0.05, 0.15), depth=0.015, material=decor.trim)
    cornice = Moulding(
        bottom=room.height - rng.uniform(0.05, 0.15),
        top=room.height,
        depth=0.06,
        material=rng.choice([decor.trim, decor.ceiling]),
    )
    wainscot = Moulding(bottom=0, top=rng.uniform(0.8, 1.3), depth=0.01, material=wall_material(room.scene))
    options = ((skirting, SKIRTING_CHANCE), (cornice, CORNICE_CHANCE), (wainscot, WAINSCOT_CHANCE))
    return [moulding for moulding, chance in options if rng.random() < chance]
