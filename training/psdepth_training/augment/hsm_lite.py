"""hsm-lite's augmentation: random crops of stereo pairs, as imperfect rigs would see them."""

from collections.abc import Collection

import numpy as np
from numpy.random import Generator

from .photometric import Response, compressed, noisy, saturated, shadowed, softened
from ..recipes.recipe import Augmentation
from ..datasets.samples import StereoSample
from .warping import warped_disparity, warped_picture

WIDEST_SOURCE = 1280  # Wider pictures are shrunk to this, as inference halves them before it searches.


def augmented(
    rng: Generator, sample: StereoSample, crop: tuple[int, int], without: Collection[Augmentation] = ()
) -> StereoSample:
    cropped = _cropped(rng, sample, crop, without)
    left, right = (
        (cropped.left, cropped.right) if "colour" in without else _photographed(rng, cropped.left, cropped.right)
    )
    height, width = crop
    if "masking" not in without and rng.random() < 0.25:  # something that only the right camera sees
        top, start = rng.integers(height), rng.integers(width)
        right[top : top + rng.integers(10, 60), start : start + rng.integers(10, 80)] = right.mean((0, 1))
    if "colour" not in without and rng.random() < 0.15:  # the light moved between the two exposures
        relit = (left, right)[rng.integers(2)]
        relit[:] = shadowed(rng, relit)
    if "masking" not in without and rng.random() < 0.015:  # a covered lens, which teaches low confidence
        for view in ((left,), (right,), (left, right))[rng.integers(3)]:
            view[:] = noisy(rng, np.full_like(view, rng.choice([2, 20, 128, 255])), rng.uniform(0, 4), 0.05)
    return StereoSample(left, right, cropped.disparity)


def with_lens_flaws(rng: Generator, sample: StereoSample) -> StereoSample:
    """What stays put in both views seems to be at infinity, and would draw blank surfaces there."""
    height, width = sample.disparity.shape
    row, column = (np.arange(side, dtype=np.float32) / width for side in (height, width))
    away = (column - rng.uniform(-0.5, 1.5)) ** 2 + (row[:, None] - rng.uniform(-0.5, 1.1)) ** 2
    light = np.exp(-rng.exponential(0.22) * (away - away.min()), dtype=np.float32)[..., None]
    light *= 1 + rng.exponential(0.003) * rng.standard_normal(light.shape, np.float32)  # the sensor's fixed pattern
    views = [(view * light + 0.5).clip(0, 255).astype(np.uint8) for view in (sample.left, sample.right)]
    if rng.random() < 0.1:  # the empty border that rectification leaves
        depth, turns, shade = rng.integers(6, 30), rng.integers(4), rng.choice([0, 0, 128])
        for view in views:
            np.rot90(view, int(turns))[: depth + rng.integers(-4, 5) * rng.integers(2)] = shade
    return StereoSample(views[0], views[1], sample.disparity)


def with_intruder(rng: Generator, sample: StereoSample, search: int) -> StereoSample:
    """A card too near to be matched, with the texture of what it hides, which must not be taken for that."""
    left, right, disparity = (maps.copy() for maps in (sample.left, sample.right, sample.disparity))
    sides = np.array(disparity.shape)
    size = rng.integers(sides // 8, sides // [2, 3])
    (top, start), (height, width), shift = rng.integers(sides - size), size, search + int(rng.integers(4, 60))
    rows, columns = slice(top, top + height), slice(start, start + width)
    card = sample.left[rows, columns][::-1, ::-1]
    left[rows, columns], disparity[rows, columns] = card, shift
    if (seen := min(start + width - shift, width)) > 0:
        right[rows, start + width - shift - seen : start + width - shift] = card[:, -seen:]
    return StereoSample(left, right, disparity)


def _cropped(
    rng: Generator, sample: StereoSample, crop: tuple[int, int], without: Collection[Augmentation]
) -> StereoSample:
    size, source = np.array(crop[::-1]), np.array(sample.disparity.shape[::-1])
    zoom = np.ones(2) if "scale" in without else 2 ** (rng.uniform(-0.55, 0.55) + rng.normal(0, 0.08, 2))
    scale = np.maximum(zoom * min(WIDEST_SOURCE / source[0], 1), size / (source - 1))
    slack = np.maximum(source - 1 - size / scale, 0)
    corner = slack / 2 if "crop" in without else rng.uniform(0, slack)
    to_source = np.array([[1 / scale[0], 0, corner[0]], [0, 1 / scale[1], corner[1]], [0, 0, 1]])
    if "flip" not in without and rng.random() < 0.1:  # upside down; a mirror would exchange the views
        to_source = to_source @ [[1, 0, 0], [0, -1, size[1] - 1], [0, 0, 1]]

    # Sliding and shearing the right view changes every disparity by a known amount.
    shear = rng.normal(0, 0.05) * (rng.random() < 0.25)
    disparity = (
        warped_disparity(sample.disparity, to_source, crop)
        + np.float32(shear) * np.arange(size[1], dtype=np.float32)[:, None]
    )
    least = float(np.nan_to_num(np.fmin.reduce(disparity, None)))
    slide = rng.choice([max(-least, 0), -least + rng.uniform(0, 8), -least + rng.uniform(0, 40)], p=[0.45, 0.35, 0.2])
    misalignment = 0 if "y_disparity" in without else rng.choice([0.05, 0.3, 0.8], p=[0.4, 0.45, 0.15])
    roll, drop = rng.normal(0, misalignment / size[0]), rng.normal(0, misalignment)
    rig_error = np.array([[1, shear, slide], [roll, 1, drop - roll * size[0] / 2], [0, 0, 1]])
    left, right = (
        warped_picture(sample.left, to_source, crop),
        warped_picture(sample.right, to_source @ rig_error, crop),
    )
    return StereoSample(left, right, disparity + np.float32(slide))


def _photographed(rng: Generator, left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    response, mismatch = Response.random(rng), rng.choice([0.1, 0.4, 1.3], p=[0.45, 0.35, 0.2])
    saturation = 0 if rng.random() < 0.25 else rng.uniform(0.5, 1.4)
    channels, blur, noise = (
        rng.permutation(3) if rng.random() < 0.3 else np.arange(3),
        rng.normal(0.1, 0.55),
        rng.exponential(1.8),
    )
    quality = int(rng.integers(50, 95)) if rng.random() < 0.1 else None
    views = []
    for view in (left, right):
        view = saturated(response.perturbed(rng, mismatch)(np.ascontiguousarray(view[..., channels])), saturation)
        view = noisy(rng, softened(view, blur + rng.normal(0, 0.15)), noise, 0.1 * mismatch, saturation > 0)
        views.append(view if quality is None else compressed(view, quality))
    return views
