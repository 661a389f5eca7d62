"""Which way is up, from the picture alone: the network tells it roughly at any tilt, and upright edges exactly."""

from collections.abc import Callable

import numpy as np

from depth_core.geometry.cameras import UP

from .tilt import edge_zenith
from .turning import tilt_of, to_level, turned

UPRIGHT_TILT = 2  # degrees that the range network was trained to bear, and that are left alone
SETTLED_TILT = 12  # degrees. The network is surest of a picture that is nearly upright, so from more it looks again.
MOST_LOOKS = 3


def seen_zenith(rgb: np.ndarray, first_look: np.ndarray, look: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`look` gives the network's zenith in a picture, or zeros if it has none; `first_look` is that of `rgb`."""
    if not first_look.any() or tilt_of(first_look) < UPRIGHT_TILT:
        return UP
    zenith = step = first_look
    for _ in range(MOST_LOOKS):
        if tilt_of(step) < SETTLED_TILT:
            break
        rotation = to_level(zenith)
        step = look(turned(rgb, rotation))
        zenith = rotation.T @ step
    rotation = to_level(zenith)
    if (by_edges := edge_zenith(turned(rgb, rotation))) is not None:
        zenith = rotation.T @ by_edges
    return UP if tilt_of(zenith) < UPRIGHT_TILT else zenith
