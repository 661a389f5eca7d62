"""Errors of a map against its ground truth, and what a sensing range means for a vehicle."""

import math
from dataclasses import dataclass, fields

import numpy as np

GRAVITY = 9.81  # m/s²
DELTA_FACTOR = 1.25  # The δ accuracies count the estimates within powers of this.
D1_PIXELS, D1_SHARE = 3, 0.05  # KITTI's outliers are wrong by more than both.
STOPPING_RANGES = ((0, 25), (25, 60), (60, 115))  # metres; the HSM paper's


@dataclass(frozen=True)
class DistanceErrors:
    """Over the pixels that have both a true and an estimated distance."""

    coverage: float  # their share of those with a true one
    mre: float  # mean of |estimate - truth| / truth
    mae: float  # metres
    rmse: float  # metres
    rmse_log: float  # of log10
    delta025: float  # the share within a factor of DELTA_FACTOR ** 0.25
    delta05: float
    delta1: float
    delta2: float


def distance_errors(estimate: np.ndarray, truth: np.ndarray) -> DistanceErrors:
    known = np.isfinite(truth) & (truth > 0)
    both = known & np.isfinite(estimate)
    if not both.any():
        unknown = {field.name: math.nan for field in fields(DistanceErrors)}
        return DistanceErrors(**unknown | {"coverage": 0})
    estimate = estimate[both].astype(float)
    truth = truth[both]
    error = np.abs(estimate - truth)
    factor = np.maximum(estimate / truth, truth / estimate)
    return DistanceErrors(
        coverage=float(both.sum() / known.sum()),
        mre=float(np.mean(error / truth)),
        mae=float(error.mean()),
        rmse=float(np.mean(error**2) ** 0.5),
        rmse_log=float(np.mean(np.log10(factor) ** 2) ** 0.5),
        delta025=float(np.mean(factor < DELTA_FACTOR**0.25)),
        delta05=float(np.mean(factor < DELTA_FACTOR**0.5)),
        delta1=float(np.mean(factor < DELTA_FACTOR)),
        delta2=float(np.mean(factor < DELTA_FACTOR**2)),
    )


def disparity_errors(estimate: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Of the pixels given, which all have ground truth. The names are Middlebury's, and KITTI's `d1`."""
    error = np.abs(estimate - truth).astype(float)
    return {
        "avgerr": float(error.mean()),
        "rms": float(np.sqrt(np.mean(error**2))),
        "a99": float(np.quantile(error, 0.99)),
        "bad1": _per_cent(error > 1),
        "bad2": _per_cent(error > 2),
        "bad4": _per_cent(error > 4),
        "d1": _per_cent((error > D1_PIXELS) & (error > D1_SHARE * truth)),
    }


def _per_cent(mask: np.ndarray) -> float:
    return float(100 * mask.mean())


@dataclass(frozen=True)
class Braking:
    """The HSM paper's model of a stop. The defaults are its hard braking on a dry road."""

    latency: float = 0.46  # seconds
    deceleration: float = 0.30  # in g
    friction: float = 0.67  # the coefficient between tyre and road

    @property
    def _slowing(self) -> float:
        """In m/s²: what the brakes give, or the tyres allow."""
        return GRAVITY * min(self.deceleration, self.friction)

    def distance(self, speed: float) -> float:
        """Metres, from metres a second."""
        return speed * self.latency + speed**2 / (2 * self._slowing)

    def speed(self, distance: float) -> float:
        """The highest from which the vehicle stops within the distance."""
        return self._slowing * (math.sqrt(self.latency**2 + 2 * distance / self._slowing) - self.latency)
