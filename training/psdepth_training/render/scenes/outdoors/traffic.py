"""What is on the road."""

import numpy as np

from ...assets.catalogue import CAR
from ..scene import Scene
from ..vectors import about_z

CAR_RESTYLE_CHANCE = 0.05
CAMERA_CLEARANCE = 0.7


def add_cars(scene: Scene, half_road: float, count: int) -> None:
    """Those that would stand on a camera are left out."""
    rng = scene.rng
    for _ in range(count):
        car = scene.assets.model(rng, CAR)
        x = rng.uniform(-45, 45)
        y = np.clip(rng.normal(0, half_road), 1 - half_road, half_road - 1)
        base = np.array([x, y, 0])
        width, depth, _height = car.size
        along_road = np.pi / 2 if depth > width else 0
        yaw = along_road + np.pi * rng.integers(2) + rng.normal(0, 0.05)
        if _is_clear(scene, base, car.size.max() / 2 + CAMERA_CLEARANCE):
            scene.place(car, base, about_z(yaw), restyle=CAR_RESTYLE_CHANCE)


def _is_clear(scene: Scene, base: np.ndarray, radius: float) -> bool:
    return all(np.linalg.norm(spot[:2] - base[:2]) > radius for spot in scene.spots)
