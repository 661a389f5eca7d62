"""hsm-lite's augmentation: random crops of stereo pairs, as imperfect rigs would see them."""

from collections.abc import Collection

import numpy as np
from numpy.random import Generator

from ..datasets.samples import StereoSample
from .barriers import with_barrier
from .choices import Augmentation, happens, one_of
from .photometric import Response, compressed, noisy, saturated, shadowed, softened
from .warping import warped_disparity, warped_picture

WIDEST_SOURCE = 1280  # Wider pictures are shrunk to this, as inference halves them before it searches.
LARGEST_ZOOM = 0.55  # octaves, in or out
STRETCH = 0.08  # octaves by which each axis differs from that, as a standard deviation
UPSIDE_DOWN_CHANCE = 0.1  # A mirror would exchange the views.
SHEAR_CHANCE = 0.25  # It slants every surface, as a floor or a road is slanted.
SHEAR = 0.05  # pixels of disparity for each row, as a standard deviation
# Pixels by which the rows of a well, a fairly and a badly calibrated rig disagree, with the chance of each.
MISALIGNMENTS = {0.05: 0.4, 0.3: 0.45, 0.8: 0.15}

# How far the two cameras' responses differ, from a matched pair to separate automatic exposures.
RESPONSE_MISMATCHES = {0.1: 0.45, 0.4: 0.35, 1.3: 0.2}
SHADING_PER_MISMATCH = 0.1
GREY_CHANCE = 0.25
SATURATIONS = (0.5, 1.4)
SHUFFLED_CHANNELS_CHANCE = 0.3  # so that no thing is known by its colour
BLUR = (0.1, 0.55)  # the mean and deviation of its radius in pixels; below 0 it sharpens
FOCUS_MISMATCH = 0.15  # each lens's deviation from that
MEAN_NOISE = 1.8  # grey levels
JPEG_CHANCE = 0.1
JPEG_QUALITIES = (50, 95)

MASK_CHANCE = 0.25  # something that only the right camera sees
MASK_HEIGHTS = (10, 60)  # pixels
MASK_WIDTHS = (10, 80)
MOVED_LIGHT_CHANCE = 0.15  # The light moved between the two exposures.
COVERED_LENS_CHANCE = 0.015  # It teaches low confidence.
COVER_SHADES = (2, 20, 128, 255)  # from a lens cap to glare

MEAN_VIGNETTING = 0.22  # the fall in the light's logarithm, a crop's width from the lens's axis
MEAN_FIXED_PATTERN = 0.003  # the deviation of the gains of a sensor's pixels
BORDER_CHANCE = 0.1  # the empty border that rectification leaves
BORDER_WIDTHS = (6, 30)  # pixels
OCCLUDER_EXCESS = (4, 60)  # pixels by which its disparity passes the search


def augmented(
    rng: Generator,
    sample: StereoSample,
    crop: tuple[int, int],
    without: Collection[Augmentation] = (),
    barrier_chance: float = 0,
) -> StereoSample:
    cropped = _cropped(rng, sample, crop, without)
    if barrier_chance and happens(rng, barrier_chance):
        cropped = with_barrier(rng, cropped)
    recolours = "colour" not in without
    masks = "masking" not in without
    left, right = cropped.left, cropped.right
    if recolours:
        left, right = _photographed(rng, left, right)
    if masks and happens(rng, MASK_CHANCE):
        top, start = rng.integers(crop[0]), rng.integers(crop[1])
        height, width = rng.integers(*MASK_HEIGHTS), rng.integers(*MASK_WIDTHS)
        right[top : top + height, start : start + width] = right.mean((0, 1))
    if recolours and happens(rng, MOVED_LIGHT_CHANCE):
        relit = (left, right)[rng.integers(2)]
        relit[:] = shadowed(rng, relit)
    if masks and happens(rng, COVERED_LENS_CHANCE):
        covered_views = ([left], [right], [left, right])[rng.integers(3)]
        for view in covered_views:
            cover = np.full_like(view, rng.choice(COVER_SHADES))
            view[:] = noisy(rng, cover, sigma=rng.uniform(0, 4), shading=0.05)
    return StereoSample(left, right, cropped.disparity)


def with_lens_flaws(rng: Generator, sample: StereoSample) -> StereoSample:
    """What stays put in both views seems to be at infinity, and would draw blank surfaces there."""
    height, width = sample.disparity.shape
    rows = np.arange(height, dtype=np.float32)[:, None] / width
    columns = np.arange(width, dtype=np.float32) / width
    axis_column, axis_row = rng.uniform(-0.5, 1.5), rng.uniform(-0.5, 1.1)  # The lens's axis may be outside the crop.
    squared_radius = (columns - axis_column) ** 2 + (rows - axis_row) ** 2
    vignetting = rng.exponential(MEAN_VIGNETTING) * (squared_radius - squared_radius.min())
    light = np.exp(-vignetting, dtype=np.float32)[..., None]
    light *= 1 + rng.exponential(MEAN_FIXED_PATTERN) * rng.standard_normal(light.shape, np.float32)
    left, right = ((view * light + 0.5).clip(0, 255).astype(np.uint8) for view in (sample.left, sample.right))
    if happens(rng, BORDER_CHANCE):
        border_width = rng.integers(*BORDER_WIDTHS)
        side = int(rng.integers(4))
        shade = rng.choice([0, 0, 128])  # mostly black
        for view in (left, right):
            difference = rng.integers(-4, 5) * rng.integers(2)  # none, half of the time
            np.rot90(view, side)[: border_width + difference] = shade
    return StereoSample(left, right, sample.disparity)


