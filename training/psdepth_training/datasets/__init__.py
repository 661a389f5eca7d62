"""Data sets, read in their own layouts."""

from pathlib import Path

from depth_core.errors import InputError

from .items import Item, Layout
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
    if split.endswith(".txt"):
        return _listed(items, root / split)
    splits = sorted({item.split for item in items})
    chosen = [item for item in items if split == "all" or item.split in split.split("+")]
    if not chosen:
        raise InputError(f"{root} has no samples in the split {split!r}: it has {', '.join(splits)}")
    return chosen


def _listed(items: list[Item], path: Path) -> list[Item]:
    """Each line starts with a sample's name, or with the path of its picture, as in UniFuse's lists."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read the list of samples {path}: {error}") from error
    by_name = {item.name: item for item in items}
    chosen = {}
    for line in filter(None, (line.strip().replace("\\", "/") for line in lines)):
        name = next((name for name in (line, line.split()[0].rpartition(".")[0]) if name in by_name), None)
        if name is None:
            raise InputError(f"{path} lists {line!r}, which is not there. Samples have names such as {items[0].name!r}")
        chosen[name] = by_name[name]
    if not chosen:
        raise InputError(f"{path} lists no samples")
    return list(chosen.values())
