"""A road along x and perhaps one along y, with traffic close by, and buildings, greenery or water beside them."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.random import Generator

from depth_core.geometry.cameras import UP

from ...assets.catalogue import LARGE_VEHICLE, STREET_FURNITURE, VEHICLE
from ...assets.library import Assets
from ...assets.textures import colour, neutral
from ..chance import one_of, pick
from ..floor import Floor
from ..frontage import Frontage
from ..passers_by import add_boxes, add_people, park, scatter
from ..scene import Lamp, Scene
from ..vectors import about_z
from .architecture import add_building, add_skyline
from .greenery import add_shrub, add_tree, foliage
from .landscape import add_hills, set_weather
from .street import HORIZON, PAVED

BUILT_LENGTH = 90  # metres from the junction
CAMERA_SPREAD = 28
LANE = 3.3
JUNCTION_CHANCE = 0.5
NIGHT_CHANCE = 0.13
WATER_CHANCE = 0.1
FLUSH_CHANCE = 0.4  # that there are no kerbs
LARGE_VEHICLE_CHANCE = 0.13
PARKED_CHANCE = 0.4
CARRIER_SIZE = np.array([6.4, 2.6])
ON_ROAD_CHANCE, BANKED_ON_ROAD_CHANCE = 0.6, 0.85
BANK_CHANCE = 0.8
MOST_BEDS = 5  # of shrubs, along each side of a banked block


@dataclass(frozen=True)
class Quarter:
    built_share: float  # of the plots
    heights: tuple[float, float]  # of its buildings
    setbacks: tuple[float, float]  # from the pavement
    trees: int  # at most, along each side of a block
    traffic: int
    people: int
    towers: int


@dataclass(frozen=True)
class Bank:
    start: float  # metres from the kerb
    end: float
    height: float

    @classmethod
    def random(cls, rng: Generator) -> "Bank":
        start, height = rng.uniform(0.3, 3), rng.uniform(0.15, 1.2)
        return cls(start, start + height * 2 ** rng.uniform(0, 4.5), height)

    def level(self, behind_kerb: float) -> float:
        return float(np.interp(behind_kerb, [self.start, self.end], [0, self.height]))


FLAT = Bank(start=0, end=1, height=0)
QUARTERS = {
    Quarter(built_share=0.95, heights=(7, 26), setbacks=(0, 2), trees=5, traffic=40, people=22, towers=6): 0.3,
    Quarter(built_share=0.75, heights=(10, 70), setbacks=(2, 22), trees=10, traffic=40, people=16, towers=30): 0.33,
    Quarter(built_share=0.6, heights=(2.8, 7), setbacks=(3, 16), trees=16, traffic=16, people=6, towers=0): 0.22,
    Quarter(built_share=0.05, heights=(2.8, 9), setbacks=(5, 40), trees=26, traffic=3, people=6, towers=0): 0.15,
}


def build_city(assets: Assets, rng: Generator, cameras: int, banks: bool = False) -> Scene:
    """With `banks`, the ground beside the road mostly rises, so that a building's foot no longer tells its distance."""
    scene = Scene(assets, rng, outdoors=True)
    set_weather(scene)
    is_night = rng.random() < NIGHT_CHANCE
    quarter = pick(rng, QUARTERS)
    half_roads = np.array(
        [rng.uniform(3, 10) * (rng.random() < JUNCTION_CHANCE), 2 ** rng.uniform(1.3, 3.5)]
    )  # in x and y
    ground = Floor(scene, np.full(2, -BUILT_LENGTH), np.full(2, BUILT_LENGTH))
    water_side = rng.choice([-1, 1]) * (rng.random() < WATER_CHANCE)
    kerb = 0.004 if rng.random() < FLUSH_CHANCE else rng.uniform(0.08, 0.16)

    _choose_spots(ground, half_roads[1], cameras, BANKED_ON_ROAD_CHANCE if banks else ON_ROAD_CHANCE)
    _add_roads(scene, half_roads, water_side)
    for corner in product((-1, 1), repeat=2):
        if corner[1] != water_side:
            bank = Bank.random(rng) if banks and rng.random() < BANK_CHANCE else FLAT
            _add_block(scene, np.array(corner), half_roads, kerb, bank, quarter, is_night)
    if water_side:
        _add_water(ground, water_side, half_roads[1])
    _add_traffic(ground, half_roads, int(quarter.traffic * rng.uniform(0.2, 1)))
    add_people(ground, int(rng.integers(quarter.people + 1)), reach=30)
    scatter(ground, STREET_FURNITURE, int(rng.integers(9)), reach=25)
    add_boxes(ground, int(rng.integers(5)), reach=20)
    add_skyline(scene, int(rng.integers(quarter.towers + 1)), tallest=rng.uniform(30, 180))
    if not quarter.towers:
        add_hills(scene)
    if is_night:
        _darken(scene)
    return scene


