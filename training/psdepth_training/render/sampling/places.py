"""Chooses the kind of place that a scene shows."""

from collections.abc import Callable
from functools import partial

from numpy.random import Generator

from ..assets.library import Assets
from ..scenes.halls.kinds import build_car_park, build_hall
from ..scenes.indoors.house import build_house
from ..scenes.outdoors.city import build_city
from ..scenes.outdoors.street import build_street
from ..scenes.scene import Scene
from ..scenes.styles import Style

VIEWS_PER_SCENE = 4  # at most, since a blocked view is dropped
BUILDERS: dict[str, Callable[[Assets, Generator, int], Scene]] = {
    "city": build_city,
    "banked city": partial(build_city, banks=True),
    "hall": build_hall,
    "car park": build_car_park,
}


def random_scene(assets: Assets, rng: Generator, style: Style, outdoor_chance: float, empty_chance: float) -> Scene:
    if style.place in BUILDERS:
        return BUILDERS[style.place](assets, rng, VIEWS_PER_SCENE)
    if rng.random() < outdoor_chance:
        return build_street(assets, rng, VIEWS_PER_SCENE)
    return build_house(assets, rng, style, VIEWS_PER_SCENE, empty_chance)
