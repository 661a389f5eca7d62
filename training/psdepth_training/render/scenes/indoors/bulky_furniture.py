"""Large things close to the cameras, which hide the foot of the walls."""

from itertools import pairwise

import numpy as np

from depth_core.geometry.cameras import UP

from ...assets.catalogue import BED, CHAIR, SOFA, TABLE
from ...assets.textures import colour, neutral
from ..chance import one_of, pick, quarter_turn
from ..vectors import about_z
from .placing import litter, stand
from .room import Room

PIECE_CHANCES = {"sofa": 0.3, "counter": 0.15, "model": 0.55}
ASKEW_CHANCE = 0.2
COLOURED_SOFA_CHANCE = 0.4
PLAIN_CLOTH_CHANCE = 0.6
SOFA_HAS_ARMS = (False, True, True)
CUSHION_CHANCE = 0.7  # on each seat
MATCHING_CUSHION_CHANCE = 0.5
NARROWEST_SEAT = 0.75


def add_bulky_furniture(room: Room) -> None:
    for spot in filter(room.contains, room.scene.spots):
        for _ in range(room.scene.rng.integers(3, 12)):
            _add_piece_near(room, spot)


def _add_piece_near(room: Room, spot: np.ndarray) -> None:
    rng = room.scene.rng
    base = spot + about_z(rng.uniform(0, 2 * np.pi)) @ [rng.uniform(0.9, 2.8), 0, 0]
    yaw = quarter_turn(rng)
    skew = rng.normal(0, 0.4)
    if rng.random() < ASKEW_CHANCE:
        yaw += skew
    kind = pick(rng, PIECE_CHANCES)
    if kind == "sofa":
        _add_sofa(room, base, yaw)
    elif kind == "counter":
        _add_counter(room, base, yaw)
    else:
        stand(room, room.scene.assets.model(rng, one_of(rng, [SOFA, SOFA, BED, TABLE, CHAIR])), base, yaw)


def _add_sofa(room: Room, base: np.ndarray, yaw: float) -> None:
    scene, rng = room.scene, room.scene.rng
    width, depth = rng.uniform(1, 3.2), rng.uniform(0.85, 1.2)
    seat, back = rng.uniform(0.38, 0.52), rng.uniform(0.65, 1.1)  # their heights
    if not room.claim(base, np.array([width, depth]), yaw):
        return
    turn = about_z(yaw)
    tint = colour(rng) if rng.random() < COLOURED_SOFA_CHANCE else neutral(rng, 0.15)
    if rng.random() < PLAIN_CLOTH_CHANCE:
        cloth = scene.paint(tint, gloss=0.03)
    else:
        cloth = scene.textured("carpet", "wallpaper", tile=0.6)

    # The base, the back and its rounded top.
    scene.box(base + 0.04 * UP, [width, depth, seat - 0.16], yaw, cloth)
    scene.box(base + turn @ [0, depth / 2 - 0.11, 0.04], [width, 0.24, back - 0.16], yaw, cloth)
    scene.column(base + turn @ [-width / 2, depth / 2 - 0.11, back - 0.12], 0.13, turn @ [width, 0, 0], cloth)
    if one_of(rng, SOFA_HAS_ARMS):
        for side in (-1, 1):
            arm = base + turn @ [side * (width / 2 - 0.09), 0, 0.04]
            scene.box(arm, [0.2, depth + 0.01, seat + 0.05], yaw, cloth)
            scene.column(arm + turn @ [0, -depth / 2, seat + 0.05], 0.12, turn @ [0, depth, 0], cloth)
    seats = int(width / NARROWEST_SEAT)
    for start, end in pairwise(np.linspace(-width / 2, width / 2, seats + 1)):
        scene.box(base + turn @ [(start + end) / 2, -0.02, seat - 0.12], [end - start - 0.03, depth, 0.12], yaw, cloth)
        if rng.random() < CUSHION_CHANCE:
            edges = np.array([[0.45, 0, rng.normal(0, 0.05)], [0, 0.2, 0.4], [0, 0.12, -0.05]]) @ turn.T
            cushion = cloth if rng.random() < MATCHING_CUSHION_CHANCE else scene.any_material()
            scene.block(base + turn @ [start + 0.15, depth / 2 - 0.55, seat], edges, cushion)


def _add_counter(room: Room, base: np.ndarray, yaw: float) -> None:
    scene, rng = room.scene, room.scene.rng
    width, depth, height = rng.uniform(0.8, 3), rng.uniform(0.3, 1.1), rng.uniform(0.35, 1.3)
    size = np.array([width, depth, height])
    if room.claim(base, size, yaw):
        scene.box(base, size * [0.95, 0.9, 1], yaw, scene.any_material())
        worktop = scene.textured("wood", "plaster", tile=1, gloss=0.1)
        scene.box(base + height * UP, [width, depth, 0.04], yaw, worktop)
        litter(scene, base + (height + 0.04) * UP, size, yaw)
