"""Errors against ground truth, by band of true distance."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby, pairwise

import numpy as np

from depth_core.metrics import STOPPING_RANGES, disparity_errors, distance_errors
from hsm_stereo_ros.rig.calibration import StereoRig

GOOD_MRE = 0.1  # the most mean relative error that a good band has
GOOD_COVERAGE = 0.5  # the least share of its true pixels that are published
MOST_PIXELS = 60_000  # scored in a frame
FEWEST_PIXELS = 20  # that a band needs in a frame
REACH_QUANTILE = 0.999  # of the true distances: a few stray points say nothing of how far they reach

Band = tuple[float, float]  # metres
EVERYWHERE: Band = (0, np.inf)


class BandErrors:
    def __init__(self, edges: Sequence[float]) -> None:
        self._bands = list(pairwise(edges))
        self._sums: dict[Band, Counter[str]] = defaultdict(Counter)
        self._counts: dict[Band, Counter[str]] = defaultdict(Counter)
        self._farthest_truth = 0.0

    @property
    def frames(self) -> int:
        return self._counts[EVERYWHERE]["coverage"]

    def add(self, distance: np.ndarray, truth: np.ndarray, rig: StereoRig | None) -> float:
        """Returns the frame's mean relative error. A rig adds errors in disparity, and the stopping ranges."""
        known = np.flatnonzero(np.isfinite(truth))
        known = known[:: len(known) // MOST_PIXELS + 1]
        distance = distance.ravel()[known]
        truth = truth.ravel()[known]
        overall = self._add_band(EVERYWHERE, distance, truth, rig)
        if overall:
            self._farthest_truth = max(self._farthest_truth, float(np.quantile(truth, REACH_QUANTILE)))
        for band in [*self._bands, *STOPPING_RANGES] if rig else self._bands:
            self._add_band(band, distance, truth, rig)
        return overall.get("mre", np.nan)

    def means(self) -> dict[Band, dict[str, float]]:
        """Of the frames' figures."""
        return {
            band: {name: total / self._counts[band][name] for name, total in self._sums[band].items()}
            for band in (EVERYWHERE, *self._bands, *STOPPING_RANGES)
            if self._sums[band]
        }

    def good_range(self) -> Band | None:
        """The nearest unbroken run of good bands, as far as the ground truth reaches."""
        means = self.means()

        def is_good(band: Band) -> bool:
            return band in means and means[band]["coverage"] >= GOOD_COVERAGE and means[band]["mre"] <= GOOD_MRE

        for good, bands in groupby(self._bands, is_good):
            if good:
                edges = [edge for band in bands for edge in band]
                return edges[0], min(edges[-1], self._farthest_truth)
        return None

    def _add_band(self, band: Band, distance: np.ndarray, truth: np.ndarray, rig: StereoRig | None) -> dict[str, float]:
        near, far = band
        inside = (truth > near) & (truth <= far)
        if inside.sum() < FEWEST_PIXELS:
            return {}
        figures = asdict(distance_errors(distance[inside], truth[inside]))
        if rig and (both := inside & np.isfinite(distance)).any():
            figures |= disparity_errors(rig.disparity_at(distance[both]), rig.disparity_at(truth[both]))
        figures = {name: value for name, value in figures.items() if np.isfinite(value)}
        self._sums[band].update(figures)
        self._counts[band].update(figures.keys())
        return figures
