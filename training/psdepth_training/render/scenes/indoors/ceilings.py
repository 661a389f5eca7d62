"""What hangs below a room's flat ceiling: soffits, beams, vaults and lights."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP

from .furnishing import Room

LOWEST_CEILING = 2.25


def plain_ceiling(room: Room, material: int, trim: int) -> None:
    scene, rng, height = room.scene, room.scene.rng, room.height
    wall, kind = room.walls[rng.integers(4)], rng.random()
    span = abs((room.high - room.low) @ wall.inward[:2])
    if kind < 0.25:  # soffits
        drop, reach = rng.uniform(0.08, 0.12 * height), rng.uniform(0.3, 0.9)
        for index, side in enumerate(room.walls if kind < 0.13 else [wall]):
            side.slab(0, side.length, height - drop + 0.0002 * index, height, reach, material)
    elif kind < 0.35:  # beams
        drop, timber = rng.uniform(0.08, 0.1 * height), rng.choice([material, trim])
        for along in np.arange(0.5, wall.length, rng.uniform(0.7, 3)):
            wall.slab(along, along + 0.15, height - drop, height, span, timber)
    elif kind < 0.5 and height > 3:  # a sloping roof
        eaves = rng.uniform(2.3, height - 0.4)
        scene.quad(
            wall.point(0, 0, eaves),
            wall.length * wall.along,
            span * rng.uniform(0.4, 1) * wall.inward + (height - eaves) * UP,
            material,
        )
    if rng.random() < 0.3:  # downlights or light panels
        lamp, side, pitch = (
            scene.paint(np.ones(3), glow=rng.uniform(1, 8)),
            rng.choice([0.05, 0.05, 0.33]),
            rng.uniform(1.3, 2.8),
        )
        for x in np.arange(room.low[0] + 0.7, room.high[0] - 0.4, pitch):
            for y in np.arange(room.low[1] + 0.7, room.high[1] - 0.4, pitch):
                scene.box([x, y, height - 0.01], [2 * side, 2 * side, 0.01], 0, lamp)


def ornate_ceiling(room: Room, material: int, trim: int) -> None:
    """Shapes that differ from room to room, so that one ceiling's height says little about the next."""
    scene, rng, height = room.scene, room.scene.rng, room.height
    spare, wall = height - LOWEST_CEILING, room.walls[rng.integers(4)]
    span = abs((room.high - room.low) @ wall.inward[:2])
    kind = rng.choice(["plain", "dropped", "tray", "vault", "coffers"], p=[0.3, 0.2, 0.24, 0.16, 0.1])
    if kind == "plain":
        plain_ceiling(room, material, trim)
    elif kind == "dropped":
        reach = span * rng.choice([1, rng.uniform(0.25, 0.6)])
        wall.slab(0, wall.length, height - spare * rng.uniform(0.3, 1), height, reach, material)
    elif kind == "tray":
        drop, reach = min(rng.uniform(0.1, 0.6), spare), min(rng.uniform(0.3, 1.2), span / 4)
        cove = scene.paint(np.array([1, 0.9, 0.7]), glow=rng.uniform(1, 3)) if rng.random() < 0.3 else trim
        for index, side in enumerate(room.walls):
            side.slab(0, side.length, height - drop + 0.0002 * index, height, reach, material)
            side.slab(0, side.length, height - drop * 0.4 + 0.0002 * index, height, reach + 0.06, cove)
    elif kind == "vault":
        across = np.linspace(0, 1, rng.choice([2, 3, 3, 13, 13]))
        rise = np.sin(np.pi * across) ** 0.6 if len(across) > 2 else across
        eaves = height - spare * rng.uniform(0.4, 1)
        profile = [wall.point(0, span * a, eaves + (height - eaves) * r) for a, r in zip(across, rise, strict=True)]
        for near, far in pairwise(profile):
            scene.quad(near, wall.length * wall.along, far - near, material)
    else:
        drop, pitch = min(rng.uniform(0.1, 0.35), spare), rng.uniform(0.9, 2.5)
        timber = rng.choice([material, trim, scene.textured("wood", 1)])
        for index, side in enumerate(room.walls[::2]):
            for along in np.arange(0, side.length, pitch):
                side.slab(
                    along, along + 0.2, height - drop + 0.001 * index, height, (room.high - room.low)[index], timber
                )
    if rng.random() < 0.4:
        cornice = rng.uniform(0.06, 0.25)
        for side in room.walls:
            scene.quad(side.point(0, 0, height - cornice), side.length * side.along, cornice * (side.inward + UP), trim)
