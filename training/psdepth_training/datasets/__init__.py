"""Data sets, read in their own layouts."""

from pathlib import Path

from depth_core.errors import InputError
from depth_core.runtime.sensor import SomeSensor
from hsm_stereo_ros.sensor import STEREO
from pano_depth_ros.sensor import PANO

from .items import Item, Layout
from .lists import listed_items
from .pano import LAYOUTS as PANO_LAYOUTS
from .stereo import LAYOUTS as STEREO_LAYOUTS

LAYOUTS_BY_SENSOR: dict[SomeSensor, dict[str, Layout]] = {
    STEREO.generalised(): STEREO_LAYOUTS,
    PANO.generalised(): PANO_LAYOUTS,
}
LAYOUTS = {kind: layout for layouts in LAYOUTS_BY_SENSOR.values() for kind, layout in layouts.items()}


def layout_of(kind: str) -> Layout:
    if kind not in LAYOUTS:
        raise InputError(f"{kind!r} is not a kind of data set: use one of {', '.join(LAYOUTS)}")
    return LAYOUTS[kind]


def sensor_of(kind: str) -> str:
    """The name of the sensor whose samples this kind of set holds."""
    layout = layout_of(kind)
    return next(sensor.name for sensor, layouts in LAYOUTS_BY_SENSOR.items() if layout in layouts.values())


def find_items(kind: str, root: Path, split: str = "all") -> list[Item]:
    """`split` is all, a split's name, several joined by +, or a text file that lists the samples."""
    layout = layout_of(kind)
    items = sorted(layout.find(root), key=lambda item: item.name)
    if not items:
        raise InputError(f"found no {kind} samples in {root}. The layout expected is:\n  {root}/{layout.pattern}")
    if split.lower().endswith(".txt"):
        return listed_items(items, layout, root, root / split)
    wanted = set(split.split("+"))
    chosen = [item for item in items if split == "all" or wanted & {item.split, *item.folders}]
    if not chosen:
        splits = sorted({name for item in items for name in (item.split, *item.folders)})
        raise InputError(f"{root} has no samples in the split {split!r}: it has {', '.join(splits)}")
    return chosen
