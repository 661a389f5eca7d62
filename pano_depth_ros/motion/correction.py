"""A measurement corrects what lies near it in the picture, and at about its own guessed range: a bilateral grid."""

from typing import NamedTuple

import cv2
import numpy as np

from .view import GRID

CELL = 8  # pixels
BIN, BINS = 0.25, 20  # of the logarithm of the range
REACHES, WIDE_WEIGHT = (1.0, 4.0), 0.15  # two Gaussians' deviations in cells, and the second one's weight
SCATTER_WEIGHT = 2
LEAST_DEVIATION = 0.02
# Measured pixels of a cell that outweigh the guess. A large shift is a thing that the guess missed, and ends with it.
GUESS_WEIGHT, LARGE_SHIFT = 0.6, (0.15, 0.8)
WEIGHTS_PER_SHIFT = np.float32(30), np.float32(8)  # on the floor, and elsewhere
TINY = np.float32(1e-6)

_ROWS, _COLUMNS = GRID.height // CELL, GRID.width // CELL
_ROW, _COLUMN = (np.mgrid[: GRID.height, : GRID.width].astype(np.float32) + 0.5) / CELL - 0.5


class Correction(NamedTuple):
    shift: np.ndarray  # of the logarithm of the guess
    deviation: np.ndarray  # among the measurements that it rests on
    support: np.ndarray  # from 0 where none is near, to 1
    contradiction: np.ndarray  # from 0 to 1: how surely the guess is far off nearby


def correction_of(log_guess: np.ndarray, errors: np.ndarray, known: np.ndarray, floor: np.ndarray) -> Correction:
    """The floor has a bin of its own, for its guess is exact unless it is no floor."""
    level = ((log_guess - np.median(log_guess[::8, ::8])) / BIN + BINS / 3).clip(0, BINS - 2)
    level[floor] = BINS - 1
    weight, total, squares = _sliced(_gathered(level, errors, known), level)
    shift = total / (weight + TINY)
    variance = np.maximum(squares / (weight + TINY) - shift**2, 0)
    shift *= shift**2 / (shift**2 + SCATTER_WEIGHT * variance + TINY**2)  # Those that disagree correct nothing.
    needed = GUESS_WEIGHT + np.where(floor, *WEIGHTS_PER_SHIFT) * (np.abs(shift).clip(*LARGE_SHIFT) - LARGE_SHIFT[0])
    support, nearness = (weight**2 / (weight**2 + least**2) for least in (needed, GUESS_WEIGHT))
    return Correction(
        shift, np.sqrt(variance + LEAST_DEVIATION**2), support, nearness * (np.abs(shift) > LARGE_SHIFT[0])
    )


def _gathered(level: np.ndarray, errors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The count, sum and sum of squares round each cell. The bins lie one below another."""
    cells = (level[known].round() * _ROWS + _ROW[known].round()) * _COLUMNS + _COLUMN[known].round()
    cells, errors = cells.astype(np.intp), errors[known]
    sums = [np.bincount(cells, weights, BINS * _ROWS * _COLUMNS) for weights in (None, errors, errors**2)]
    return np.concatenate([*map(_spread, np.stack(sums, 1).astype(np.float32).reshape(BINS, _ROWS, _COLUMNS, 3))])


def _spread(cells: np.ndarray) -> np.ndarray:
    margin = _COLUMNS // 4
    padded = cv2.copyMakeBorder(cells, 0, 0, margin, margin, cv2.BORDER_WRAP)
    near, wide = (cv2.GaussianBlur(padded, (0, 0), reach) for reach in REACHES)
    return (near + WIDE_WEIGHT * wide)[:, margin:-margin]


def _sliced(grid: np.ndarray, level: np.ndarray) -> list[np.ndarray]:
    lower = np.floor(level)
    rows, share = lower * _ROWS + _ROW.clip(0, _ROWS - 1), level - lower
    below, above = (
        cv2.split(cv2.remap(grid, _COLUMN, rows + step, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
        for step in (0, _ROWS)
    )
    return [low + share * (high - low) for low, high in zip(below, above, strict=True)]
