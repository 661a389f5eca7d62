"""The styles that a recipe may ask for. A new one is a record here, and a name in `SceneStyle`."""

from dataclasses import dataclass, replace
from typing import Literal

from ...datasets.samples import SceneStyle


@dataclass(frozen=True)
class Style:
    prefix: str  # of its scenes' numbers in folder names
    stream: int  # This plus the sensor's own is part of each seed, so no two such sums may be equal.
    busy_house_chance: float  # of ornate ceilings, and bulky furniture beside the cameras
    fittings: bool  # glass doors, open shelves, wall lamps and boxes high on walls
    largest_room: float  # about so many square metres, in any house but a hall
    pano_outdoor_chance: float
    pano_empty_chance: float  # of a house with no furniture
    stereo_outdoor_chance: float
    floaters_chance: float  # of objects in mid-air before a stereo rig that is not on a car
    busy_floaters_chance: float  # that those are many, and often thin
    place: Literal["house or street", "city", "banked city", "hall", "car park"] = "house or street"
    carried: bool = False  # Robots and vehicles carry its 360° cameras, among people. Otherwise most are on tripods.
    rigs_on_robots: bool = False  # Its stereo rigs are all at a robot's height, and none is on a car.
    boxes_per_room: float = 4  # that are tried, where robots go
    shadows: bool = (
        True  # Simulators and diffuse light show none, and a box then differs from a rug only by its outline.
    )


PLAIN = Style(
    prefix="",
    stream=0,
    busy_house_chance=0,
    fittings=False,
    largest_room=55,
    pano_outdoor_chance=0.13,
    pano_empty_chance=0.22,
    stereo_outdoor_chance=0.3,
    floaters_chance=0.8,
    busy_floaters_chance=0,
)
BUSY = Style(
    prefix="busy-",
    stream=2,
    busy_house_chance=1,
    fittings=False,
    largest_room=90,
    pano_outdoor_chance=0.06,
    pano_empty_chance=0.08,
    stereo_outdoor_chance=0.12,
    floaters_chance=0.8,
    busy_floaters_chance=1,
)
FITTED = Style(
    prefix="fitted-",
    stream=4,
    busy_house_chance=0.7,
    fittings=True,
    largest_room=55,
    pano_outdoor_chance=0.06,
    pano_empty_chance=0.08,
    stereo_outdoor_chance=0.12,
    floaters_chance=0.6,
    busy_floaters_chance=0.5,
)
ROBOT = replace(FITTED, prefix="robot-", stream=6, pano_outdoor_chance=0, carried=True)
STYLES: dict[SceneStyle, Style] = {
    "plain": PLAIN,
    "busy": BUSY,
    "fitted": FITTED,
    "robot": ROBOT,
    "city": replace(ROBOT, prefix="city-", stream=8, place="city"),
    "banked-city": replace(ROBOT, prefix="banked-city-", stream=14, place="banked city"),
    "halls": replace(ROBOT, prefix="halls-", stream=10, place="hall"),
    "car-parks": replace(ROBOT, prefix="car-parks-", stream=12, place="car park"),
    # As a robot meets them, with nothing in mid-air.
    "homes": replace(
        ROBOT, prefix="homes-", stream=18, stereo_outdoor_chance=0, floaters_chance=0, rigs_on_robots=True
    ),
    "streets": replace(ROBOT, prefix="streets-", stream=20, place="city", floaters_chance=0, rigs_on_robots=True),
    "shadowless": replace(
        ROBOT, prefix="shadowless-", stream=16, pano_empty_chance=0.7, boxes_per_room=9, shadows=False
    ),
}
