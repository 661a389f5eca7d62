"""Large things close to the cameras, which hide the foot of the walls."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP
from psdepth_training.render.assets.textures import colour, neutral

from ..scene import about_z
from .furnishing import BED, CHAIR, SOFA, TABLE, Room, litter, stand


def add_bulky_furniture(room: Room) -> None:
    scene, rng = room.scene, room.scene.rng
    for spot in (spot for spot in scene.spots if ((spot[:2] > room.low) & (spot[:2] < room.high)).all()):
        for _ in range(rng.integers(3, 12)):
            base = spot + about_z(rng.uniform(0, 2 * np.pi)) @ [rng.uniform(0.9, 2.8), 0, 0]
            yaw, kind = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.4) * (rng.random() < 0.2), rng.random()
            if kind < 0.3:
                _sofa(room, base, yaw)
            elif kind < 0.45:
                _counter(room, base, yaw)
            else:
                stand(room, scene.assets.model(rng, rng.choice([SOFA, SOFA, BED, TABLE, CHAIR])), base, yaw)
    if room.area > 14 and rng.random() < 0.15:
        _stairs(room)


def _sofa(room: Room, base: np.ndarray, yaw: float) -> None:
    scene, rng, turn = room.scene, room.scene.rng, about_z(yaw)
    width, depth, seat, back = rng.uniform([1, 0.85, 0.38, 0.65], [3.2, 1.2, 0.52, 1.1])
    if not room.claim(base, np.array([width, depth]), yaw):
        return
    tint = colour(rng) if rng.random() < 0.4 else neutral(rng, 0.15)
    cloth = scene.paint(tint, gloss=0.03) if rng.random() < 0.6 else scene.textured("carpet wallpaper", 0.6)
    scene.box(base + 0.04 * UP, [width, depth, seat - 0.16], yaw, cloth)
    scene.box(base + turn @ [0, depth / 2 - 0.11, 0.04], [width, 0.24, back - 0.16], yaw, cloth)
    scene.column(base + turn @ [-width / 2, depth / 2 - 0.11, back - 0.12], 0.13, turn @ [width, 0, 0], cloth)
    for side in (-1, 1)[: rng.choice([0, 2, 2])]:
        arm = base + turn @ [side * (width / 2 - 0.09), 0, 0.04]
        scene.box(arm, [0.2, depth + 0.01, seat + 0.05], yaw, cloth)
        scene.column(arm + turn @ [0, -depth / 2, seat + 0.05], 0.12, turn @ [0, depth, 0], cloth)
    for start, end in pairwise(np.linspace(-width / 2, width / 2, int(width / 0.75) + 1)):
        scene.box(base + turn @ [(start + end) / 2, -0.02, seat - 0.12], [end - start - 0.03, depth, 0.12], yaw, cloth)
        if rng.random() < 0.7:
            edges = np.array([[0.45, 0, rng.normal(0, 0.05)], [0, 0.2, 0.4], [0, 0.12, -0.05]]) @ turn.T
            cushion = cloth if rng.random() < 0.5 else scene.any_material()
            scene.block(base + turn @ [start + 0.15, depth / 2 - 0.55, seat], edges, cushion)


def _counter(room: Room, base: np.ndarray, yaw: float) -> None:
    scene, rng = room.scene, room.scene.rng
    size = rng.uniform([0.8, 0.3, 0.35], [3, 1.1, 1.3])
    if room.claim(base, size, yaw):
        scene.box(base, size * [0.95, 0.9, 1], yaw, scene.any_material())
        scene.box(base + size[2] * UP, [*size[:2], 0.04], yaw, scene.textured("wood plaster", 1, gloss=0.1))
        litter(scene, base + (size[2] + 0.04) * UP, size, yaw)


def _stairs(room: Room) -> None:
    scene, wall = room.scene, room.walls[room.scene.rng.integers(4)]
    run = min(wall.length - 0.5, 4)
    if room.claim(wall.point(run / 2, 0.5, 0), np.array([run, 0.95]), np.arctan2(wall.along[1], wall.along[0])):
        tread = scene.textured("wood carpet plaster", 1)
        for step, along in enumerate(np.arange(0, run - 0.27, 0.27), 1):
            wall.slab(along, along + 0.27, 0, 0.18 * step - 0.04, 0.95, wall.material)
            wall.slab(along - 0.02, along + 0.27, 0.18 * step - 0.04, 0.18 * step, 0.98, tread)
            scene.column(wall.point(along + 0.1, 0.92, 0.18 * step), 0.015, 0.9 * UP, wall.trim, 6)
        scene.column(wall.point(0, 0.92, 1), 0.03, run * (wall.along + 0.18 / 0.27 * UP), tread, 6)
