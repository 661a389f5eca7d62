"""Data sets, read in their own layouts."""

from pathlib import Path

from depth_core.errors import InputError

from .items import Item, Layout
from .lists import listed_items
from .pano import LAYOUTS as PANO_LAYOUTS
from .stereo import LAYOUTS as STEREO_LAYOUTS

LAYOUTS: dict[str, Layout] = STEREO_LAYOUTS | PANO_LAYOUTS


def sensor_of(kind: str) -> str:
    if kind not in LAYOUTS:
        raise InputError(f"{kind!r} is not a kind of data set: use one of {', '.join(LAYOUTS)}")
    return "stereo" if kind in STEREO_LAYOUTS else "pano"


def find_items(kind: str, root: Path, split: str = "all") -> list[Item]:
    """`split` is all, a split's name, several joined by +, or a text file that lists the samples."""
    sensor_of(kind)
    layout = LAYOUTS[kind]
    items = sorted(layout.find(root), key=lambda item: item.name)
    if not items:
        raise InputError(f"found no {kind} samples in {root}. The layout expected is:\n  {root}/{layout.pattern}")
    if split.lower().endswith(".txt"):
        return listed_items(items, layout, root, root / split)
    splits, wanted = sorted({name for item in items for name in (item.split, *item.folders)}), set(split.split("+"))
    chosen = [item for item in items if split == "all" or wanted & {item.split, *item.folders}]
    if not chosen:
        raise InputError(f"{root} has no samples in the split {split!r}: it has {', '.join(splits)}")
    return chosen
