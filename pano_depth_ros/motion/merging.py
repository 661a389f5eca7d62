"""Measurements replace the network's guess, and correct it around them."""

from dataclasses import replace

import cv2
import numpy as np

from ..estimator import PanoResult
from ..networks.program import EDGE_STEP
from .correction import correction_of
from .measurement import Measurement
from .view import FARTHEST, View, enlarged

GUESS_DEVIATION = 0.01  # beyond its own margin
AGREEMENT = 2  # deviations, within which a guess counts beside a measurement
MARGIN_DEVIATIONS = 1.3  # beyond which a tenth of the errors lie
TOLERANCE = 0.1  # that the confidence is the chance of
GREATEST_GAIN = 0.15  # in the confidence of what is not measured, for there is a reason why it is not
EDGE = np.ones((3, 3), np.uint8)


def merged(result: PanoResult, view: View, measurement: Measurement, farthest: np.ndarray) -> PanoResult:
    """No correction takes a guess beyond `farthest`."""
    known, is_sky = measurement.known, view.guess >= FARTHEST
    log_guess, log_measured = np.log(view.guess), np.log(measurement.distance)
    shift, deviation, support, contradiction = correction_of(
        log_guess, log_measured - log_guess, known & ~is_sky, view.floor
    )
    support[is_sky] = contradiction[is_sky] = 0
    log_range = np.minimum(log_guess + support * shift, np.log(farthest))

    guess_margin = np.log(view.guess / view.nearest)
    gap, variance = log_range - log_measured, (guess_margin + GUESS_DEVIATION) ** 2 + measurement.deviation**2
    pull = measurement.deviation**2 / variance * (gap**2 < AGREEMENT**2 * variance)
    np.copyto(log_range, log_measured + pull * gap, where=known)
    np.copyto(deviation, measurement.deviation, where=known)
    np.copyto(support, 1, where=known)

    margin = support * MARGIN_DEVIATIONS * deviation + (1 - support) * guess_margin
    confidence = (
        support * _chance_within_tolerance(deviation) + (1 - np.maximum(support, contradiction)) * view.confidence
    )
    np.minimum(confidence, view.confidence + GREATEST_GAIN, out=confidence, where=~known)
    on_edge = cv2.morphologyEx(log_range, cv2.MORPH_GRADIENT, EDGE) > EDGE_STEP
    distance = np.exp(enlarged(log_range))
    distance[enlarged(is_sky & ~known)] = np.inf
    return replace(
        result,
        range=distance,
        nearest=distance * enlarged(np.exp(-margin)),
        confidence=enlarged(confidence) * ~(enlarged(on_edge) | result.hidden),
        measured=enlarged(known),
    )


def _chance_within_tolerance(deviation: np.ndarray) -> np.ndarray:
    return np.tanh(np.float32(0.85 * TOLERANCE) / deviation)  # close to the normal distribution's
