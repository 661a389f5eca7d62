"""What is overhead in a large building: flat ceilings with their services, vaults, and lights."""

from itertools import pairwise, product

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.textures import colour, neutral
from ..scene import Lamp
from .shell import Hall

VAULT_FACETS = 14
MOST_LIGHTS = 14  # in each direction


def add_ceiling(hall: Hall, services: bool) -> None:
    """`services` are bare beams, ducts and pipes."""
    scene, rng = hall.scene, hall.scene.rng
    length, width = hall.size
    face = scene.textured("plaster", "tiles", "planks", tile=3) if rng.integers(2) else scene.paint(neutral(rng, 0.2))
    scene.quad(hall.height * UP, [length, 0, 0], [0, width, 0], face)
    clearance = min(0.2 * hall.height, hall.height - 2.1) if services else 0
    if services:
        steel = face if rng.integers(2) else scene.paint(colour(rng, 0.5))
        for wall in hall.walls[:: rng.choice([2, 4])]:
            depth = clearance * rng.uniform(0.3, 1)
            span = width if wall.along[0] else length
            for along in wall.every(2 ** rng.uniform(0, 3)):
                wall.slab((along, along + 0.25), (0, span), (hall.height - depth, hall.height), steel)
        duct = scene.paint(neutral(rng, 0.3), gloss=0.1)
        for _ in range(rng.integers(12)):
            axis = np.eye(3)[rng.integers(2)]
            start = hall.random_point(0) * (1 - axis) + (hall.height - clearance * rng.uniform(0.5, 1)) * UP
            scene.column(
                start, min(2 ** rng.uniform(-5, -1.5), clearance / 2), axis * [length, width, 0], duct, sides=8
            )
    add_lights(hall, hall.height - clearance - 0.04)


def add_vault(hall: Hall) -> None:
    """A ribbed barrel or gable along x, partly glazed, which springs from the top of the walls."""
    scene, rng = hall.scene, hall.scene.rng
    length, width = hall.size
    rise = width * rng.uniform(0.12, 0.5)
    across = np.linspace(-1, 1, VAULT_FACETS + 1)
    profile = np.sqrt(1 - across**2) if rng.integers(3) else 1 - np.abs(across)
    arch = np.column_stack([0 * across, width * (across + 1) / 2, hall.height + rise * profile])
    sheet = scene.textured("plaster", "planks", "tiles", tile=6)
    glazing = scene.textured("tiles", tile=8, glow=rng.uniform(2, 6))
    steel = scene.paint(colour(rng, 0.6))
    glazed_share, rib = rng.uniform([-0.2, 0.1], [0.9, 0.4])
    ribs = np.arange(0, length, rng.uniform(3, 10))
    for middle, (start, end) in zip(across[1:] - 1 / VAULT_FACETS, pairwise(arch), strict=True):
        scene.quad(start, [length, 0, 0], end - start, glazing if abs(middle) < glazed_share else sheet)
        scene.column(start, rib / 3, [length, 0, 0], steel, sides=4)
        for x in ribs:
            scene.column(start + np.array([x, 0, 0]), rib, end - start, steel, sides=4)
    for x in (0, length):
        scene.quad([x, 0, hall.height], [0, width, 0], rise * UP, glazing if rng.integers(2) else sheet)
    scene.ambient = scene.ambient * 1.3


def add_lights(hall: Hall, level: float) -> None:
    scene, rng = hall.scene, hall.scene.rng
    tint = np.array([1, rng.uniform(0.88, 1), rng.uniform(0.7, 1.1)])
    glow = scene.paint(np.minimum(tint, 1), glow=rng.uniform(3, 10))
    size = [*rng.permutation([[1.4, 0.1], [2.4, 0.12], [0.6, 0.6], [0.25, 0.25]][rng.integers(4)]), 0.04]
    counts = np.clip(hall.size // (level * rng.uniform(0.8, 2, 2)), 1, MOST_LIGHTS).astype(int)
    power = rng.uniform(0.15, 0.7) * level**2 * tint
    for cell in product(*map(range, counts)):
        position = np.append(hall.low + (np.array(cell) + 0.5) / counts * hall.size, level)
        scene.box(position, size, 0, glow)
        scene.lamps.append(Lamp(position - 0.1 * UP, power, -UP, radius=0.4))
