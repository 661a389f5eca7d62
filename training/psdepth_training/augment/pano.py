"""Panoramas as real 360° cameras deliver them."""

import cv2
import numpy as np
from numpy.random import Generator

from .photometric import Response, compressed, noisy, saturated, softened


def photographed(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    rgb = Response.random(rng)(rgb)
    if rng.random() < 0.25:  # one lens exposed and aligned a little differently from the other
        lens = (np.arange(width // 2) + rng.integers(width)) % width
        rgb[:, lens] = np.roll(cv2.convertScaleAbs(rgb[:, lens], alpha=rng.uniform(0.9, 1.1)), rng.integers(-1, 2), 0)
    rgb = saturated(rgb, rng.uniform(0.5, 1.3) * (rng.random() > 0.03))
    if rng.random() < 0.3:  # the local contrast of tone mapping
        amount = rng.uniform(0.2, 0.8)
        rgb = cv2.addWeighted(rgb, 1 + amount, cv2.blur(rgb, (31, 31)), -amount, 0)
    for chance, pole in ((0.2, rgb), (0.55, rgb[::-1])):
        if rng.random() < chance:
            _hide_pole(rng, pole[: int(height * rng.uniform(0.03, 0.17))])
    rgb = noisy(rng, softened(rgb, rng.normal(0.1, 0.5)), rng.exponential(1.2))
    return compressed(rgb, int(rng.integers(45, 95))) if rng.random() < 0.4 else rgb


def _hide_pole(rng: Generator, cap: np.ndarray) -> None:
    """Cameras fill the poles with a smear, with black or a logo, or see their own mount there."""
    rows, width = cap.shape[:2]
    kind = rng.random()
    if kind < 0.45:
        cap[:] = cv2.blur(np.ascontiguousarray(cap[-1:]), (int(rng.integers(20, 150)), 1))
    elif kind < 0.7:
        cap[:] = rng.choice([0, 0, int(rng.integers(256))])
    else:
        outline = cv2.resize(rng.uniform(0.1, 1, (1, 14)), (width, 1)) * rows
        cap[np.arange(rows)[:, None] < outline] = rng.integers(10, 70)
