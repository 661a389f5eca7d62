"""Panoramas as real 360° cameras deliver them, and facing other ways."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from pano_depth_ros.networks.heads import HEAD_STRIDE

from ..datasets.samples import PanoSample
from .choices import happens
from .photometric import Response, compressed, noisy, saturated, softened

MIRROR_CHANCE = 0.5
LENS_MISMATCH_CHANCE = 0.25  # one lens exposed and aligned a little differently from the other
GREY_CHANCE = 0.03
SATURATIONS = (0.5, 1.3)
TONE_MAPPING_CHANCE = 0.3  # the local contrast of a high dynamic range mode
TONE_MAPPING_AMOUNTS = (0.2, 0.8)
TONE_MAPPING_WINDOW = (31, 31)
HIDDEN_ZENITH_CHANCE = 0.2
HIDDEN_NADIR_CHANCE = 0.55  # more often, since the mount is there
HIDDEN_SHARES = (0.03, 0.17)  # of the picture's height
SMEARED_POLE_CHANCE = 0.45
FILLED_POLE_CHANCE = 0.25  # The other hidden poles show the mount.
LOWEST_RING = 1.3  # metres
RING_CHANCE = 0.45  # outdoors, of a picture that is stitched from a ring of cameras, and black above and below
RING_SHARES = (0.22, 0.39)  # of the picture's height, that each black part takes
RING_CAMERAS = (4, 9)
SCALLOP_SHARE = 0.04
BLUR = (0.1, 0.5)  # the mean and deviation of its radius in pixels; below 0 it sharpens
MEAN_NOISE = 1.2  # grey levels
DIM_CHANCE = 0.08  # that the picture was taken in poor light, and brightened
DIM_NOISES = (3, 18)
JPEG_CHANCE = 0.4
JPEG_QUALITIES = (45, 95)


def rearranged(sample: PanoSample, mirror: bool, yaw: int = 0) -> PanoSample:
    """Mirrored, and then turned by `yaw` of the heads' columns. Normals keep only their tilt true."""
    columns = sample.rgb.shape[1] // HEAD_STRIDE

    def moved(image: np.ndarray) -> np.ndarray:
        return np.roll(image[:, ::-1] if mirror else image, yaw * image.shape[1] // columns, 1)

    maps = {name: moved(image) for name, image in vars(sample.truth).items() if isinstance(image, np.ndarray)}
    return PanoSample(moved(sample.rgb), replace(sample.truth, **maps))  # type: ignore[arg-type]


def photographed(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    rgb = Response.random(rng)(rgb)
    if happens(rng, LENS_MISMATCH_CHANCE):
        _mismatch_one_lens(rng, rgb)
    saturation = rng.uniform(*SATURATIONS)
    rgb = saturated(rgb, 0 if happens(rng, GREY_CHANCE) else saturation)
    if happens(rng, TONE_MAPPING_CHANCE):
        amount = rng.uniform(*TONE_MAPPING_AMOUNTS)
        rgb = cv2.addWeighted(rgb, 1 + amount, cv2.blur(rgb, TONE_MAPPING_WINDOW), -amount, 0)
    if happens(rng, HIDDEN_ZENITH_CHANCE):
        _hide_top(rng, rgb)
    if happens(rng, HIDDEN_NADIR_CHANCE):
        _hide_top(rng, rgb[::-1])
    rgb = softened(rgb, rng.normal(*BLUR))
    rgb = noisy(rng, rgb, rng.uniform(*DIM_NOISES) if happens(rng, DIM_CHANCE) else rng.exponential(MEAN_NOISE))
    if happens(rng, JPEG_CHANCE):
        rgb = compressed(rgb, int(rng.integers(*JPEG_QUALITIES)))
    return rgb


def maybe_from_ring(rng: Generator, sample: PanoSample) -> PanoSample:
    """What it cannot see has no truth."""
    is_outdoors = np.isposinf(sample.truth.range[0]).mean() > 0.5
    is_on_a_roof = (sample.truth.camera_height or 0) > LOWEST_RING
    if not (is_outdoors and is_on_a_roof and happens(rng, RING_CHANCE)):
        return sample
    height, width = sample.truth.range.shape
    scallops = np.abs(np.sin(np.linspace(0, np.pi, width) * rng.integers(*RING_CAMERAS) + rng.uniform(0, np.pi)))
    above, below = height * (rng.uniform(*RING_SHARES, (2, 1)) - rng.uniform(0, SCALLOP_SHARE) * scallops)
    rows = np.arange(height)[:, None]
    seen = (rows > above) & (rows < height - below)
    distance = np.where(seen, sample.truth.range, np.float32(np.nan))
    if np.nanmin(distance) < LOWEST_RING:  # A ring looks outwards, and does not see its own roof.
        return sample
    return PanoSample(sample.rgb * seen[..., None], replace(sample.truth, range=distance))


def _mismatch_one_lens(rng: Generator, rgb: np.ndarray) -> None:
    """Half of the picture gets up to a tenth more or less light, and moves by up to a row."""
    width = rgb.shape[1]
    columns = (np.arange(width // 2) + rng.integers(width)) % width
    exposed = cv2.convertScaleAbs(rgb[:, columns], alpha=rng.uniform(0.9, 1.1))
    rgb[:, columns] = np.roll(exposed, rng.integers(-1, 2), 0)


def _hide_top(rng: Generator, rgb: np.ndarray) -> None:
    """Cameras fill a pole with a smear, with black or a logo, or see their own mount there."""
    cap = rgb[: int(len(rgb) * rng.uniform(*HIDDEN_SHARES))]
    rows, width = cap.shape[:2]
    draw = rng.random()
    if draw < SMEARED_POLE_CHANCE:
        smear_width = int(rng.integers(20, 150))
        cap[:] = cv2.blur(np.ascontiguousarray(cap[-1:]), (smear_width, 1))
    elif draw < SMEARED_POLE_CHANCE + FILLED_POLE_CHANCE:
        cap[:] = rng.choice([0, 0, int(rng.integers(256))])  # mostly black
    else:
        ragged_outline = cv2.resize(rng.uniform(0.1, 1, (1, 14)), (width, 1)) * rows
        cap[np.arange(rows)[:, None] < ragged_outline] = rng.integers(10, 70)  # dark plastic
