"""Disparity from a rectified pair."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from depth_core.backends import engine_for
from depth_core.errors import InputError
from depth_core.pictures import as_rgb, check_size, is_blank

from .lite import HsmLite
from .program import StereoVariant
from .settings import StereoSettings

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "hsm-lite.safetensors"
ARCHITECTURES = {"hsm-lite": HsmLite}
MAX_PAIR_PIXELS = 5120 * 3200
OVERSHOOT = 1.0  # pixels past an end of the range that are put down to noise


@dataclass(frozen=True)
class StereoResult:
    disparity: np.ndarray  # H×W float32, dense: xL − xR in the left view, in pixels of the input
    confidence: np.ndarray  # H×W float32, 0 to 1
    valid: np.ndarray  # H×W bool: what depth images and clouds keep
    too_near: np.ndarray  # H×W bool: matched confidently, but beyond `max_disparity`
    min_disparity: int
    max_disparity: int


class StereoEstimator:
    """Takes the fields of `StereoSettings` as keywords."""

    def __init__(self, **settings: Any) -> None:
        self.settings = StereoSettings.checked(**settings)
        self.engine = engine_for(self.settings, SHIPPED_WEIGHTS, ARCHITECTURES)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> StereoResult:
        """The views are H×W×3 RGB or H×W grey."""
        left, right = as_rgb(left, right)
        height, width = left.shape[:2]
        if left.shape != right.shape:
            raise InputError(f"the left image is {width}×{height} but the right is {right.shape[1]}×{right.shape[0]}: they must be equal")
        check_size(width, height, MAX_PAIR_PIXELS)
        least = self.settings.min_disparity
        greatest = self.settings.max_disparity or max(width // 4, least + 1)
        # No shift of more than the width can be seen, so none is searched.
        start = min(max(least, -width), width - 1)
        variant = StereoVariant.covering(start, min(greatest, width), self.settings.level)
        disparity, confidence = self.engine.run(variant, left, right)
        if is_blank(left) or is_blank(right):
            confidence[:] = 0

        confident = confidence > self.settings.min_confidence
        too_near = confident & (disparity > greatest + OVERSHOOT)
        valid = confident & ~too_near & (disparity > least - OVERSHOOT)
        return StereoResult(disparity.clip(least, greatest, out=disparity), confidence, valid, too_near, least, greatest)
