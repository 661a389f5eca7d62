"""Which way is up, from the picture alone: the network tells it roughly at any tilt, and upright edges exactly."""

from collections.abc import Callable

import numpy as np

from depth_core.geometry.cameras import UP
from depth_core.geometry.rotations import tilt_of, to_level

from ..networks.output_format import Outputs
from .bare_room import room_zenith
from .tilt import edge_zenith, seen_tilt
from .turning import turned

UPRIGHT_TILT = 2  # degrees that the range network was trained to bear, and that are left alone
ROUGH_TILT = 4  # degrees by which the network alone may be wrong
SETTLED_TILT = 12  # degrees. The network is surest of a picture that is nearly upright, so from more it looks again.
MOST_LOOKS = 3
CLEAR_TILT, PLAIN_TILT = 5, 25  # degrees that refuse a frame: if its edges agree, and by the network alone
SURE_LENGTH, HOPELESS_LENGTH = 0.75, 0.25  # of the network's zenith

Look = Callable[[np.ndarray], Outputs]  # one pass of the network


def seen_zenith(rgb: np.ndarray, as_taken: Outputs, look: Look) -> np.ndarray:
    """`as_taken` is what the network makes of `rgb`."""
    first_look = as_taken.zenith
    if not first_look.any() or (_is_sure(first_look) and tilt_of(first_look) < UPRIGHT_TILT):
        return UP
    rough = _settled(rgb, first_look, look)
    if rough is None:  # Most cameras are about upright.
        exact = _by_ceiling(rgb, as_taken, look)
    elif (exact := _by_edges(rgb, rough)) is None:
        return UP if tilt_of(rough) < ROUGH_TILT else rough
    return UP if exact is None or tilt_of(exact) < UPRIGHT_TILT else exact


def surest_look(rgb: np.ndarray, first_look: np.ndarray, look: Look) -> np.ndarray:
    """The network cannot tell what to make of a room that is upside down, but is sure once it is turned over."""
    if _is_sure(first_look) or not first_look.any():
        return first_look
    turned_over = look(np.ascontiguousarray(rgb[::-1, ::-1])).zenith
    return turned_over * [1, -1, -1] if _is_sure(turned_over) else first_look


def _settled(rgb: np.ndarray, first_look: np.ndarray, look: Look) -> np.ndarray | None:
    """The network's zenith, if it is sure of the picture once that is nearly upright."""
    zenith = step = first_look
    for _ in range(MOST_LOOKS):
        if tilt_of(step) < SETTLED_TILT or np.linalg.norm(step) < HOPELESS_LENGTH:
            break
        rotation = to_level(zenith)
        step = look(turned(rgb, rotation)).zenith
        zenith = rotation.T @ step
    return zenith if _is_sure(step) and tilt_of(step) < SETTLED_TILT else None


def _by_ceiling(rgb: np.ndarray, as_taken: Outputs, look: Look) -> np.ndarray | None:
    """The walls of a tilted room are drawn only roughly, so a second look has to confirm them."""
    rough, _ = room_zenith(as_taken.normal_class)
    if tilt_of(rough) < UPRIGHT_TILT:
        return None
    rotation = to_level(rough)
    remaining, fits = room_zenith(look(turned(rgb, rotation)).normal_class)
    return rotation.T @ remaining if fits else None


def _is_sure(look: np.ndarray) -> bool:
    return bool(np.linalg.norm(look) > SURE_LENGTH)


def remaining_tilt(rgb: np.ndarray, look: np.ndarray) -> float | None:
    """Degrees, if there is positive evidence that a picture is not upright. `look` is the network's zenith in it."""
    if not _is_sure(look):
        return seen_tilt(rgb)
    if tilt_of(look) < CLEAR_TILT:
        return None
    if tilt_of(look) > PLAIN_TILT:
        return tilt_of(look)
    by_edges = _by_edges(rgb, look)
    return tilt_of(by_edges) if by_edges is not None and tilt_of(by_edges) > CLEAR_TILT else None


def _by_edges(rgb: np.ndarray, zenith: np.ndarray) -> np.ndarray | None:
    rotation = to_level(zenith)
    found = edge_zenith(turned(rgb, rotation))
    return None if found is None else rotation.T @ found
