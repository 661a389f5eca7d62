"""Random crops of stereo pairs, as imperfect rigs would see them."""

import cv2
import numpy as np
from numpy.random import Generator

from .photometric import Response, compressed, noisy, saturated, shadowed, softened
from .samples import StereoSample


def augmented(rng: Generator, sample: StereoSample, crop: tuple[int, int]) -> StereoSample:
    cropped = _cropped(rng, sample, crop)
    left, right = _photographed(rng, cropped.left, cropped.right)
    height, width = crop
    if rng.random() < 0.25:  # something that only the right camera sees
        top, start = rng.integers(height), rng.integers(width)
        right[top : top + rng.integers(10, 60), start : start + rng.integers(10, 80)] = right.mean((0, 1))
    if rng.random() < 0.15:  # the light moved between the two exposures
        relit = (left, right)[rng.integers(2)]
        relit[:] = shadowed(rng, relit)
    if rng.random() < 0.015:  # a covered lens, which teaches low confidence
        for view in ((left,), (right,), (left, right))[rng.integers(3)]:
            view[:] = noisy(rng, np.full_like(view, rng.choice([2, 20, 128, 255])), rng.uniform(0, 4), 0.05)
    return StereoSample(left, right, cropped.disparity)


def _cropped(rng: Generator, sample: StereoSample, crop: tuple[int, int]) -> StereoSample:
    size, source = np.array(crop[::-1]), np.array(sample.disparity.shape[::-1])
    scale = np.maximum(2 ** (rng.uniform(-0.55, 0.55) + rng.normal(0, 0.08, 2)), size / (source - 1))
    corner = rng.uniform(0, np.maximum(source - 1 - size / scale, 0))
    to_source = np.array([[1 / scale[0], 0, corner[0]], [0, 1 / scale[1], corner[1]], [0, 0, 1]])
    if rng.random() < 0.1:
        to_source = to_source @ [[1, 0, 0], [0, -1, size[1] - 1], [0, 0, 1]]

    def warped(image: np.ndarray, transform: np.ndarray, interpolation: int) -> np.ndarray:
        return cv2.warpAffine(
            image,
            transform[:2],
            crop[::-1],
            flags=interpolation | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    # Interpolation is exact on a surface, but would invent disparities across an edge.
    nearest, smooth = (warped(sample.disparity, to_source, mode) for mode in (cv2.INTER_NEAREST, cv2.INTER_LINEAR))
    disparity = np.where(np.abs(smooth - nearest) < 0.3, smooth, nearest) * np.float32(scale[0])

    # Sliding and shearing the right view changes every disparity by a known amount.
    shear = rng.normal(0, 0.05) * (rng.random() < 0.25)
    disparity += np.float32(shear) * np.arange(size[1], dtype=np.float32)[:, None]
    least = float(np.nan_to_num(np.fmin.reduce(disparity, None)))
    slide = rng.choice([max(-least, 0), -least + rng.uniform(0, 8), -least + rng.uniform(0, 40)], p=[0.45, 0.35, 0.2])
    misalignment = rng.choice([0.05, 0.3, 0.8], p=[0.4, 0.45, 0.15])
    roll, drop = rng.normal(0, misalignment / size[0]), rng.normal(0, misalignment)
    rig_error = np.array([[1, shear, slide], [roll, 1, drop - roll * size[0] / 2], [0, 0, 1]])
    left = warped(sample.left, to_source, cv2.INTER_LINEAR)
    right = warped(sample.right, to_source @ rig_error, cv2.INTER_LINEAR)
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
