"""Maps as colours, for people to look at."""

import cv2
import numpy as np

SKY = (200, 225, 255)
BLUE, RED = 16, 251  # places in the Turbo palette, whose very ends are too dark to tell from black
GOLDEN_RATIO = 0.618034


def colour_scale(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """RGB, from blue at `low` to red at `high`. NaN is black."""
    levels = (values - low) * np.float32((RED - BLUE) / max(high - low, 1e-9)) + BLUE
    palette = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[..., ::-1].copy()
    palette[0] = 0
    return cv2.applyColorMap(np.fmax(levels.clip(BLUE, RED), 0).astype(np.uint8), palette)


def distance_colours(distance: np.ndarray, near: float, far: float) -> np.ndarray:
    """Red at `near` and blue at `far`, on a logarithmic scale. Unknown is black, and +Inf pale blue."""
    rgb = colour_scale(-np.log(distance.clip(near, far)), -np.log(far), -np.log(near))
    rgb[np.isposinf(distance)] = SKY
    return rgb


def plane_colours(ids: np.ndarray | int) -> np.ndarray:
    """RGB from 0 to 1. Consecutive ids get very different hues."""
    hue = np.asarray(ids)[..., None] * GOLDEN_RATIO
    return 0.6 + 0.38 * np.cos(2 * np.pi * (hue + np.array([0, 1 / 3, 2 / 3])))
