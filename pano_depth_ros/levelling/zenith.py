"""Which way is up, from the picture alone: the network tells it roughly at any tilt, and upright edges exactly."""

from collections.abc import Callable

import numpy as np

from depth_core.geometry.cameras import UP
from depth_core.geometry.rotations import tilt_of, to_level

from .tilt import edge_zenith, seen_tilt
from .turning import turned

UPRIGHT_TILT = 2  # degrees that the range network was trained to bear, and that are left alone
ROUGH_TILT = 4  # degrees by which the network alone may be wrong
SETTLED_TILT = 12  # degrees. The network is surest of a picture that is nearly upright, so from more it looks again.
MOST_LOOKS = 3
CLEAR_TILT, PLAIN_TILT = 5, 25  # degrees that refuse a frame: if its edges agree, and by the network alone
SURE_LENGTH = 0.6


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
    if (by_edges := _by_edges(rgb, zenith)) is not None:
        return UP if tilt_of(by_edges) < UPRIGHT_TILT else by_edges
    return UP if tilt_of(zenith) < ROUGH_TILT else zenith


def remaining_tilt(rgb: np.ndarray, look: np.ndarray) -> float | None:
    """Degrees, if there is positive evidence that a picture is not upright. `look` is the network's zenith in it."""
    if not look.any():
        return seen_tilt(rgb)
    if tilt_of(look) < CLEAR_TILT:
        return None
    if tilt_of(look) > PLAIN_TILT and np.linalg.norm(look) > SURE_LENGTH:
        return tilt_of(look)
    by_edges = _by_edges(rgb, look)
    return tilt_of(by_edges) if by_edges is not None and tilt_of(by_edges) > CLEAR_TILT else None


def _by_edges(rgb: np.ndarray, zenith: np.ndarray) -> np.ndarray | None:
    rotation = to_level(zenith)
    found = edge_zenith(turned(rgb, rotation))
    return None if found is None else rotation.T @ found