def with_near_occluder(rng: Generator, sample: StereoSample, search: int) -> StereoSample:
    """A card too near to be matched, with the texture of what it hides, which must not be taken for that."""
    left, right, disparity = (maps.copy() for maps in (sample.left, sample.right, sample.disparity))
    sides = np.array(disparity.shape)
    size = rng.integers(sides // 8, sides // [2, 3])  # up to half of the height, and a third of the width
    height, width = size
    top, start = rng.integers(sides - size)
    shift = search + int(rng.integers(*OCCLUDER_EXCESS))
    rows, columns = slice(top, top + height), slice(start, start + width)
    card = sample.left[rows, columns][::-1, ::-1]
    left[rows, columns] = card
    disparity[rows, columns] = shift
    end_in_right = start + width - shift
    if (seen_width := min(end_in_right, width)) > 0:
        right[rows, end_in_right - seen_width : end_in_right] = card[:, -seen_width:]
    return StereoSample(left, right, disparity)


def _cropped(
    rng: Generator, sample: StereoSample, crop: tuple[int, int], without: Collection[Augmentation]
) -> StereoSample:
    height, width = crop
    to_source = _crop_to_source(rng, sample, crop, without)

    # Sliding and shearing the right view changes every disparity by a known amount.
    shear = rng.normal(0, SHEAR)
    if not happens(rng, SHEAR_CHANCE):
        shear = 0.0
    rows = np.arange(height, dtype=np.float32)[:, None]
    disparity = warped_disparity(sample.disparity, to_source, crop) + np.float32(shear) * rows
    slide = _slide(rng, disparity)

    misalignment = 0 if "y_disparity" in without else one_of(rng, MISALIGNMENTS)
    roll = rng.normal(0, misalignment / width)
    drop = rng.normal(0, misalignment)
    rig_error = np.array([[1, shear, slide], [roll, 1, drop - roll * width / 2], [0, 0, 1]])
    left = warped_picture(sample.left, to_source, crop)
    right = warped_picture(sample.right, to_source @ rig_error, crop)
    return StereoSample(left, right, disparity + np.float32(slide))


def _crop_to_source(
    rng: Generator, sample: StereoSample, crop: tuple[int, int], without: Collection[Augmentation]
) -> np.ndarray:
    size = np.array(crop[::-1])
    source_size = np.array(sample.disparity.shape[::-1])
    zoom = np.ones(2)
    if "scale" not in without:
        zoom = 2 ** (rng.uniform(-LARGEST_ZOOM, LARGEST_ZOOM) + rng.normal(0, STRETCH, 2))
    filling_scale = size / (source_size - 1)
    scale = np.maximum(zoom * min(WIDEST_SOURCE / source_size[0], 1), filling_scale)
    margin = np.maximum(source_size - 1 - size / scale, 0)
    corner = margin / 2 if "crop" in without else rng.uniform(0, margin)
    to_source = np.array([[1 / scale[0], 0, corner[0]], [0, 1 / scale[1], corner[1]], [0, 0, 1]])
    if "flip" not in without and happens(rng, UPSIDE_DOWN_CHANCE):
        to_source = to_source @ [[1, 0, 0], [0, -1, size[1] - 1], [0, 0, 1]]
    return to_source


def _slide(rng: Generator, disparity: np.ndarray) -> float:
    """What to add to every disparity, so that a scene's look does not tell its distance. None is left negative."""
    least = float(np.nan_to_num(np.fmin.reduce(disparity, None)))
    unchanged = max(-least, 0)
    to_the_horizon = rng.uniform(0, 8) - least
    to_anywhere = rng.uniform(0, 40) - least
    return rng.choice([unchanged, to_the_horizon, to_anywhere], p=[0.45, 0.35, 0.2])


def _photographed(rng: Generator, left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    response = Response.random(rng)
    mismatch = one_of(rng, RESPONSE_MISMATCHES)
    saturation = 0 if happens(rng, GREY_CHANCE) else rng.uniform(*SATURATIONS)
    channels = rng.permutation(3) if happens(rng, SHUFFLED_CHANNELS_CHANCE) else np.arange(3)
    blur = rng.normal(*BLUR)
    noise = rng.exponential(MEAN_NOISE)
    quality = int(rng.integers(*JPEG_QUALITIES)) if happens(rng, JPEG_CHANCE) else None
    views = []
    for view in (left, right):
        view = response.perturbed(rng, mismatch)(np.ascontiguousarray(view[..., channels]))
        view = saturated(view, saturation)
        view = softened(view, blur + rng.normal(0, FOCUS_MISMATCH))
        view = noisy(rng, view, noise, shading=SHADING_PER_MISMATCH * mismatch, coloured=saturation > 0)
        views.append(view if quality is None else compressed(view, quality))
    return views
