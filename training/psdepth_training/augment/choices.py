"""Which augmentations there are, and the random choices that they share."""

from collections.abc import Mapping
from typing import Literal

from numpy.random import Generator

Augmentation = Literal["colour", "y_disparity", "masking", "scale", "crop", "yaw", "flip"]


def happens(rng: Generator, chance: float) -> bool:
    return rng.random() < chance


def one_of(rng: Generator, chances: Mapping[float, float]) -> float:
    """One of the keys, each with the chance that it maps to."""
    return rng.choice(list(chances), p=list(chances.values()))
