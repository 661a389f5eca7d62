"""Only a precise match may contradict the guess. A faint one may be of a reflection, or of someone who walks along."""

import cv2
import numpy as np

from .measurement import Measurement
from .view import View

PRECISE, FAIR = 0.03, 0.06  # deviations
FARTHER, NEARER = 1.2, 0.7  # factors on the guess that contradict it
STAIR_ROWS = 6
DEEPEST_DROP = 2  # metres. A ceiling's reflection is deeper.
SMALLEST_DROP = np.ones((5, 9), np.uint8)


def credible(view: View, parallax: Measurement) -> np.ndarray:
    ratio, deviation = parallax.distance / view.guess, parallax.deviation
    is_no_farther = (ratio < FARTHER) & ((ratio > NEARER) | (deviation < FAIR))
    return (deviation < PRECISE) | is_no_farther | _drops(view, parallax)


def _drops(view: View, parallax: Measurement) -> np.ndarray:
    """A lower floor and stairs down lead away from the camera. What a polished floor reflects stands upright."""
    run, rise = view.slopes(parallax.distance, STAIR_ROWS)
    leads_away = view.floor & (np.abs(rise) < 1.5 * run) & (view.heights(parallax.distance) > -DEEPEST_DROP)
    return cv2.morphologyEx(leads_away.view(np.uint8), cv2.MORPH_OPEN, SMALLEST_DROP).view(bool)
