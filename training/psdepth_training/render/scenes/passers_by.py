"""People, vehicles and loose things, scattered from beside the cameras into the distance."""

import numpy as np

from ..assets.catalogue import PERSON
from ..assets.furniture import Model
from .chance import one_of, quarter_turn
from .floor import Floor
from .scene import Scene
from .vectors import about_z

NEAREST = 0.7  # metres from a camera
PLACING_TRIES = 4
RESTYLE_CHANCES = (0, 0, 0.5)
SQUARE_CHANCE = 0.6  # that a box is parallel to the walls
STACK_CHANCE = 0.35
CABIN_SHARES = (0.74, 0.4, 0.92)  # of a car's width, length and height


def near_a_camera(scene: Scene, reach: float) -> np.ndarray:
    """Every octave of distance is equally likely."""
    rng = scene.rng
    distance = NEAREST * (reach / NEAREST) ** rng.random()
    return one_of(rng, scene.spots) + about_z(rng.uniform(0, 2 * np.pi)) @ [distance, 0, 0]


def scatter(floor: Floor, pattern: str, count: int, reach: float) -> None:
    scene, rng = floor.scene, floor.scene.rng
    for _ in range(count):
        model = scene.assets.model(rng, pattern)
        yaw = rng.uniform(0, 2 * np.pi)
        scale = rng.uniform(0.9, 1.05) * rng.uniform([0.9, 0.9, 1], [1.2, 1.2, 1])
        for _ in range(PLACING_TRIES):
            base = near_a_camera(scene, reach)
            if floor.claim(base, model.size * scale, yaw):
                scene.place(model, base, about_z(yaw) * scale, restyle=rng.choice(RESTYLE_CHANCES))
                break


def add_people(floor: Floor, count: int, reach: float) -> None:
    scatter(floor, PERSON, count, reach)


def add_boxes(floor: Floor, count: int, reach: float) -> None:
    """Of any size and look, so that an obstacle need not be a known thing."""
    scene, rng = floor.scene, floor.scene.rng
    for _ in range(count):
        base = near_a_camera(scene, reach)
        size = 2 ** rng.uniform([-2.5, -2.5, -2.2], [0.8, 0.5, 1])
        yaw = quarter_turn(rng) if rng.random() < SQUARE_CHANCE else rng.uniform(0, np.pi)
        if floor.claim(base, size, yaw):
            scene.box(base, size, yaw, scene.any_material())
            if rng.random() < STACK_CHANCE:
                on_top = base + np.array([0, 0, size[2]])
                scene.box(on_top, size * rng.uniform(0.5, 1.1), yaw + rng.normal(0, 0.3), scene.any_material())


def park(floor: Floor, vehicle: Model, base: np.ndarray, bearing: float) -> None:
    """Lengthwise along a bearing, if there is space."""
    if floor.claim(base, vehicle.size, bearing + np.pi / 2):
        add_vehicle(floor.scene, vehicle, base, bearing)


def add_vehicle(scene: Scene, vehicle: Model, base: np.ndarray, bearing: float) -> None:
    yaw = bearing + np.pi / 2
    scene.place(vehicle, base, about_z(yaw), restyle=0, repaint=True)
    # Models lose their glass, and a real car's cabin is dark.
    scene.box(base, vehicle.size * CABIN_SHARES, yaw, scene.paint(np.full(3, 0.08), gloss=0.2))
