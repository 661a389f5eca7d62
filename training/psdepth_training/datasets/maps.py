"""Depth and disparity files, whose one map may lie among several channels."""

from pathlib import Path

import cv2
import numpy as np
import OpenEXR

from depth_core.pictures.files import read_picture

MAP_NAMES = {"depth", "disparity", "distance", "range"}
NOTHING_HIT = 65504  # Renderers write the greatest half float, 1e10 or infinity where a ray hits nothing.
MILLIMETRE = 0.001  # the usual unit of a PNG of depth

Channels = dict[str, np.ndarray]


def read_map(path: Path, png_unit: float = 1) -> np.ndarray:
    """An H×W float32 map, with NaN for every way of saying unknown. A PNG counts in `png_unit`."""
    suffix = path.suffix.lower()
    channels = {".png": _png, ".npy": _npy, ".exr": _exr}.get(suffix, _pfm)(path)
    values = _only_map(path, channels)
    if suffix == ".png":
        return np.where((values > 0) & (values < 0xFFFF), values * np.float32(png_unit), np.float32(np.nan))
    return np.where(np.abs(values) < NOTHING_HIT, values, np.float32(np.nan))


def _only_map(path: Path, channels: Channels) -> np.ndarray:
    alphas = [name for name in channels if _leaf(name) in ("a", "alpha")]
    others = [name for name in channels if name not in alphas] or alphas
    named = _named_as_depth(others)
    # A channel of zeros only pads the map to RGB.
    names = [name for name in named or others if channels[name].any()] or named or others
    first, *rest = (channels[name].astype(np.float32, copy=False) for name in names)
    if not all(other.shape == first.shape and np.allclose(other, first, 1e-3, equal_nan=True) for other in rest):
        cause = "each could be its depth" if named else "none is named Z or depth"
        raise ValueError(f"the channels {', '.join(names)} of {path} differ, and {cause}: save the map as one channel")
    for alpha in (channels[name] for name in alphas if not named):
        if alpha.any():  # Some writers leave an unused alpha at zero.
            first = np.where(alpha == 0, np.float32(np.nan), first)
    return first


def _leaf(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _named_as_depth(names: list[str]) -> list[str]:
    """Such as `depth`, Blender's `ViewLayer.Depth.Z`, or a Z that is not part of a normal or a position."""
    lower = {name.lower() for name in names}
    return (
        [name for name in names if MAP_NAMES & set(name.lower().split(".")[-2:])]
        or [name for name in names if _leaf(name) == "z" and f"{name.lower()[:-1]}x" not in lower]
        or [name for name in names if "depth" in name.lower()]
    )


def _split(path: Path, stored: np.ndarray) -> Channels:
    stored = np.atleast_3d(stored) if stored.ndim == 2 else stored
    if stored.ndim != 3 or stored.shape[2] > 4:
        raise ValueError(f"{path} has the shape {stored.shape}, and a map is height by width")
    return dict(zip("RGBA", np.moveaxis(stored, 2, 0), strict=False))


def _png(path: Path) -> Channels:
    stored = read_picture(path)
    if stored.ndim == 3:  # A picture is read without its alpha.
        colour = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        stored = stored if colour is None else colour
    if stored.dtype == np.uint8:
        raise ValueError(f"{path} has 8 bits, too few for ground truth")
    return _split(path, stored)


def _npy(path: Path) -> Channels:
    stored = np.load(path).squeeze()
    channels_first = stored.ndim == 3 and len(stored) <= 4 < stored.shape[2]
    return _split(path, np.moveaxis(stored, 0, 2) if channels_first else stored)


def _exr(path: Path) -> Channels:
    parts = OpenEXR.File(str(path), separate_channels=True).parts
    if not parts:
        raise ValueError(f"{path} is truncated or corrupt")
    return {
        f"{part.name()}.{name}" if len(parts) > 1 else name: channel.pixels
        for part in parts
        for name, channel in part.channels.items()
    }


def _pfm(path: Path) -> Channels:
    with path.open("rb") as file:
        kind, size, scale = (file.readline(64).split() for _ in range(3))
        # The scale's size is ignored: Middlebury's is not 1, but its values are meant as stored.
        shape = int(size[1]), int(size[0]), {b"Pf": 1, b"PF": 3}[kind[0]]
        order = "<" if float(scale[0]) < 0 else ">"
        return _split(path, np.frombuffer(file.read(), order + "f4").reshape(shape)[::-1])
