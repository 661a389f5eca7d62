"""Ranges that were measured, each with its uncertainty."""

from dataclasses import dataclass

import cv2
import numpy as np

from .view import FARTHEST, GRID

AGREEMENT = 3  # deviations
LEAST_DEVIATION = np.float32(0.008)  # Errors repeat from frame to frame, and so do not average out.
GREATEST_DEVIATION = 0.1
CRACK = np.ones((3, 3), np.uint8)
NAN = np.float32(np.nan)


@dataclass(frozen=True)
class Measurement:
    """Maps of `GRID`'s size, which are both NaN where nothing is measured."""

    distance: np.ndarray
    deviation: np.ndarray  # as a share of the distance

    @classmethod
    def of(cls, distance: np.ndarray, deviation: np.ndarray, usable: np.ndarray) -> "Measurement":
        usable = usable & (deviation < GREATEST_DEVIATION)
        return cls(np.where(usable, distance, NAN), np.where(usable, deviation, NAN))

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.distance)

    def scaled(self, factor: float, deviation: float = 0) -> "Measurement":
        """By a factor that has a deviation of its own."""
        return Measurement(self.distance * np.float32(factor), np.hypot(self.deviation, np.float32(deviation)))

    def within(self, usable: np.ndarray) -> "Measurement":
        return Measurement.of(self.distance, self.deviation, usable)

    def fused(self, other: "Measurement", wins: np.ndarray) -> "Measurement":
        """The weighted mean where the two agree. Where they do not, `wins` says whether this one stands."""
        variance = self.deviation**2 + other.deviation**2
        gap = other.distance / self.distance - 1
        agrees = gap**2 < AGREEMENT**2 * variance
        takes_other = ~(self.known & (wins | ~other.known))
        distance = np.where(takes_other, other.distance, self.distance)
        deviation = np.where(takes_other, other.deviation, self.deviation)
        np.copyto(distance, self.distance * (1 + gap * self.deviation**2 / variance), where=agrees)
        np.copyto(
            deviation, np.maximum(self.deviation * other.deviation / variance**0.5, LEAST_DEVIATION), where=agrees
        )
        return Measurement(distance, deviation)


UNMEASURED = Measurement(*np.full((2, GRID.height, GRID.width), NAN))


def nearest_ranges(points: np.ndarray) -> np.ndarray:
    """Draws 3×N points onto `GRID`, with NaN for none. A near surface hides a far one, also through its own cracks."""
    column, row = GRID.project(points.T)
    pixels = row.round().clip(0, GRID.height - 1).astype(np.intp) * GRID.width
    pixels += column.round().astype(np.intp) % GRID.width
    ranges = np.full(GRID.height * GRID.width, FARTHEST, np.float32)
    np.minimum.at(ranges, pixels, np.sqrt((points * points).sum(0)))
    drawn = cv2.morphologyEx(ranges.reshape(GRID.height, -1), cv2.MORPH_OPEN, CRACK)
    return np.where(drawn < FARTHEST, drawn, NAN)
