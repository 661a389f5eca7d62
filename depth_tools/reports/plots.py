"""Plots, as the bytes of a PNG."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

MOST_DOTS = 60  # A curve with more points is only a line.


def curves(series: Mapping[str, Mapping[float, float]], across: str, up: str) -> bytes:
    figure, axes = _axes(across, up)
    for name, points in series.items():
        axes.plot(list(points), list(points.values()), "o-" if len(points) < MOST_DOTS else "-", label=name)
    axes.axhline(0, color="grey", linewidth=0.5)
    if len(series) > 1:
        axes.legend()
    return _png(figure)


def histogram(counts: np.ndarray, edges: np.ndarray, across: str, up: str) -> bytes:
    figure, axes = _axes(across, up)
    axes.stairs(counts, edges, fill=True)
    return _png(figure)


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((5.6, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(alpha=0.3)
    return figure, axes


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=120)
    return file.getvalue()