def _choose_spots(ground: Floor, half_road: float, cameras: int, on_road_chance: float) -> None:
    """Vehicles keep to the lanes. Robots go anywhere on the road, and often hug its edge."""
    scene, rng = ground.scene, ground.scene.rng
    scene.road_spots = int(rng.binomial(cameras, on_road_chance))
    places = rng.permutation(np.linspace(-CAMERA_SPREAD, CAMERA_SPREAD, cameras)) + rng.uniform(-5, 5, cameras)
    for index, x in enumerate(places):
        is_vehicle = index < scene.road_spots
        widest = half_road - (1.2 if is_vehicle else 0.4)
        y = rng.uniform(-widest, widest) if is_vehicle or rng.integers(2) else rng.choice([-widest, widest])
        spot = np.array([x, y, 0])
        if is_vehicle:
            ground.claim(spot, CARRIER_SIZE, 0)
        scene.spots.append(spot)
        scene.sightlines.append(about_z(np.pi * rng.integers(2) + rng.normal(0, 0.45)) @ [12, 0, 0])


def _add_roads(scene: Scene, half_roads: np.ndarray, water_side: int) -> None:
    rng = scene.rng
    low, high = (side * (half_roads[1] if side == water_side else HORIZON) for side in (-1, 1))
    surface = scene.textured(*PAVED, "asphalt", "asphalt", tile=3, gloss=0.2 * rng.random() ** 6)
    scene.quad([-HORIZON, low, 0], [2 * HORIZON, 0, 0], [0, high - low, 0], surface)
    paint = scene.paint(neutral(rng, 0.75) * [1, 1, rng.choice([1, 1, 0.3])])
    if not rng.integers(5):
        return
    for y in np.arange(0.3 - half_roads[1], half_roads[1], LANE):
        dash = rng.choice([2, 3, 6])
        for x in range(-BUILT_LENGTH, BUILT_LENGTH, 6):
            scene.quad([x, y, 0.002], [dash, 0, 0], [0, 0.15, 0], paint)
    for x in rng.uniform(-CAMERA_SPREAD, CAMERA_SPREAD, rng.integers(3)):  # zebra crossings
        for y in np.arange(-half_roads[1], half_roads[1] - 0.5):
            scene.quad([x, y, 0.003], [4, 0, 0], [0, 0.5, 0], paint)


