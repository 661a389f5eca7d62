"""Stands models on a room's floor, and small things on top of them."""

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.catalogue import SMALL_THING
from ...assets.furniture import Model
from ..scene import Scene
from ..vectors import about_z
from .room import Room

RESTYLE_CHANCES = (0, 0.7)  # Half of the furniture keeps all its own materials.
LOWEST_LITTERED_TOP = 0.35
LARGEST_LITTER = 1.1
LITTER_SPREAD = (0.35, 0.3, 0)  # of the surface's size, each way from its centre
TABLE_LAMP_GLOW = 3


def stand(room: Room, model: Model, base: np.ndarray, yaw: float) -> bool:
    """Returns whether there was space for it."""
    scene, rng = room.scene, room.scene.rng
    scale = rng.uniform(0.9, 1.1, 3)
    if not room.claim(base, model.size * scale, yaw):
        return False
    scene.place(model, base, about_z(yaw) * scale, restyle=rng.choice(RESTYLE_CHANCES))
    if model.top > LOWEST_LITTERED_TOP or "table" in model.label:
        litter(scene, base + (model.top or model.size[2]) * scale[2] * UP, model.size, yaw)
    return True


def litter(scene: Scene, centre: np.ndarray, size: np.ndarray, yaw: float) -> None:
    """Put small things on a surface."""
    rng = scene.rng
    for _ in range(rng.integers(4)):
        thing = scene.assets.model(rng, SMALL_THING)
        if thing.size.max() < LARGEST_LITTER:
            offset = about_z(yaw) @ (size * LITTER_SPREAD * rng.uniform(-1, 1, 3))
            glow = TABLE_LAMP_GLOW if "lamp" in thing.label else 0
            scene.place(thing, centre + offset, about_z(yaw + rng.normal(0, 0.3)), glow=glow)
