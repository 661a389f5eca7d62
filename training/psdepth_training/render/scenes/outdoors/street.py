"""Outdoor scenes: a road along x, with pavements, buildings, traffic and greenery, or open country."""

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP
from psdepth_training.render.assets.library import Assets
from psdepth_training.render.assets.textures import colour, neutral
from psdepth_training.render.tracing.lighting import unit

from ..scene import Scene, about_z

CAR = r"vehicles/.*(sedan|beetle|ford|seat|peugeot|renault|suv|chevrolet|van|smart|truck|bus)"
TREE = r"exterior/.*(acacia|ficus|pine$|beech|cypress|maple|poplar|palm|blossom|bush|hedge)"
STREET_THING = (
    r"characters/(fe)?male|bench|trashcan|hydrant|mailbox|lamppost|street l|park light"
    r"|railing|bicycle|scooter|cone|rock|fence|exterior/.*(chair|table)"
)
HALF_LENGTH = 70


def build_street(assets: Assets, rng: Generator, cameras: int) -> Scene:
    scene = Scene(assets, rng)
    _weather(scene)
    half_road, built_up = rng.uniform(2.5, 9), rng.choice([0, 0.5, 0.95], p=[0.25, 0.3, 0.45])
    scene.spots = [np.array([rng.uniform(-25, 25), rng.uniform(-0.7, 0.7) * half_road, 0]) for _ in range(cameras)]
    scene.sightlines = [about_z(np.pi * rng.integers(2) + rng.normal(0, 0.45)) @ [12, 0, 0] for _ in range(cameras)]
    scene.quad([-600, -600, -0.002], [1200, 0, 0], [0, 1200, 0], scene.textured("grass grass asphalt", 4))
    road = scene.textured("asphalt asphalt asphalt asphalt bricks tiles" if built_up else "asphalt grass", 3)
    scene.quad([-600, -half_road, 0], [1200, 0, 0], [0, 2 * half_road, 0], road)
    if rng.random() < 0.65:
        white, dash = scene.paint(neutral(rng, 0.75)), rng.uniform(1, 6)
        for y in np.arange(-half_road + 0.3, half_road, rng.uniform(2.8, 3.8)):
            for x in np.arange(-HALF_LENGTH, HALF_LENGTH, 6):
                scene.quad([float(x), y, 0.002], [dash, 0, 0], [0, 0.14, 0], white)
    for side in (-1, 1):
        pavement = rng.uniform(1.5, 7)
        kerb = rng.uniform(0.08, 0.18) * (built_up > 0)
        if kerb:
            scene.box(
                [0, side * (half_road + pavement / 2), 0],
                [300, pavement, kerb],
                0,
                scene.textured("tiles bricks asphalt plaster grass", 2.5),
            )
        _buildings(scene, side, half_road + pavement, built_up)
        _roadside(scene, side * half_road, side * pavement, kerb)
    for _ in range(rng.integers(2, 14) if built_up else rng.integers(3)):
        car = assets.model(rng, CAR)
        base = np.array([rng.uniform(-45, 45), np.clip(rng.normal(0, half_road), 1 - half_road, half_road - 1), 0])
        yaw = np.pi / 2 * (car.size[1] > car.size[0]) + np.pi * rng.integers(2) + rng.normal(0, 0.05)
        if _is_clear(scene, base, car.size.max() / 2 + 0.7):
            scene.place(car, base, about_z(yaw), restyle=0.05)
    for _ in range(rng.integers(0, 14) + (0 if built_up > 0.9 else 14)):
        base = np.array([rng.normal(0, 30), rng.choice([-1, 1]) * (half_road + 1 + rng.exponential(9)), 0])
        tree = assets.model(rng, TREE)
        scene.place(tree, base, about_z(rng.uniform(0, 7)) * rng.uniform(0.7, 1.6), restyle=0)
    hills = scene.textured("grass", 60)
    for angle in rng.uniform(0, 2 * np.pi, rng.integers(12)):
        scene.column(
            about_z(angle) @ [400, -150, -rng.uniform(60, 95)], 100, about_z(angle) @ [0, 300, rng.normal(0, 30)], hills
        )
    return scene