def _add_block(
    scene: Scene, corner: np.ndarray, half_roads: np.ndarray, kerb: float, bank: Bank, quarter: Quarter, is_night: bool
) -> None:
    rng = scene.rng
    x, y = np.eye(3)[:2] * corner[:, None]
    origin = np.append(corner * half_roads, 0)
    paving = scene.textured("tiles", "bricks", "asphalt", "plaster", tile=2.5)
    scene.block(origin, [HORIZON * x, HORIZON * y, kerb * UP], paving)
    pavement = rng.uniform(1, 6)
    if rng.random() > quarter.built_share - 0.3:
        lawn_origin = origin + pavement * (y + x * bool(half_roads[0])) + (kerb + 0.004) * UP
        scene.quad(lawn_origin, HORIZON * x, HORIZON * y, scene.textured("grass", tile=4))
    if bank.height:
        _add_bank(scene, origin + kerb * UP, y + x * bool(half_roads[0]), [x, y], bank)
    kerbs = [Frontage(scene, origin, x, -y, BUILT_LENGTH), Frontage(scene, origin, y, -x, BUILT_LENGTH)]
    for side in kerbs[: 2 if half_roads[0] else 1]:
        setback = pavement + rng.uniform(*quarter.setbacks)
        start = setback if half_roads[0] else 0
        row = side.part(start, BUILT_LENGTH - start, -setback)
        _add_buildings(replace(row, origin=row.origin + bank.level(setback) * UP), quarter, is_night)
        _add_planting(side, pavement, setback, bank, quarter)
        _add_poles(side, is_night)
        if rng.integers(2):
            _add_boundary(side.part(rng.uniform(0, 25), rng.uniform(6, 45), -one_of(rng, [0.4, pavement])))


def _add_bank(scene: Scene, kerb: np.ndarray, inwards: np.ndarray, sides: list[np.ndarray], bank: Bank) -> None:
    foot, top = kerb + bank.start * inwards, kerb + bank.end * inwards + bank.height * UP
    slope, plateau = (scene.textured("grass", "grass", "tiles", "asphalt", "plaster", tile=3) for _ in range(2))
    for side in sides:
        scene.quad(foot, HORIZON * side, top - foot, slope)
    scene.quad(top, HORIZON * sides[0], HORIZON * sides[1], plateau)


def _add_buildings(row: Frontage, quarter: Quarter, is_night: bool) -> None:
    rng = row.scene.rng
    lowest, tallest = quarter.heights
    start = 0.0
    while start < row.length:
        height = lowest * (tallest / lowest) ** rng.random()
        width = rng.uniform(7, 14) + height * rng.uniform(0, 0.8)
        front = row.part(start, width, -rng.choice([0, rng.uniform(0, 5)]))
        if rng.random() < quarter.built_share:
            add_building(front, height, window_glow=rng.uniform(0.5, 3) * (is_night and rng.integers(2)))
        start += width + rng.uniform(0, 2) * quarter.setbacks[0]


def _add_planting(side: Frontage, pavement: float, setback: float, bank: Bank, quarter: Quarter) -> None:
    scene, rng = side.scene, side.scene.rng
    leaves = [foliage(scene) for _ in range(2)]
    deepest = setback + 40 * (1 - quarter.built_share)
    for _ in range(rng.integers(quarter.trees + 1)):
        behind = 1 + (deepest - 1) * rng.random() ** 2
        add_tree(scene, side.point(side.length * rng.random() ** 1.5, -behind, bank.level(behind)), one_of(rng, leaves))
    for _ in range(rng.integers(quarter.trees + 1)):
        radii = rng.uniform(0.4, 1.5) * rng.uniform([0.8, 0.8, 0.6], [1.5, 1.5, 1.1])
        along, behind = rng.uniform(0, 50), rng.uniform(pavement, setback) + 1.2
        add_shrub(scene, side.point(along, -behind, bank.level(behind)), radii, one_of(rng, leaves))
    for start in rng.uniform(0, 45, rng.integers(MOST_BEDS)) if bank.height else ():
        behind, radii = rng.uniform(1.5, setback + 1), rng.uniform(0.5, 1.3) * np.array([1.2, 1.2, 1])
        for along in start + radii[0] * np.arange(rng.integers(3, 10)):
            add_shrub(scene, side.point(along, -behind, bank.level(behind)), radii * rng.uniform(0.8, 1.2), leaves[0])


