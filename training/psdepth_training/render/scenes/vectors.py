"""Directions and turns, with z up."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-12)


def about_z(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def heading(direction: np.ndarray) -> float:
    """The yaw that turns x towards a direction."""
    return np.arctan2(direction[1], direction[0])
