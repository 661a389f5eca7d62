"""Errors of a map against its ground truth, and what a sensing range means for a vehicle."""

import math
from dataclasses import dataclass

import numpy as np

GRAVITY = 9.81
STOPPING_RANGES = ((0, 25), (25, 60), (60, 115))  # metres; the HSM paper's


@dataclass(frozen=True)
class DistanceErrors:
    """Over the pixels that have both a true and an estimated distance."""

    coverage: float  # their share of those with a true one
    mre: float  # mean of |estimate - truth| / truth
    mae: float  # metres
    rmse: float  # metres
    rmse_log: float  # of log10
    delta025: float  # the share within a factor of 1.25 ** 0.25
    delta05: float
    delta1: float
    delta2: float


def distance_errors(estimate: np.ndarray, truth: np.ndarray) -> DistanceErrors:
    known = np.isfinite(truth) & (truth > 0)
    both = known & np.isfinite(estimate)
    if not both.any():
        return DistanceErrors(0, *[math.nan] * 8)
    estimate, truth = estimate[both].astype(float), truth[both]
    error, factor = np.abs(estimate - truth), np.maximum(estimate / truth, truth / estimate)
    sizes = np.mean(error / truth), error.mean(), np.mean(error**2) ** 0.5, np.mean(np.log10(factor) ** 2) ** 0.5
    shares = [np.mean(factor < 1.25**power) for power in (0.25, 0.5, 1, 2)]
    return DistanceErrors(*map(float, (both.sum() / known.sum(), *sizes, *shares)))


def disparity_errors(estimate: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Of the pixels given, which all have ground truth. Rates are in per cent."""
    error = np.abs(estimate - truth).astype(float)
    rates = {"bad1": error > 1, "bad2": error > 2, "bad4": error > 4, "d1": (error > 3) & (error > 0.05 * truth)}
    sizes = {"avgerr": error.mean(), "rms": np.sqrt(np.mean(error**2)), "a99": np.quantile(error, 0.99)}
    return {
        name: float(value)
        for name, value in (sizes | {name: 100 * wrong.mean() for name, wrong in rates.items()}).items()
    }


@dataclass(frozen=True)
class Braking:
    """The HSM paper's model of a stop. The defaults are its hard braking on a dry road."""

    latency: float = 0.46  # seconds
    deceleration: float = 0.30  # in g
    friction: float = 0.67

    @property
    def _rate(self) -> float:
        return GRAVITY * min(self.deceleration, self.friction)

    def distance(self, speed: float) -> float:
        """Metres, from metres a second."""
        return speed * self.latency + speed**2 / (2 * self._rate)

    def speed(self, distance: float) -> float:
        """The highest from which the vehicle stops within the distance."""
        return self._rate * (math.sqrt(self.latency**2 + 2 * distance / self._rate) - self.latency)
