"""The HSM appendix's robustness studies. Each changes the right view only."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture

Series = Iterator[tuple[float, np.ndarray]]
ROTATIONS = (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4)  # degrees
SHIFTS = (0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4)  # pixels
STOPS = (-2, -1, 0, 1, 2)  # of exposure
PATCH_SIDES = (0, 25, 50, 75, 100, 150, 200)  # pixels
GAMMA = 2.2  # of the pictures, in whose values a stop is less than a doubling


def robustness_studies(right: np.ndarray, variants: Mapping[str, Path]) -> dict[str, Series]:
    """By each study's axis label, the amounts and the right views that they give."""
    height, width = right.shape[:2]

    def moved(degrees: float, drop: float) -> np.ndarray:
        transform = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
        transform[1, 2] += drop
        return cv2.warpAffine(right, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def covered(side: int) -> np.ndarray:
        view = right.copy()
        top, start = max(height - side, 0) // 2, max(width - side, 0) // 2
        view[top : top + side, start : start + side] = right.mean((0, 1))
        return view

    studies: dict[str, Series] = {
        "Rotation (degrees)": ((degrees, moved(degrees, 0)) for degrees in ROTATIONS),
        "Vertical shift (px)": ((drop, moved(0, drop)) for drop in SHIFTS),
        "Simulated exposure (stops)": (
            (stops, cv2.convertScaleAbs(right, alpha=2 ** (stops / GAMMA))) for stops in STOPS
        ),
        "Side of an occluding square (px)": ((side, covered(side)) for side in PATCH_SIDES),
    }
    for change, path in variants.items():
        studies[f"The set's other {change} (1) against its usual (0)"] = iter(
            [(0, right), (1, as_rgb(read_picture(path))[0])]
        )
    return studies
