"""Lays rails, fences, meshes and tiled walls over a stereo pair.

These are what a matcher gets confidently wrong: an edge along the rows matches at every shift, and a pattern at every
period. Rendered rooms seldom show them so, since their cameras are rolled. Each is a plane, drawn exactly in both
views. Lengths are in pixels, at the middle of the plane.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ..datasets.samples import StereoSample
from .choices import happens, one_of

GREATEST_DISPARITY = 145  # within the widest range that training searches
ENDLESS = 1e4
LABELLED_COVERAGE = 0.15  # A pixel that a wire only grazes counts as the wire: too near is better than too far.
NARROW_GAP = np.ones((17, 17), np.uint8)  # So does a mesh's gap that is too small to be told from its wires.
MISALIGNMENT = 0.15  # pixels by which the two views' rows disagree, as a standard deviation

# A robot mostly meets a barrier square on, with its cameras level.
TURNED_CHANCE, LEANING_CHANCE = 0.4, 0.25
SLANT = 0.25  # the share by which its disparity then changes over the picture's width, as a standard deviation
ROLLS = {0: 0.5, 0.6: 0.25, 4: 0.15, 40: 0.1}  # standard deviations in degrees, with the chance of each
ENDLESS_CHANCE = 0.35  # Both of its sides are out of sight.

SCENE_COLOUR_CHANCE = 0.3
GRAINS = {0: 0.55, 0.015: 0.25, 0.1: 0.2}  # the contrast of its paint, with the chance of each
POSTS_CHANCE = 0.75
TALL_POSTS_CHANCE = OTHER_POST_PAINT_CHANCE = 0.5
CREASE_CHANCE = 0.4  # A table shows its edge and its top or underside in different light.
DIAGONAL_MESH_CHANCE = 0.25
JOINTS_CHANCE = 0.45  # Other tiles are chequered.

# From a place across and down the plane: the share of the pixel there that is covered, and its brightness.
Pattern = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray | float]]


@dataclass(frozen=True)
class Placement:
    column: float  # of the plane's middle, in the left view
    row: float
    disparity: float  # there
    slope_across: float  # disparity for each pixel
    slope_down: float
    roll: float  # of the pattern within the plane, in radians

    def disparity_at(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        return self.disparity + self.slope_across * (column - self.column) + self.slope_down * (row - self.row)

    def left_column(self, right_column: np.ndarray, row: np.ndarray) -> np.ndarray:
        return right_column + self.disparity_at(right_column, row) / (1 - self.slope_across)

    def on_plane(self, column: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the left view's pixels lie, across and down the pattern."""
        shrinking = self.disparity / self.disparity_at(column, row).clip(1)
        x, y = (column - self.column) * shrinking, (row - self.row) * shrinking
        cos, sin = float(np.cos(self.roll)), float(np.sin(self.roll))
        return cos * x + sin * y, cos * y - sin * x


