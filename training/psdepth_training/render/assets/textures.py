"""Seamless procedural textures, by the kind of surface that they suit.

Each is TEXTURE_SIZE² × RGB, from 0 to 1. Lengths are shares of its side, and variations are logarithms of brightness.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

TEXTURE_SIZE = 256
_V, _U = (np.mgrid[:TEXTURE_SIZE, :TEXTURE_SIZE] + 0.5) / TEXTURE_SIZE  # each texel's place, down and across

NEUTRAL_TILES_CHANCE = 0.75
NEUTRAL_CARPET_CHANCE = 0.7
NEUTRAL_WALLPAPER_CHANCE = 0.6
BROWN_BRICKS_CHANCE = 0.6
BARE_FACADE_CHANCE = 0.6
GREEN_VIEW_CHANCE = 0.6
CIRCLE_CHANCE, POLYGON_CHANCE = 0.4, 0.45  # of a collage's shapes. The rest are lettering.
STRIPES = 1000  # a stretch that leaves noise varying along one axis only


def noise(rng: Generator, slope: float, stretch: float = 1) -> np.ndarray:
    """Unit-variance noise whose spectrum falls as frequency ** -slope."""
    frequency = np.hypot(np.fft.fftfreq(TEXTURE_SIZE)[:, None], np.fft.rfftfreq(TEXTURE_SIZE) * stretch)
    frequency[0, 0] = np.inf
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=_U.shape)) / frequency**slope)
    return field / field.std()


def colour(rng: Generator, saturation: float = 1, darkest: float = 0.1) -> np.ndarray:
    hsv = np.array([[[rng.uniform(0, 360), saturation * rng.random(), rng.uniform(darkest, 0.95)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]


def neutral(rng: Generator, darkest: float = 0.3) -> np.ndarray:
    """White, grey, cream or beige: most of what is built."""
    warmth = rng.uniform(-0.03, 0.25) * rng.random()
    return rng.uniform(darkest, 0.95) * np.array([1, 1 - 0.4 * warmth, 1 - warmth])


def _timber(rng: Generator) -> np.ndarray:
    warmth = rng.uniform(0.15, 0.7)
    return rng.uniform(0.25, 0.9) * np.array([1, 1 - 0.55 * warmth, 1 - warmth])


def _cells(rng: Generator, columns: int, rows: int, stagger: float, joint: float) -> tuple[np.ndarray, np.ndarray]:
    """A random value for each cell of a bond, and the mask of its joints."""
    row = (_V * rows).astype(int)
    across = _U * columns + stagger * row
    joints = (across % 1 < joint * columns) | (_V * rows % 1 < joint * rows)
    return rng.normal(size=(rows, columns))[row, across.astype(int) % columns], joints


def _tinted(tint: np.ndarray, variation: np.ndarray) -> np.ndarray:
    return tint * np.exp(variation)[..., None]


def wood(rng: Generator) -> np.ndarray:
    return _tinted(_timber(rng), rng.uniform(0.03, 0.15) * noise(rng, slope=1.1, stretch=14))


def planks(rng: Generator) -> np.ndarray:
    columns, rows = int(rng.integers(1, 4)), int(rng.integers(6, 22))
    shade, joints = _cells(rng, columns, rows, stagger=rng.random(), joint=0.004)
    return wood(rng) * np.exp(rng.uniform(0.02, 0.15) * shade - rng.uniform(0, 0.6) * joints)[..., None]


def tiles(rng: Generator) -> np.ndarray:
    columns = int(rng.choice([2, 4, 4, 6, 8]))
    rows = columns * int(rng.choice([1, 1, 2]))
    shade, joints = _cells(rng, columns, rows, stagger=rng.choice([0, 0, 0.5]), joint=0.006)
    tint = neutral(rng) if rng.random() < NEUTRAL_TILES_CHANCE else colour(rng, 0.6)
    face = _tinted(tint, rng.exponential(0.04) * shade + rng.exponential(0.03) * noise(rng, 1.3))
    return np.where(joints[..., None], tint * rng.uniform(0.4, 1.3), face)


def bricks(rng: Generator) -> np.ndarray:
    columns, rows = int(rng.integers(4, 9)), 2 * int(rng.integers(5, 12))
    shade, joints = _cells(rng, columns, rows, stagger=0.5, joint=0.008)
    tint = _timber(rng) if rng.random() < BROWN_BRICKS_CHANCE else neutral(rng)
    face = _tinted(tint, 0.12 * shade + 0.08 * noise(rng, 0.7))
    return np.where(joints[..., None], neutral(rng), face)


def carpet(rng: Generator) -> np.ndarray:
    tint = neutral(rng, 0.25) * 0.85 if rng.random() < NEUTRAL_CARPET_CHANCE else colour(rng, 0.7)
    return _tinted(tint, rng.uniform(0.02, 0.12) * noise(rng, 0.2) + rng.uniform(0, 0.05) * noise(rng, 1.4))


def plaster(rng: Generator) -> np.ndarray:
    return _tinted(neutral(rng, 0.45), rng.uniform(0.01, 0.08) * noise(rng, rng.uniform(0.6, 1.5)))


def asphalt(rng: Generator) -> np.ndarray:
    cracks = np.abs(noise(rng, 1.9)) < rng.uniform(-0.01, 0.02)
    grain = rng.uniform(0.03, 0.15) * noise(rng, 0.3) + rng.uniform(0.02, 0.1) * noise(rng, 1.4, rng.uniform(1, 5))
    return _tinted(neutral(rng, 0.4) * 0.6, grain - 0.5 * cracks)


def grass(rng: Generator) -> np.ndarray:
    green = np.array([rng.uniform(0.15, 0.45), rng.uniform(0.3, 0.5), rng.uniform(0.08, 0.22)])
    soil = np.clip(noise(rng, 1.3) * 0.4 + rng.uniform(-0.5, 0.9), 0, 1)[..., None]
    return (green + soil * (0.7 * _timber(rng) - green)) * np.exp(rng.uniform(0.1, 0.35) * noise(rng, 0.6))[..., None]


def collage(rng: Generator) -> np.ndarray:
    """Overlapping shapes and lettering, with the power-law sizes of natural pictures."""
    canvas = np.full((TEXTURE_SIZE, TEXTURE_SIZE, 3), 255 * colour(rng, 0.5), np.uint8)
    palette = [(255 * colour(rng, rng.random(), 0.03)).tolist() for _ in range(rng.integers(2, 12))]
    count = int(rng.choice([15, 80, 500]))
    for reach in np.sort(3 / rng.uniform(0.03, 1, count))[::-1]:  # in texels, largest first
        x, y = rng.integers(0, TEXTURE_SIZE, 2).tolist()
        ink = palette[rng.integers(len(palette))]
        shape = rng.random()
        if shape < CIRCLE_CHANCE:
            cv2.circle(canvas, (x, y), int(reach), ink, -1, cv2.LINE_AA)
        elif shape < CIRCLE_CHANCE + POLYGON_CHANCE:
            cv2.fillPoly(canvas, [(rng.normal(size=(4, 2)) * reach + (x, y)).astype(np.int32)], ink, cv2.LINE_AA)
        else:
            cv2.putText(canvas, f"{rng.integers(1 << 24):x}", (x, y), cv2.FONT_HERSHEY_SIMPLEX, reach / 12, ink)
    return canvas / 255 * np.exp(rng.uniform(0, 0.15) * noise(rng, 1))[..., None]


def wallpaper(rng: Generator) -> np.ndarray:
    repeats = int(rng.choice([2, 4, 8]))
    motif = np.tile(noise(rng, 2, rng.choice([1, 1, STRIPES]))[::repeats, ::repeats], (repeats, repeats)).T
    ground = neutral(rng, 0.5) if rng.random() < NEUTRAL_WALLPAPER_CHANCE else colour(rng, 0.7)
    printed = motif > rng.uniform(0, 1)
    ink = ground + rng.uniform(0.1, 0.8) * (colour(rng, 0.7) - ground)
    return np.where(printed[..., None], ink, ground)


def facade(rng: Generator) -> np.ndarray:
    """Four storeys of four windows."""
    across, down = np.abs(_U * 4 % 1 - 0.5), np.abs(_V * 4 % 1 - 0.5)
    from_window = np.maximum(across - rng.uniform(0.14, 0.46), down - rng.uniform(0.18, 0.38))[..., None]
    shade, _ = _cells(rng, columns=4, rows=4, stagger=0, joint=0)
    glass = _tinted(np.array([0.2, 0.24, 0.3]), 0.4 * shade + 0.2 * noise(rng, 1.3))
    wall = plaster(rng) * (1 if rng.random() < BARE_FACADE_CHANCE else _timber(rng) + 0.1)
    mullion = across[..., None] < 0.012
    frame = (from_window < 0.03) & ((from_window > 0) | mullion)
    return np.where(frame, neutral(rng), np.where(from_window < 0, glass, wall))


def view(rng: Generator) -> np.ndarray:
    """What a window shows: glare above, and greenery or buildings below."""
    skyline = np.clip(3 * (_V - rng.uniform(0.2, 0.9)) + 0.5 * noise(rng, 1.3), 0, 1)[..., None]
    sky = np.array([rng.uniform(0.8, 1), 0.97, 1])
    contrast = rng.uniform(0.2, 1)
    scenery = grass(rng) if rng.random() < GREEN_VIEW_CHANCE else facade(rng)
    return sky + skyline * contrast * (scenery - sky)


def detail(rng: Generator) -> np.ndarray:
    """Grey grain about one half, which modulates other surfaces."""
    return _tinted(np.full(3, 0.5), 0.2 * noise(rng, rng.uniform(0.5, 1.5)))


# A texture's place in the atlas follows from this order, and the furniture's pictures come after them.
GENERATORS: dict[str, Callable[[Generator], np.ndarray]] = {
    generator.__name__: generator
    for generator in (
        wood,
        planks,
        tiles,
        bricks,
        carpet,
        plaster,
        asphalt,
        grass,
        collage,
        wallpaper,
        facade,
        view,
        detail,
    )
}
