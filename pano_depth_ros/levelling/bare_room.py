"""Levels a room that has nothing in it to tell up by. Only when it is level is its ceiling equally high all round."""

import numpy as np

from depth_core.geometry.cameras import UP

from ..networks.conventions import CAMERA, NormalClass

COLUMN_STEP = 8
LEAST_WALLED_SHARE = 0.8  # of the columns, that show a wall between a floor and a ceiling
FITTING_ROUNDS = 10
STEP = 1e-4
TOLERANCE = np.radians(2)  # by which a wall's top may miss
LEAST_FITTING_SHARE = 0.7


def room_zenith(normal_class: np.ndarray) -> tuple[np.ndarray, bool]:
    """From the classes of a roughly upright picture; and whether they show such a room."""
    is_wall = normal_class[:, ::COLUMN_STEP] == NormalClass.VERTICAL
    first, last = is_wall.argmax(0), len(is_wall) - is_wall[::-1].argmax(0)
    is_walled = is_wall.any(0) & (first > 0) & (last < len(is_wall))
    if is_walled.mean() < LEAST_WALLED_SHARE:
        return UP, False
    columns = np.arange(0, CAMERA.width, COLUMN_STEP)[is_walled]
    top, foot = (CAMERA.directions(columns, rows[is_walled] - 0.5) for rows in (first, last))
    fit = np.array([0, 0, np.log(np.abs(top[:, 2]).mean() / np.abs(foot[:, 2]).mean())])
    for _ in range(FITTING_ROUNDS):  # Gauss-Newton, with the outliers weighted down
        misses = _misses(top, foot, fit)
        slopes = np.column_stack([_misses(top, foot, fit + step) - misses for step in STEP * np.eye(3)]) / STEP
        weights = 1 / np.sqrt(1 + (misses / TOLERANCE) ** 2)
        fit += np.linalg.lstsq(slopes * weights[:, None], -misses * weights, rcond=None)[0].clip(-0.2, 0.2)
    return _zenith(fit), bool(np.mean(np.abs(_misses(top, foot, fit)) < TOLERANCE) > LEAST_FITTING_SHARE)


def _misses(top: np.ndarray, foot: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """The angles by which the walls' tops are higher than their feet foretell.

    `fit` has the zenith's x and y, and the logarithm of the ceiling's height over the floor's depth.
    """
    up = _zenith(fit)
    return np.arcsin(top @ up) - np.arctan(np.exp(fit[2]) * np.tan(-np.arcsin(foot @ up)))


def _zenith(fit: np.ndarray) -> np.ndarray:
    up = np.append(fit[:2], 1)
    return up / np.linalg.norm(up)
