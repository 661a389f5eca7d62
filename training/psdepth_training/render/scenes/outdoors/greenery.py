"""Trees and shrubs, as clouds of leaves."""

import numpy as np

from depth_core.geometry.cameras import UP

from ..scene import Scene
from ..vectors import unit

LEAVES_PER_CLUMP = 220
LEAF_SIZE = 0.16  # of a clump's radius
AUTUMN_CHANCE = 0.12
BARE_CHANCE = 0.08
CONIFER_CHANCE = 0.2


def foliage(scene: Scene) -> list[int]:
    """A lighter and a darker material."""
    rng = scene.rng
    tint = np.array([rng.uniform(0.15, 0.45), rng.uniform(0.3, 0.55), rng.uniform(0.08, 0.22)])
    if rng.random() < AUTUMN_CHANCE:
        tint[0] = rng.uniform(0.45, 0.8)
    return [scene.paint(tint), scene.paint(tint * rng.uniform(0.5, 0.8))]


def add_tree(scene: Scene, base: np.ndarray, leaves: list[int]) -> None:
    rng = scene.rng
    height = rng.uniform(3.5, 16)
    bark = scene.paint(np.array([1, 0.87, 0.75]) * rng.uniform(0.15, 0.55))
    trunk = height * np.append(rng.normal(0, 0.04, 2), 0.75)
    girth = height * rng.uniform(0.008, 0.028)
    scene.column(base, girth, trunk, bark, sides=7)
    lowest, spread = rng.uniform(0.25, 0.6), height * rng.uniform(0.15, 0.4)
    is_conifer, is_bare = rng.random(2) < (CONIFER_CHANCE, BARE_CHANCE)
    for share in rng.uniform(lowest, 1, rng.integers(6, 12)):
        reach = spread * (1.2 - share if is_conifer else 1)
        fork = base + share * trunk
        branch = reach * np.append(rng.uniform(-0.9, 0.9, 2), rng.uniform(0.1, 0.9))
        scene.column(fork, 0.35 * girth, branch, bark, sides=4)
        if not is_bare:
            _add_clump(scene, fork + branch, reach * rng.uniform(0.5, 0.8) * np.array([1, 1, 0.75]), leaves)


def add_shrub(scene: Scene, base: np.ndarray, radii: np.ndarray, leaves: list[int]) -> None:
    _add_clump(scene, base + 0.6 * radii[2] * UP, radii, leaves)
    scene.box(base, radii * [0.9, 0.9, 1.1], 0, leaves[1])  # No light shines through its heart.


def _add_clump(scene: Scene, centre: np.ndarray, radii: np.ndarray, leaves: list[int]) -> None:
    rng = scene.rng
    places = unit(rng.normal(size=(LEAVES_PER_CLUMP, 1, 3))) * rng.uniform(0.55, 1, (LEAVES_PER_CLUMP, 1, 1))
    corners = centre + radii * (places + LEAF_SIZE * rng.normal(size=(LEAVES_PER_CLUMP, 3, 3)))
    scene.add(corners, rng.choice(leaves, LEAVES_PER_CLUMP))
