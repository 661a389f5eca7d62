"""A storey of connected rooms, from closets to halls, furnished or empty."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP
from psdepth_training.datasets.samples import SceneStyle
from psdepth_training.render.assets.library import Assets
from psdepth_training.render.assets.textures import colour, neutral
from psdepth_training.render.tracing.lighting import unit

from ..scene import Lamp, Scene, about_z
from .bulky_furniture import add_bulky_furniture
from .ceilings import ornate_ceiling, plain_ceiling
from .fittings import add_glass_doors, add_high_box, add_open_shelves, add_sconce
from .furnishing import Room, furnish
from .walls import HALF_THICKNESS, Opening, Wall


@dataclass(frozen=True)
class Style:
    """What the rooms of one house mostly share."""

    height: float
    wall: int
    floor: int
    ceiling: int
    trim: int
    door: int
    daylight: float
    lamp_colour: np.ndarray
    empty: bool
    busy: bool
    fitted: bool


def build_house(
    assets: Assets, rng: Generator, cameras: int, empty_share: float, contents: SceneStyle = "plain"
) -> Scene:
    busy = contents == "busy" or (contents == "fitted" and rng.random() < 0.7)
    scene = Scene(assets, rng)
    hall = rng.random() < 0.1
    trim = scene.paint(neutral(rng, 0.8)) if rng.random() < 0.55 else scene.textured("wood", 1)
    warmth = rng.uniform(0, 0.55)
    style = Style(
        height=rng.uniform(2.8, 7) if hall else 2.3 + min(rng.gamma(1.6, 0.3), 2.6),
        wall=_wall_material(scene),
        floor=_floor_material(scene),
        ceiling=scene.paint(neutral(rng, 0.75))
        if rng.random() < 0.75
        else scene.textured("tiles tiles planks plaster wallpaper", 2.4),
        trim=trim,
        door=trim if rng.random() < 0.7 else scene.textured("wood", 1),
        daylight=2 ** rng.uniform(-0.5, 2.5),
        lamp_colour=np.array([1, 1 - 0.45 * warmth, 1 - warmth]),
        empty=rng.random() < empty_share,
        busy=busy,
        fitted=contents == "fitted",
    )
    if busy:
        ceiling = rng.choice([style.ceiling, style.wall, scene.paint(neutral(rng, 0.1))], p=[0.65, 0.25, 0.1])
        style = replace(style, height=style.height + rng.exponential(0.3), ceiling=ceiling)
    scene.ambient, scene.headroom = rng.uniform(0.15, 0.9) * np.sqrt(style.lamp_colour), style.height
    if rng.random() < 0.25:
        scene.sun_direction, scene.sun_power = unit(np.append(rng.normal(size=2), 0.8)), np.full(3, rng.uniform(1, 4))

    size = rng.uniform(9, 26, 2) if hall else rng.uniform(4, 13, 2)
    cells = _partition(
        rng, np.zeros(2), size, rng.uniform(90, 400) if hall else rng.uniform(14, 90 if contents == "busy" else 55)
    )
    rooms = [_room(scene, style, low, high, size) for low, high in cells]
    for first, second in combinations(rooms, 2):
        _connect(first, second, style)
    weights = np.array([room.area for room in rooms]) ** 0.7
    visited = rng.choice(len(rooms), cameras, p=weights / weights.sum())
    scene.spots = [rooms[index].random_point(rng.uniform(0.4, 1.8)) for index in visited]
    for spot, index in zip(scene.spots, visited, strict=True):
        scene.sightlines.append(
            max((rooms[index].random_point(0.1) - spot for _ in range(6)), key=lambda line: line @ line)
        )
    for index, room in enumerate(rooms):
        _fit_out(room, style)
        if not style.empty:
            if busy and index in visited:
                add_bulky_furniture(room)
            furnish(room, rng.uniform(0.6, 2.2) * (1 + 0.5 * busy if index in visited else 0.25))
        _finish_walls(room, style)
    for camera, index in enumerate(visited):
        low, high = rooms[index].low, rooms[index].high
        lines = [
            sight - scene.spots[camera] for sight in scene.sights if ((low < sight[:2]) & (sight[:2] < high)).all()
        ]
        if lines and rng.random() < 0.7:
            scene.sightlines[camera] = max(lines, key=lambda line: line @ line)
    if busy and rng.random() < 0.12:  # a dim house, lit by the robot's own lamp
        scene.ambient *= 0.3
        scene.lamps = [Lamp(spot + 1.5 * UP, np.full(3, 3), np.zeros(3), 0.05) for spot in scene.spots]
    return scene


def _wall_material(scene: Scene) -> int:
    rng, kind = scene.rng, scene.rng.random()
    if kind < 0.75:
        return scene.paint(neutral(rng, 0.65) if kind < 0.58 else colour(rng, 0.65, 0.3))
    return scene.textured("wallpaper wallpaper plaster plaster wood planks tiles bricks photo", 1.6)


def _floor_material(scene: Scene) -> int:
    if scene.rng.random() < 0.4:
        return scene.textured("carpet carpet carpet plaster wallpaper asphalt photo", 1.5)
    return scene.textured("planks planks planks tiles tiles plaster", 2.2, gloss=max(scene.rng.uniform(-0.1, 0.2), 0))


def _partition(
    rng: Generator, low: np.ndarray, high: np.ndarray, largest: float
) -> list[tuple[np.ndarray, np.ndarray]]:
    size = high - low
    axis = int(np.argmax(size * rng.uniform(0.6, 1.4, 2)))
    if size.prod() < largest * rng.uniform(0.5, 1.3) or size[axis] < 3.2:
        return [(low, high)]
    cut = rng.uniform(1.1, 1.7) if rng.random() < 0.25 else size[axis] * rng.uniform(0.35, 0.65)
    first_high, second_low = high.copy(), low.copy()
    first_high[axis] = second_low[axis] = low[axis] + cut
    return _partition(rng, low, first_high, largest) + _partition(rng, second_low, high, largest)


def _room(scene: Scene, style: Style, low: np.ndarray, high: np.ndarray, house_size: np.ndarray) -> Room:
    """Walls are ordered low x, high x, low y, high y, and run towards higher coordinates."""
    rng, (width, depth) = scene.rng, high - low
    floor = style.floor if rng.random() < 0.7 else _floor_material(scene)
    for level, material in ((0, floor), (style.height, style.ceiling)):
        scene.quad([*low, level], [width, 0, 0], [0, depth, 0], material)
    paint = style.wall if rng.random() < 0.7 else _wall_material(scene)
    inner_low, inner_high, walls = low + HALF_THICKNESS, high - HALF_THICKNESS, []
    for axis in (0, 1):
        for sign, edge, exterior in ((1, inner_low, low[axis] == 0), (-1, inner_high, high[axis] == house_size[axis])):
            origin = np.append(inner_low, 0)
            origin[axis] = edge[axis]
            material = paint if rng.random() < 0.9 else _wall_material(scene)
            length = (inner_high - inner_low)[1 - axis]
            walls.append(
                Wall(
                    scene,
                    origin,
                    np.eye(3)[1 - axis],
                    sign * np.eye(3)[axis],
                    length,
                    style.height,
                    material,
                    style.trim,
                    exterior,
                )
            )
    return Room(scene, inner_low, inner_high, walls)


def _connect(first: Room, second: Room, style: Style) -> None:
    """Open the wall that two rooms share, if they do: by a door, an arch, a hatch or entirely."""
    scene, rng = first.scene, first.scene.rng
    for axis in (0, 1):
        start, end = max(first.low[1 - axis], second.low[1 - axis]), min(first.high[1 - axis], second.high[1 - axis])
        if not np.isclose(second.low[axis] - first.high[axis], 2 * HALF_THICKNESS) or end - start < 0.95:
            continue
        kind = rng.choice(["door", "arch", "hatch", "open", "none"], p=[0.45, 0.17, 0.04, 0.26, 0.08])
        if kind == "none":
            continue
        span = end - start
        width = (
            span
            if kind == "open"
            else min(rng.uniform(0.72, 0.95), span - 0.1)
            if kind == "door"
            else rng.uniform(0.4, 0.9) * span
        )
        start += rng.uniform(0, span - width)
        top = (
            rng.uniform(2, 2.15)
            if kind == "door"
            else style.height - rng.choice([0, rng.uniform(0.15, 0.2 * style.height)])
        )
        faces = first.walls[2 * axis + 1], second.walls[2 * axis]
        for wall in faces:
            offset = wall.origin[1 - axis]
            wall.openings.append(Opening(start - offset, start + width - offset, 1.0 * (kind == "hatch"), top))
            if kind == "door":
                wall.frame(wall.openings[-1], 0.07, style.trim, 0.02 + HALF_THICKNESS, -HALF_THICKNESS)
        if kind == "door" and rng.random() < 0.65:
            wall, swing = faces[rng.integers(2)], rng.uniform(1.2, 2.6)
            leaf = np.cos(swing) * wall.along + np.sin(swing) * wall.inward
            scene.block(
                wall.point(wall.openings[-1].start, 0.02, 0.01),
                [width * leaf, 0.04 * np.cross(leaf, UP), top * UP],
                style.door,
            )


def _fit_out(room: Room, style: Style) -> None:
    """Windows, doors, ceiling work, pillars and lamps."""
    scene, rng, height = room.scene, room.scene.rng, style.height
    curtain = scene.textured("carpet wallpaper plaster", 0.8) if not style.empty and rng.random() < 0.6 else None
    for wall in room.walls:
        if style.fitted:
            _add_fittings(wall, style, curtain)
        for _ in range(rng.poisson(wall.length / 4) * wall.exterior):
            wall.add_window(style.daylight, curtain)
        for _ in range(rng.poisson(0.35)):
            wall.add_closed_door(style.door)
        if rng.random() < 0.25 and (pier := wall.reserve(rng.uniform(0.3, 2), 0, height - 0.01)):
            depth, yaw = rng.uniform(0.12, 0.8), np.arctan2(wall.along[1], wall.along[0])
            if room.claim(
                wall.point((pier.start + pier.end) / 2, depth / 2, 0), np.array([pier.end - pier.start, depth]), yaw
            ):
                wall.slab(pier.start, pier.end, 0, height, depth, wall.material)
                wall.slab(pier.start - 0.012, pier.end + 0.012, 0, 0.08, depth + 0.012, style.trim)
    if rng.random() < 0.12:  # a wall across a corner
        wall, reach = room.walls[0], rng.uniform(0.5, 1.5, 2)
        if room.claim(np.append(room.low + reach / 2, 0), reach, 0):
            scene.quad(wall.point(reach[1], 0, 0), [reach[0], -reach[1], 0], height * UP, wall.material)
    for _ in range(rng.poisson(room.area / 90)):
        base, side = room.random_point(1.2), rng.uniform(0.2, 0.7)
        if room.claim(base, np.array([side, side]), 0):
            scene.box(base, [side, side, height], 0, room.walls[0].material)
    (ornate_ceiling if style.busy else plain_ceiling)(room, style.ceiling, style.trim)

    for _ in range(1 + min(rng.poisson(room.area / 25), 5)):
        position, lit = room.random_point(rng.uniform(1, 3)) + height * UP, rng.random() < 0.75
        glow = rng.uniform(2, 8) * lit
        if rng.random() < 0.5:
            model = scene.assets.model(
                rng, "pendant|chandelier|ceiling (lamp|fan)|hanging light|fluorescent|track lights"
            )
            scene.place(
                model,
                position - min(model.size[2], height - 2) * UP,
                about_z(rng.integers(4) * np.pi / 2),
                0,
                glow * (rng.random() < 0.4),
            )
        else:
            scene.column(
                position,
                rng.uniform(0.08, 0.28),
                -rng.uniform(0.02, 0.12) * UP,
                scene.paint(style.lamp_colour**0.5 * 0.9, glow=glow),
            )
        if lit:
            power = style.lamp_colour * rng.uniform(0.3, 2.5) * (height / 2.5) ** 2
            scene.lamps.append(Lamp(position - rng.uniform(0.3, 0.7) * UP, power, -rng.uniform(0, 0.7) * UP, 0.15))


def _add_fittings(wall: Wall, style: Style, curtain: int | None) -> None:
    rng = wall.scene.rng
    if wall.exterior and wall.length > 1.8 and rng.random() < 0.45:
        add_glass_doors(wall, style.daylight, curtain)
    if not style.empty and wall.length > 1.2 and rng.random() < 0.35:
        add_open_shelves(wall)
    if rng.random() < 0.2:
        add_high_box(wall)
    if rng.random() < 0.2:
        add_sconce(wall, style.lamp_colour)


def _finish_walls(room: Room, style: Style) -> None:
    scene, rng = room.scene, room.scene.rng
    optional = (
        (0.85, (0, rng.uniform(0.05, 0.15), 0.015, style.trim)),
        (0.3, (style.height - rng.uniform(0.05, 0.15), style.height, 0.06, rng.choice([style.trim, style.ceiling]))),
        (0.1, (0, rng.uniform(0.8, 1.3), 0.01, _wall_material(scene))),
    )
    mouldings = [moulding for chance, moulding in optional if rng.random() < chance]
    for wall in room.walls:
        for _ in range(0 if style.empty else rng.poisson(wall.length / 4)):
            wall.add_picture()
        for level in rng.choice([0.3, 1.15], rng.poisson(0.7)):
            if socket := wall.reserve(0.075, level, level + 0.11):
                wall.slab(socket.start, socket.end, socket.bottom, socket.top, 0.008, scene.paint(neutral(rng, 0.7)))
        wall.build(mouldings)
