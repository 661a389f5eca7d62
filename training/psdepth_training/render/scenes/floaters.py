"""Objects in mid-air, which give a matcher far more edges and occlusions than a room does."""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import Pinhole

from ..assets.catalogue import ANYTHING, FULL_OF_GAPS
from ..assets.textures import colour
from .chance import pick
from .scene import Scene

FLOATER_CHANCES = {"any model": 0.45, "model with gaps": 0.15, "block": 0.2, "rod": 0.2}
RESTYLE_CHANCE = 0.6
DEPTH_SHARES = (0.3, 0.9)  # of the farthest depth
LOG2_VIEW_SHARES = (-3.3, -1.3)  # A floater spans from a tenth to two fifths of the picture's width.
OPENWORK_CHANCE = 0.4  # in a busy view
OPENWORK_CHANCES = {"ring": 0.3, "slats": 0.3, "sticks": 0.4}
PAINTED_OPENWORK_CHANCE = 0.5
RING_SEGMENTS = 24


def add_floaters(
    scene: Scene, camera: Pinhole, orientation: np.ndarray, position: np.ndarray, farthest: float, busy: bool
) -> None:
    """A `busy` view has more of them, and many that are thin or full of gaps."""
    rng = scene.rng
    for _ in range(rng.integers(10, 30) if busy else rng.integers(3, 16)):
        depth = farthest * rng.uniform(*DEPTH_SHARES)
        column, row = np.array(rng.uniform(0, camera.width)), np.array(rng.uniform(0, camera.height))
        centre = position + orientation @ camera.directions(column, row) * depth
        size = depth * camera.width / camera.pixels_per_radian * 2 ** rng.uniform(*LOG2_VIEW_SHARES)
        turn = Rotation.random(rng=rng).as_matrix()
        kind = pick(rng, FLOATER_CHANCES)
        if busy and rng.random() < OPENWORK_CHANCE:
            _add_openwork(scene, centre, turn * size * 0.7)
        elif kind in ("any model", "model with gaps"):
            model = scene.assets.model(rng, ANYTHING if kind == "any model" else FULL_OF_GAPS)
            scene.place(model, centre, turn * size / model.size.max(), restyle=RESTYLE_CHANCE)
        elif kind == "block":
            scene.block(centre, turn * size * rng.uniform(0.03, 0.8, (3, 1)), scene.any_material())
        else:
            scene.column(centre, size * 2 ** rng.uniform(-6, -2), 2 * size * turn[0], scene.any_material())


def _add_openwork(scene: Scene, centre: np.ndarray, axes: np.ndarray) -> None:
    """A ring, a row of slats or a bunch of sticks."""
    rng = scene.rng
    size = np.linalg.norm(axes[0])
    material = scene.paint(colour(rng)) if rng.random() < PAINTED_OPENWORK_CHANCE else scene.any_material()
    kind = pick(rng, OPENWORK_CHANCES)
    radius = size * 2 ** rng.uniform(-6.3, -4)
    if kind == "ring":
        angles = np.linspace(0, 2 * np.pi, RING_SEGMENTS + 1)
        rim = [centre + (np.cos(angle) * axes[0] + np.sin(angle) * axes[1]) / 2 for angle in angles]
        for start, end in pairwise(rim):
            scene.column(start, 2 * radius, 1.15 * (end - start), material, sides=8)
    elif kind == "slats":
        for along in np.linspace(-0.5, 0.5, rng.integers(3, 9)):
            scene.block(centre + along * axes[0], axes * [[3 * radius / size], [1], [0.02]], material)
    else:
        for _ in range(rng.integers(2, 7)):
            scene.column(centre, radius, (rng.normal(0, 0.4, 3) + np.array([1, 0, 0])) @ axes, material, sides=6)
