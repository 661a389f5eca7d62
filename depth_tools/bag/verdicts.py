"""A run's figures in words."""

from typing import NamedTuple

from ..reports.pages import KMH_PER_METRE_A_SECOND
from .scorecard import Figures

MOST_UNSAFE, LEAST_RIGHT = 0.03, 0.75  # of the beams of a good scan


class SelfCheck(NamedTuple):
    title: str
    format: str
    limit: float
    is_upper_limit: bool

    def judged(self, value: float) -> str:
        is_good = value <= self.limit if self.is_upper_limit else value >= self.limit
        return f"{self.title} {self.format.format(value)} ({'good' if is_good else 'bad'})"

    def rule(self) -> str:
        return f"{self.title} is good at {'most' if self.is_upper_limit else 'least'} {self.format.format(self.limit)}"


SELF_CHECKS = {
    "density": SelfCheck("density", "{:.0%}", 0.5, is_upper_limit=False),
    "photometric_error": SelfCheck("photometric error", "{:.1f} grey levels", 12, is_upper_limit=True),
    "temporal_change": SelfCheck("change between frames", "{:.1%}", 0.15, is_upper_limit=True),
    "scan_unknown": SelfCheck("unknown share of the scan", "{:.0%}", 0.25, is_upper_limit=True),
}


def summary(figures: Figures) -> str:
    frames = "1 frame" if figures.frames == 1 else f"{figures.frames} frames"
    counts = f"{frames}, {figures.dropped:.0f} dropped"
    overall = figures.by_range.get("all", {})
    if "mre" in overall:
        error = (
            f"Mean error {overall['mre']:.1%} ({overall['mae']:.3f} m) on {overall['coverage']:.0%} of the true pixels"
        )
        return ". ".join(filter(None, [counts, error, _beams(figures), _verdict(figures)])) + "."
    if overall or not figures.frames:
        return f"{counts}. No distance could be scored."
    checks = [check.judged(figures.medians[name]) for name, check in SELF_CHECKS.items() if name in figures.medians]
    return f"{counts}. With no ground truth, accuracy is unknown: {', '.join(checks)}."


def is_scan_good(figures: Figures) -> bool:
    return not figures.scan or (figures.scan["unsafe"] <= MOST_UNSAFE and figures.scan["right"] >= LEAST_RIGHT)


def _beams(figures: Figures) -> str:
    shares = ", ".join(f"{share:.1%} {name}" for name, share in figures.scan.items())
    return shares and f"The scan's beams are {shares}"


def _verdict(figures: Figures) -> str:
    if figures.good_range_m is None or figures.stopping_speed_m_s is None:
        return "It is good at no distance"
    near, far = figures.good_range_m
    if not is_scan_good(figures):
        return f"The distances are good from {near:g} to {far:.1f} m, but the scan is not good enough to drive on"
    speed = KMH_PER_METRE_A_SECOND * figures.stopping_speed_m_s
    return f"Good from {near:g} to {far:.1f} m, within which a vehicle stops from {speed:.0f} km/h"