def _weather(scene: Scene) -> None:
    rng = scene.rng
    scene.cloud_cover = rng.uniform(-0.2, 1.2)
    scene.sun_direction = unit(np.append(rng.normal(size=2), rng.uniform(0.2, 1.8)))
    scene.sun_power = np.array([1, 0.93, 0.8]) * rng.uniform(0.5, 3) * (scene.cloud_cover < 0.75)
    brightness = 2 ** rng.uniform(-1, 1.2) if rng.random() < 0.93 else 0.02
    scene.horizon_colour = brightness * np.array([rng.uniform(0.65, 1.1), 0.85, rng.uniform(0.8, 1)])
    scene.zenith_colour = brightness * np.array([0.15, 0.33, 0.8]) ** rng.uniform(0.4, 1.2)
    scene.ambient = rng.uniform(0.4, 0.9) * np.array([0.9, 0.95, 1])


def _is_clear(scene: Scene, base: np.ndarray, radius: float) -> bool:
    return all(np.linalg.norm(spot[:2] - base[:2]) > radius for spot in scene.spots)


def _buildings(scene: Scene, side: int, setback: float, built_up: float) -> None:
    rng, x = scene.rng, -1.5 * HALF_LENGTH
    tallest = rng.uniform(6, 30)
    while x < 1.5 * HALF_LENGTH:
        width, height = rng.uniform(7, 25), rng.uniform(3.5, tallest)
        front = setback + rng.choice([0, rng.uniform(0, 8)])
        if rng.random() < built_up * 0.9:
            face = (
                scene.textured("facade", 12)
                if rng.random() < 0.7
                else scene.textured("bricks plaster planks photo", 2.5)
            )
            scene.box([x + width / 2, side * (front + 6), 0], [width, 12, height], 0, face)
            ledge = scene.paint(neutral(rng))
            for level in np.arange(height, 2.5, -rng.choice([3, 100])):
                scene.box(
                    [x + width / 2, side * (front + 6), level], [width + 0.1, 12 + rng.uniform(0.2, 1.2), 0.2], 0, ledge
                )
            for along in rng.uniform(x + 1, x + width - 1, rng.integers(5)):
                scene.box(
                    [along, side * front, rng.choice([0, 0.8, 2.5])],
                    [rng.uniform(1, 3), 0.2, rng.uniform(0.7, 2.3)],
                    0,
                    scene.any_material(),
                )
        x += width


def _roadside(scene: Scene, edge: float, pavement: float, kerb: float) -> None:
    rng, metal = scene.rng, scene.paint(neutral(scene.rng, 0.15))
    for _ in range(rng.integers(2, 12)):
        base, height = (
            np.array([rng.uniform(-45, 45), edge + pavement * rng.uniform(0.1, 0.4), kerb]),
            rng.choice([1, 2.6, 3, 7]),
        )
        scene.column(base, rng.uniform(0.03, 0.11), height * UP, metal, 8)
        if 2 < height < 4:
            scene.box(
                base + height * UP,
                [0.04, *rng.uniform(0.4, 1, 2)],
                0,
                scene.textured("collage") if rng.random() < 0.6 else scene.paint(colour(rng)),
            )
    for _ in range(rng.integers(12)):
        base = np.array([rng.uniform(-35, 35), edge + pavement * rng.uniform(0.15, 0.9), kerb])
        scene.place(scene.assets.model(rng, STREET_THING), base, about_z(rng.uniform(0, 7)), restyle=0.15)
    if rng.random() < 0.5:  # a fence, a rail or a low wall
        start, length, height, y = (
            rng.uniform(-50, 10),
            rng.uniform(15, 60),
            rng.uniform(0.6, 1.9),
            edge + pavement * rng.choice([0.1, 0.95]),
        )
        solid = rng.random() < 0.45
        material = scene.textured("bricks planks grass plaster", 2) if solid else metal
        rail = height if solid else rng.uniform(0.04, 0.3)
        scene.box([start + length / 2, y, height - rail], [length, 0.3 if solid else 0.05, rail], 0, material)
        for x in np.arange(start, start + length, rng.choice([0.25, 2])):
            scene.box([x, y, 0], [0.05, 0.05, height], 0, material)
