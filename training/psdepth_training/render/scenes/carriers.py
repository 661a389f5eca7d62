"""What carries a 360° camera, and so fills the bottom of its picture."""

import numpy as np

from depth_core.geometry.cameras import UP

from ..assets.catalogue import CARRYING_VEHICLE
from ..assets.textures import colour, neutral
from .passers_by import add_vehicle
from .scene import Scene
from .vectors import about_z

ROBOT_HEIGHTS = (0.25, 1.2)
TALL_CHANCE = 0.3  # of a mast or a tripod, off the road
TALL_HEIGHTS = (1.2, 1.9)
CEILING_CLEARANCE = 0.45
BODY_CHANCE = 0.55  # that the carrier shows. Otherwise it is slim, or the camera hides it.
ABOVE_ROOF = (0.3, 0.9)
UNSEEN_ROOF_HEIGHTS = (1.4, 2.6)


def mount_cameras(scene: Scene) -> list[float]:
    """Returns the height of the camera over each spot."""
    return [
        _on_a_roof(scene, spot) if index < scene.road_spots else _on_a_robot(scene, spot)
        for index, spot in enumerate(scene.spots)
    ]


def _on_a_roof(scene: Scene, spot: np.ndarray) -> float:
    rng = scene.rng
    if rng.random() > BODY_CHANCE:
        return rng.uniform(*UNSEEN_ROOF_HEIGHTS)
    vehicle = scene.assets.model(rng, CARRYING_VEHICLE)
    width, _, roof = vehicle.size
    add_vehicle(scene, vehicle, spot, np.pi * rng.integers(2))
    rack = scene.paint(neutral(rng, 0.05))
    for x in rng.uniform(-0.8, 0.8, rng.integers(4)):
        scene.box(spot + np.array([x, 0, roof]), [0.06, 0.6 * width, 0.05], 0, rack)
    _add_gear(scene, spot + roof * UP, np.array([1.4, 1]), tallest=0.15)
    return roof + rng.uniform(*ABOVE_ROOF)


def _on_a_robot(scene: Scene, spot: np.ndarray) -> float:
    rng = scene.rng
    height = rng.uniform(*(TALL_HEIGHTS if rng.random() < TALL_CHANCE else ROBOT_HEIGHTS))
    height = min(height, scene.headroom - CEILING_CLEARANCE)
    if rng.random() > BODY_CHANCE:
        return height
    deck = min(height * rng.uniform(0.3, 0.7), 0.7)
    size = np.array([*rng.uniform([0.3, 0.2], [0.7, 0.5]), 0.7 * deck])
    yaw = rng.uniform(0, 2 * np.pi)
    centre = spot + about_z(yaw) @ [rng.uniform(-0.4, 0.4) * size[0], 0, 0]
    shell = scene.paint(colour(rng, rng.random(), 0.05), gloss=rng.uniform(0, 0.2))
    if rng.integers(3):
        scene.box(centre + 0.3 * deck * UP, size, yaw, shell)
    else:
        scene.column(centre, size[0] / 2, deck * UP, shell, sides=20)
    limbs = scene.paint(neutral(rng, 0.05))
    for corner in [(1, 1), (1, -1), (-1, 1), (-1, -1)][: rng.choice([0, 4])]:  # wheels or legs
        hip = centre + about_z(yaw) @ (size * [*corner, 1] * [0.45, 0.6, 1])
        scene.column(hip, rng.uniform(0.02, 0.06), [*rng.normal(0, 0.08, 2), -hip[2]], limbs, sides=6)
    _add_gear(scene, centre + deck * UP, 0.6 * size[:2], tallest=0.5 * (height - deck))
    return height


def _add_gear(scene: Scene, deck: np.ndarray, size: np.ndarray, tallest: float) -> None:
    rng = scene.rng
    for _ in range(rng.integers(5)):
        base = deck + np.append(size * rng.uniform(-0.5, 0.5, 2), 0)
        gear = [*rng.uniform(0.03, 0.16, 2), tallest * rng.uniform(0.2, 1)]
        scene.box(base, gear, rng.uniform(0, np.pi), scene.paint(neutral(rng, 0.05)))