def _add_poles(side: Frontage, is_night: bool) -> None:
    scene, rng = side.scene, side.scene.rng
    metal = scene.paint(neutral(rng, 0.1))
    height = rng.uniform(4, 10)
    light = np.array([1, rng.uniform(0.7, 1), rng.uniform(0.35, 1)])
    for along in side.every(rng.uniform(15, 45)):
        scene.column(side.point(along, -0.6), rng.uniform(0.05, 0.14), height * UP, metal, sides=6)
        head = scene.paint(light, glow=8) if is_night else metal
        side.slab((along - 0.15, along + 0.15), (-0.6, 1.2), (height, height + 0.15), head)
        if is_night:
            scene.lamps.append(Lamp(side.point(along, 1, height - 0.4), 0.5 * height**2 * light, -UP, radius=0.2))
    for along in rng.uniform(0, 50, rng.integers(4)):
        top = rng.choice([1, 2.6, 3.5])
        scene.column(side.point(along, -0.5), rng.uniform(0.03, 0.09), top * UP, metal, sides=6)
        if top > 1:
            size = [0.05, *rng.uniform(0.4, 1.2, 2)]
            scene.box(side.point(along, -0.5, top - 0.4), size, rng.uniform(0, np.pi), scene.paint(colour(rng)))


def _add_boundary(line: Frontage) -> None:
    """A railing, a wall or a hedge."""
    scene, rng = line.scene, line.scene.rng
    kind = rng.integers(3)
    if kind == 0:
        line.railing(0, 0, scene.paint(neutral(rng, 0.1)))
    elif kind == 1:
        wall = scene.textured("bricks", "planks", "plaster", "collage", "tiles", tile=2.5)
        line.band((-0.3, 0), (0, rng.uniform(0.5, 2.6)), wall)
    else:
        leaves, radii = foliage(scene), np.array([0.9, 0.9, rng.uniform(0.4, 1.2)])
        for along in line.every(1.1):
            add_shrub(scene, line.point(along, -0.9), radii, leaves)


def _add_water(ground: Floor, side: int, half_road: float) -> None:
    scene, rng = ground.scene, ground.scene.rng
    x, y, _ = np.eye(3)
    quay = Frontage(scene, np.array([-HORIZON, side * half_road, 0]), x, side * y, 2 * HORIZON)
    drop = rng.uniform(0.6, 4)
    quay.band((-0.4, 0), (-drop, 0.005), scene.textured("plaster", "bricks", tile=3))
    tint = np.array([0.2, rng.uniform(0.28, 0.4), rng.uniform(0.25, 0.5)]) * rng.uniform(0.4, 1.2)
    water = scene.paint(tint, gloss=rng.uniform(0.15, 0.5))
    scene.quad(quay.point(0, 0, -drop), quay.length * x, HORIZON * quay.out, water)
    ground.footprints.append(tuple(np.sort([quay.point(0, 0), quay.point(quay.length, HORIZON)], 0)[:, :2]))
    if rng.integers(2):
        quay.part(HORIZON - 50, 100).railing(-0.15, 0, scene.paint(neutral(rng, 0.1)))


def _add_traffic(ground: Floor, half_roads: np.ndarray, count: int) -> None:
    scene, rng = ground.scene, ground.scene.rng
    for _ in range(count):
        vehicle = scene.assets.model(rng, LARGE_VEHICLE if rng.random() < LARGE_VEHICLE_CHANCE else VEHICLE)
        is_crossing = half_roads[0] > 0 and not rng.integers(4)
        widest = half_roads[0 if is_crossing else 1] - 1
        across = rng.choice([-widest, widest]) if rng.random() < PARKED_CHANCE else rng.uniform(-widest, widest)
        along = one_of(rng, scene.spots)[0] + rng.normal(0, rng.choice([5, 20]))
        base = np.array([across, along, 0] if is_crossing else [along, across, 0])
        bearing = np.pi * (rng.integers(2) + is_crossing / 2) + rng.normal(0, rng.choice([0.03, 0.03, 0.5]))
        park(ground, vehicle, base, bearing)


def _darken(scene: Scene) -> None:
    rng = scene.rng
    scene.sun_power = np.zeros(3)
    scene.horizon_colour = rng.uniform(0.005, 0.05) * np.array([1, 0.9, rng.uniform(0.7, 1.3)])
    scene.zenith_colour = 0.3 * scene.horizon_colour
    scene.ambient = scene.ambient * rng.uniform(0.05, 0.3)
