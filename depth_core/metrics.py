"""Errors of a distance map against its ground truth."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class DistanceErrors:
    """Over the pixels that have both a true and an estimated distance."""

    coverage: float  # their share of those with a true one
    mre: float  # mean of |estimate - truth| / truth
    mae: float  # metres
    delta1: float  # share within a factor of 1.25


def distance_errors(estimate: np.ndarray, truth: np.ndarray) -> DistanceErrors:
    known = np.isfinite(truth) & (truth > 0)
    both = known & np.isfinite(estimate)
    if not both.any():
        return DistanceErrors(0, np.nan, np.nan, np.nan)
    estimate, truth = estimate[both], truth[both]
    error, factor = np.abs(estimate - truth), np.maximum(estimate / truth, truth / estimate)
    return DistanceErrors(
        float(both.sum() / known.sum()),
        float((error / truth).mean()),
        float(error.mean()),
        float((factor < 1.25).mean()),
    )
