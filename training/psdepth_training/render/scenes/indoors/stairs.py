"""A flight of stairs up along a wall."""

import numpy as np

from depth_core.geometry.cameras import UP

from .room import Room

STAIRS_CHANCE = 0.15
SMALLEST_ROOM = 14  # square metres
LONGEST_RUN = 4
WIDTH = 0.95
RISE, GOING = 0.18, 0.27  # each step's height and depth
TREAD_THICKNESS = 0.04
RAIL_OUT = 0.92  # from the wall


def maybe_add_stairs(room: Room) -> None:
    if room.area > SMALLEST_ROOM and room.scene.rng.random() < STAIRS_CHANCE:
        add_stairs(room)


def add_stairs(room: Room) -> None:
    scene = room.scene
    wall = room.random_wall()
    run = min(wall.length - 0.5, LONGEST_RUN)
    if not room.claim(wall.point(run / 2, 0.5, 0), np.array([run, WIDTH]), wall.yaw):
        return
    tread = scene.textured("wood", "carpet", "plaster", tile=1)
    for step, along in enumerate(np.arange(0, run - GOING, GOING), 1):
        level = RISE * step
        wall.slab(along, along + GOING, 0, level - TREAD_THICKNESS, WIDTH, wall.material)
        wall.slab(along - 0.02, along + GOING, level - TREAD_THICKNESS, level, WIDTH + 0.03, tread)
        baluster_foot = wall.point(along + 0.1, RAIL_OUT, level)
        scene.column(baluster_foot, 0.015, 0.9 * UP, wall.trim, sides=6)
    handrail = run * (wall.along + RISE / GOING * UP)
    scene.column(wall.point(0, RAIL_OUT, 1), 0.03, handrail, tread, sides=6)