def with_barrier(rng: Generator, sample: StereoSample) -> StereoSample:
    """It passes behind whatever in the scene is nearer."""
    height, width = sample.disparity.shape
    row, column = np.indices((height, width), np.float32)
    scene = np.nan_to_num(sample.disparity, posinf=0)
    placement = _placement(rng, scene)
    kind = KINDS[rng.integers(len(KINDS))]
    pattern = kind(rng, width, height)
    paint = _paint(rng, sample.left)

    def drawn(view: np.ndarray, x: np.ndarray, y: np.ndarray, behind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        across, down = placement.on_plane(x, y)
        coverage, brightness = pattern(across, down)
        coverage = coverage * (placement.disparity_at(x, y) > np.maximum(behind, 1))
        colours = paint(across, down) * np.asarray(brightness)[..., None]
        return (view + coverage[..., None] * (colours - view) + 0.5).clip(0, 255).astype(np.uint8), coverage

    left, coverage = drawn(sample.left, column, row, scene)
    right_row = row + np.float32(rng.normal(0, MISALIGNMENT))
    right, _ = drawn(sample.right, placement.left_column(column, right_row), right_row, _seen_from_the_right(scene))
    labelled = (coverage > LABELLED_COVERAGE).view(np.uint8)
    if kind is _mesh:
        labelled = cv2.morphologyEx(labelled, cv2.MORPH_CLOSE, NARROW_GAP).view(np.uint8)
    disparity = np.where(labelled, placement.disparity_at(column, row), sample.disparity)
    return StereoSample(left, right, disparity.astype(np.float32))


def _placement(rng: Generator, scene: np.ndarray) -> Placement:
    height, width = scene.shape
    backdrop = float(np.quantile(scene[::8, ::8], rng.uniform(0.4, 0.95)))
    disparity = min(backdrop + _log_uniform(rng, 3, 70), GREATEST_DISPARITY)
    turned = happens(rng, TURNED_CHANCE)
    leaning = happens(rng, LEANING_CHANCE)
    roll_degrees = one_of(rng, ROLLS)
    return Placement(
        column=rng.uniform(0.2, 0.8) * width,
        row=rng.uniform(0.1, 0.9) * height,
        disparity=disparity,
        slope_across=rng.normal(0, SLANT) * disparity / width if turned else 0,
        slope_down=rng.normal(0, SLANT) * disparity / width if leaning else 0,
        roll=np.radians(rng.normal(0, roll_degrees)),
    )


def _paint(rng: Generator, picture: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Mostly plain, and sometimes in a colour of the scene's own."""
    if happens(rng, SCENE_COLOUR_CHANCE):
        colour = picture[rng.integers(picture.shape[0]), rng.integers(picture.shape[1])] * rng.uniform(0.6, 1.3)
    else:
        colour = rng.uniform(25, 220) * np.exp(rng.normal(0, rng.choice([0.05, 0.45]), 3))
    grain = one_of(rng, GRAINS) * rng.standard_normal((64, 64))
    grain_size = _log_uniform(rng, 2, 40)

    def paint(across: np.ndarray, down: np.ndarray) -> np.ndarray:
        places = across / grain_size, down / grain_size
        light = 1 + cv2.remap(grain.astype(np.float32), *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        return light[..., None] * colour.clip(0, 255).astype(np.float32)

    return paint


def _seen_from_the_right(disparity: np.ndarray) -> np.ndarray:
    """The scene's disparity in the right view, or 0 where the left view does not see it."""
    row, column = np.indices(disparity.shape)
    target = np.round(column - disparity).astype(int)
    seen = (target >= 0) & (target < disparity.shape[1])
    right = np.zeros(disparity.size, np.float32)
    np.maximum.at(right, (row * disparity.shape[1] + target)[seen], disparity[seen])
    return cv2.morphologyEx(right.reshape(disparity.shape), cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))


def _rails(rng: Generator, width: int, height: int) -> Pattern:
    """A belt, a railing or a table's edge. It may run out of the view, or end, with or without posts."""
    thickness = _log_uniform(rng, 3, 70)
    spacing = thickness + _log_uniform(rng, 6, 120)
    bottom = thickness + spacing * int(rng.choice([0, 0, 0, 0, 1, 2]))
    start, end = _sides(rng, width)
    post_width = _log_uniform(rng, 4, 30) if happens(rng, POSTS_CHANCE) else 0
    post_top = -rng.uniform(0, 30) if happens(rng, TALL_POSTS_CHANCE) else 0
    post_brightness = rng.uniform(0.3, 1.6) if happens(rng, OTHER_POST_PAINT_CHANCE) else 1
    crease = thickness * rng.uniform(0.2, 0.8)
    crease_brightness = rng.uniform(0.7, 1.3) if happens(rng, CREASE_CHANCE) else 1

    def pattern(across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rails = _stripes(down, spacing, thickness) * _band(down, 0, bottom) * _band(across, start, end)
        posts = _band(across, start - post_width, start) + _band(across, end, end + post_width)
        posts = posts * _band(down, post_top, ENDLESS)
        brightness = 1 + (post_brightness - 1) * posts + (crease_brightness - 1) * _band(down, 0, crease) * (1 - posts)
        return np.minimum(rails + posts, 1), brightness

    return pattern


def _low_wall(rng: Generator, width: int, height: int) -> Pattern:
    start, end = _sides(rng, width)
    bottom = rng.choice([ENDLESS, rng.uniform(0.2, 0.6) * height])
    return lambda across, down: (_band(across, start, end) * _band(down, 0, bottom), 1)


def _pickets(rng: Generator, width: int, height: int) -> Pattern:
    period = _log_uniform(rng, 8, 80)
    picket_width = period * rng.uniform(0.12, 0.8)
    outline = _outline(rng, width, height)
    return lambda across, down: (_stripes(across, period, picket_width) * outline(across, down), 1)


def _mesh(rng: Generator, width: int, height: int) -> Pattern:
    period = _log_uniform(rng, 7, 50)
    period_down = period * rng.choice([1, 1, 2, 4])
    wire = min(_log_uniform(rng, 0.6, 4), period / 4)
    is_diagonal = happens(rng, DIAGONAL_MESH_CHANCE)
    outline = _outline(rng, width, height)

    def pattern(across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, float]:
        first, second = ((across + down) / 2**0.5, (across - down) / 2**0.5) if is_diagonal else (across, down)
        gaps = (1 - _stripes(first, period, wire)) * (1 - _stripes(second, period_down, wire))
        return (1 - gaps) * outline(across, down), 1

    return pattern


def _tiles(rng: Generator, width: int, height: int) -> Pattern:
    """A solid wall with chequers, stripes or joints."""
    period = _log_uniform(rng, 10, 100)
    period_down = period * rng.choice([0.5, 1, 1, 1, ENDLESS])
    joint = _log_uniform(rng, 1, 4) if happens(rng, JOINTS_CHANCE) else 0
    contrast = rng.choice([-1, 1]) * rng.uniform(0.2, 0.85)
    outline = _outline(rng, width, height)

    def pattern(across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = _stripes(across, period, joint or period / 2)
        rows = _stripes(down, period_down, joint or period_down / 2)
        marked = np.maximum(columns, rows) if joint else columns + rows - 2 * columns * rows
        return outline(across, down), 1 + contrast * marked

    return pattern


KINDS = (_rails, _rails, _rails, _rails, _low_wall, _pickets, _mesh, _mesh, _tiles, _tiles)  # repeated by their share


def _sides(rng: Generator, width: int) -> tuple[float, float]:
    """Both out of sight, or each at its own distance from the middle, which may be out of sight too."""
    if happens(rng, ENDLESS_CHANCE):
        return -ENDLESS, ENDLESS
    return -rng.uniform(0.08, 0.55) * width, rng.uniform(0.08, 0.55) * width


def _outline(rng: Generator, width: int, height: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    start, end = _sides(rng, width)
    top = -rng.choice([ENDLESS, rng.uniform(0, 0.5) * height])
    return lambda across, down: _band(across, start, end) * _band(down, float(top), ENDLESS)


def _band(place: np.ndarray, start: float, end: float) -> np.ndarray:
    """The share of each pixel that lies between the two."""
    return (np.minimum(place + 0.5, end) - np.maximum(place - 0.5, start)).clip(0)


def _stripes(place: np.ndarray, period: float, thickness: float) -> np.ndarray:
    """The share of each pixel that lies on a stripe. One starts at 0."""
    phase = (place + 0.5) % float(period) - 0.5
    return _band(phase, 0, float(thickness)) + _band(phase, -float(period), float(thickness - period))


def _log_uniform(rng: Generator, least: float, greatest: float) -> float:
    return float(least * (greatest / least) ** rng.random())
