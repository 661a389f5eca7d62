"""Objects in mid-air, which give a matcher far more edges and occlusions than a room does."""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import Pinhole

from ..assets.textures import colour
from .scene import Scene


def add_floaters(
    scene: Scene, camera: Pinhole, orientation: np.ndarray, position: np.ndarray, farthest: float, busy: bool
) -> None:
    """A `busy` view has more of them, and many that are thin or full of gaps."""
    rng = scene.rng
    for _ in range(rng.integers(10, 30) if busy else rng.integers(3, 16)):
        depth = farthest * rng.uniform(0.3, 0.9)
        column, row = np.array(rng.uniform(0, camera.width)), np.array(rng.uniform(0, camera.height))
        centre = position + orientation @ camera.directions(column, row) * depth
        size = depth * camera.width / camera.fx * 2 ** rng.uniform(-3.3, -1.3)
        turn, kind = Rotation.random(rng=rng).as_matrix(), rng.random()
        if busy and rng.random() < 0.4:
            _add_openwork(scene, centre, turn * size * 0.7)
        elif kind < 0.6:
            model = scene.assets.model(rng, "." if kind < 0.45 else "plant|chair|stool|bicycle|railing|ladder")
            scene.place(model, centre, turn * size / model.size.max(), restyle=0.6)
        elif kind < 0.8:
            scene.block(centre, turn * size * rng.uniform(0.03, 0.8, (3, 1)), scene.any_material())
        else:
            scene.column(centre, size * 2 ** rng.uniform(-6, -2), 2 * size * turn[0], scene.any_material())


def _add_openwork(scene: Scene, centre: np.ndarray, axes: np.ndarray) -> None:
    """A ring, a row of slats or a bunch of sticks."""
    rng, size = scene.rng, np.linalg.norm(axes[0])
    material = scene.paint(colour(rng)) if rng.random() < 0.5 else scene.any_material()
    kind, radius = rng.random(), size * 2 ** rng.uniform(-6.3, -4)
    if kind < 0.3:
        rim = [centre + (np.cos(a) * axes[0] + np.sin(a) * axes[1]) / 2 for a in np.linspace(0, 2 * np.pi, 25)]
        for start, end in pairwise(rim):
            scene.column(start, 2 * radius, 1.15 * (end - start), material, 8)
    elif kind < 0.6:
        for along in np.linspace(-0.5, 0.5, rng.integers(3, 9)):
            scene.block(centre + along * axes[0], axes * [[3 * radius / size], [1], [0.02]], material)
    else:
        for _ in range(rng.integers(2, 7)):
            scene.column(centre, radius, (rng.normal(0, 0.4, 3) + np.array([1, 0, 0])) @ axes, material, 6)
