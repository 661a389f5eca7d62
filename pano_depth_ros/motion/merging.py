"""Measurements replace the network's guess, and correct it around them."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..estimator import PanoResult
from ..networks.program import EDGE_STEP
from .measurement import Measurement
from .view import FARTHEST, GRID, View, enlarged

# A measurement corrects what lies near it in the picture, and at about its own guessed range: a bilateral grid.
CELL = 8  # pixels
BIN = 0.25  # of the logarithm of the range
BINS = 20
REACHES, WIDE_WEIGHT = (1.0, 4.0), 0.15  # two Gaussians' deviations in cells, and the second one's weight
GUESS_WEIGHT = 0.6  # in measured pixels of a cell
MARGIN_DEVIATIONS = 1.3  # beyond which a tenth of the errors lie
TOLERANCE = 0.1  # that the confidence is the chance of
CORRECTION_DEVIATION = 0.02
EDGE = np.ones((3, 3), np.uint8)
SCATTER = 2
GUESS_DEVIATION = 0.01  # beyond its own margin
GREATEST_GAIN = 0.15  # in the confidence of what is not measured, for there is a reason why it is not

_ROWS, _COLUMNS = GRID.height // CELL, GRID.width // CELL
_ROW, _COLUMN = (np.mgrid[: GRID.height, : GRID.width].astype(np.float32) + 0.5) / CELL - 0.5


class Correction(NamedTuple):
    shift: np.ndarray  # of the logarithm of the guess
    deviation: np.ndarray  # among the measurements that it rests on
    support: np.ndarray  # from 0 where none is near, to 1


def merged(result: PanoResult, view: View, measurement: Measurement, farthest: np.ndarray) -> PanoResult:
    """No correction takes a guess beyond `farthest`."""
    known = measurement.known
    log_guess, log_measured = np.log(view.guess), np.log(measurement.distance)
    is_sky = view.guess >= FARTHEST
    shift, deviation, support = _correction(log_guess, log_measured - log_guess, known & ~is_sky, view.floor)
    support[is_sky] = 0

    log_range = np.minimum(log_guess + support * shift, np.log(farthest))
    doubt = np.log(view.guess / view.nearest)
    gap, variance = log_range - log_measured, (doubt + GUESS_DEVIATION) ** 2 + measurement.deviation**2
    pull = measurement.deviation**2 / variance * (gap**2 < 4 * variance)
    np.copyto(log_range, log_measured + pull * gap, where=known)
    np.copyto(deviation, measurement.deviation, where=known)
    np.copyto(support, 1, where=known)
    margin = support * MARGIN_DEVIATIONS * deviation + (1 - support) * doubt
    confidence = support * _chance_within_tolerance(deviation) + (1 - support) * view.confidence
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


def _correction(log_guess: np.ndarray, errors: np.ndarray, known: np.ndarray, floor: np.ndarray) -> Correction:
    """The floor has a bin of its own, for its guess is exact unless it is no floor."""
    level = ((log_guess - np.median(log_guess[::8, ::8])) / BIN + BINS / 3).clip(0, BINS - 2)
    level[floor] = BINS - 1
    cells = (level.round()[known] * _ROWS + _ROW[known].round()) * _COLUMNS + _COLUMN[known].round()
    cells, errors = cells.astype(np.intp), errors[known]
    sums = [np.bincount(cells, weights, BINS * _ROWS * _COLUMNS) for weights in (None, errors, errors**2)]
    grid = np.stack(sums, 1).astype(np.float32).reshape(BINS, _ROWS, _COLUMNS, 3)
    tiles = np.concatenate([_spread(plane) for plane in grid])

    lower = np.floor(level)
    rows = lower * _ROWS + _ROW.clip(0, _ROWS - 1)
    below, above = (
        cv2.remap(tiles, _COLUMN, rows + step, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP) for step in (0, _ROWS)
    )
    share = level - lower
    weight, total, squares = (
        low + share * (high - low) for low, high in zip(cv2.split(below), cv2.split(above), strict=True)
    )
    shift = total / (weight + np.float32(1e-6))
    variance = np.maximum(squares / (weight + np.float32(1e-6)) - shift**2, 0)
    shift *= shift**2 / (
        shift**2 + SCATTER * variance + np.float32(1e-9)
    )  # Measurements that disagree correct nothing.
    return Correction(shift, np.sqrt(variance + CORRECTION_DEVIATION**2), weight / (weight + GUESS_WEIGHT))


def _spread(plane: np.ndarray) -> np.ndarray:
    margin = _COLUMNS // 4
    padded = cv2.copyMakeBorder(plane, 0, 0, margin, margin, cv2.BORDER_WRAP)
    near, wide = (cv2.GaussianBlur(padded, (0, 0), reach) for reach in REACHES)
    return (near + WIDE_WEIGHT * wide)[:, margin:-margin]


def _chance_within_tolerance(deviation: np.ndarray) -> np.ndarray:
    return np.tanh(np.float32(0.85 * TOLERANCE) / deviation)  # close to the normal distribution's
