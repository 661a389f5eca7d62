"""A road along x, with pavements, buildings, traffic and greenery, or open country."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...assets.library import Assets
from ...assets.textures import neutral
from ..chance import pick
from ..scene import Scene
from ..vectors import about_z
from .buildings import add_buildings
from .landscape import add_hills, add_trees, set_weather
from .roadside import Pavement, add_roadside
from .traffic import add_cars

HORIZON = 600  # metres from the centre to the edge of the ground
MARKED_HALF_LENGTH = 70
MARKINGS_CHANCE = 0.65


@dataclass(frozen=True)
class District:
    built_up: float  # from 0, for no buildings, to 1
    kerbs: bool
    road_textures: tuple[str, ...]
    cars: tuple[int, int]  # from the first to fewer than the second
    trees: tuple[int, int]


PAVED = ("asphalt", "asphalt", "asphalt", "asphalt", "bricks", "tiles")
COUNTRY = District(built_up=0, kerbs=False, road_textures=("asphalt", "grass"), cars=(0, 3), trees=(14, 28))
SUBURB = District(built_up=0.5, kerbs=True, road_textures=PAVED, cars=(2, 14), trees=(14, 28))
TOWN = District(built_up=0.95, kerbs=True, road_textures=PAVED, cars=(2, 14), trees=(0, 14))
DISTRICT_CHANCES = {COUNTRY: 0.25, SUBURB: 0.3, TOWN: 0.45}


def build_street(assets: Assets, rng: Generator, cameras: int) -> Scene:
    scene = Scene(assets, rng, outdoors=True)
    set_weather(scene)
    half_road = rng.uniform(2.5, 9)
    district = pick(rng, DISTRICT_CHANCES)
    _choose_spots(scene, half_road, cameras)
    _add_ground_and_road(scene, half_road, district)
    if rng.random() < MARKINGS_CHANCE:
        _add_markings(scene, half_road)
    for side in (-1, 1):
        pavement = _add_pavement(scene, side, half_road, district)
        add_buildings(scene, side, half_road + pavement.width, district.built_up)
        add_roadside(scene, pavement)
    add_cars(scene, half_road, count=int(rng.integers(*district.cars)))
    add_trees(scene, half_road, count=int(rng.integers(*district.trees)))
    add_hills(scene)
    return scene


def _choose_spots(scene: Scene, half_road: float, cameras: int) -> None:
    """On the road, looking roughly along it either way."""
    rng = scene.rng
    scene.spots = [np.array([rng.uniform(-25, 25), rng.uniform(-0.7, 0.7) * half_road, 0]) for _ in range(cameras)]
    scene.sightlines = [about_z(np.pi * rng.integers(2) + rng.normal(0, 0.45)) @ [12, 0, 0] for _ in range(cameras)]


def _add_ground_and_road(scene: Scene, half_road: float, district: District) -> None:
    ground = scene.textured("grass", "grass", "asphalt", tile=4)
    scene.quad([-HORIZON, -HORIZON, -0.002], [2 * HORIZON, 0, 0], [0, 2 * HORIZON, 0], ground)
    road = scene.textured(*district.road_textures, tile=3)
    scene.quad([-HORIZON, -half_road, 0], [2 * HORIZON, 0, 0], [0, 2 * half_road, 0], road)


def _add_markings(scene: Scene, half_road: float) -> None:
    rng = scene.rng
    white = scene.paint(neutral(rng, 0.75))
    dash_length = rng.uniform(1, 6)
    lane_width = rng.uniform(2.8, 3.8)
    for y in np.arange(-half_road + 0.3, half_road, lane_width):
        for x in np.arange(-MARKED_HALF_LENGTH, MARKED_HALF_LENGTH, 6):
            scene.quad([float(x), y, 0.002], [dash_length, 0, 0], [0, 0.14, 0], white)


def _add_pavement(scene: Scene, side: int, half_road: float, district: District) -> Pavement:
    width = scene.rng.uniform(1.5, 7)
    kerb = scene.rng.uniform(0.08, 0.18)
    if not district.kerbs:
        return Pavement(side, half_road, width, level=0)
    paving = scene.textured("tiles", "bricks", "asphalt", "plaster", "grass", tile=2.5)
    scene.box([0, side * (half_road + width / 2), 0], [300, width, kerb], 0, paving)
    return Pavement(side, half_road, width, level=kerb)
