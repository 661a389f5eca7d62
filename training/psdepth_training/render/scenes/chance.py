"""Random choices."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

Option = TypeVar("Option")


def pick(rng: Generator, chances: Mapping[Option, float]) -> Option:
    """One of the keys, whose chances add up to 1."""
    draw = rng.random()
    *others, last = chances
    for option in others:
        draw -= chances[option]
        if draw < 0:
            return option
    return last


def one_of(rng: Generator, options: Sequence[Option]) -> Option:
    """An option that is listed twice is twice as likely."""
    return options[int(rng.integers(len(options)))]


def happens(rng: Generator, chance: float) -> bool:
    """It draws nothing at a chance of 0 or 1, so a style without a feature keeps its samples."""
    if chance in (0, 1):
        return chance == 1
    return rng.random() < chance


def quarter_turn(rng: Generator) -> float:
    return rng.integers(4) * np.pi / 2
