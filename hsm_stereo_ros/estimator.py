"""Disparity from a rectified pair."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depth_core.backends import Runner
from depth_core.errors import InputError
from depth_core.estimator import Estimator
from depth_core.pictures import as_rgb, is_blank

from .hsm import Hsm
from .lite import HsmLite
from .program import StereoVariant
from .settings import StereoSettings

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


def as_pair(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both views as 8-bit RGB of one size."""
    left, right = as_rgb(left, right, limit=MAX_PAIR_PIXELS)
    if left.shape != right.shape:
        sizes = [f"{view.shape[1]}×{view.shape[0]}" for view in (left, right)]
        raise InputError(f"the left image is {sizes[0]} but the right is {sizes[1]}: both cameras must give one size")
    return left, right


class StereoEstimator(Estimator[StereoSettings]):
    """Takes the fields of `StereoSettings` as keywords."""

    settings_type = StereoSettings
    shipped_weights = Path(__file__).parent / "weights" / "hsm-lite.safetensors"
    architectures = {"hsm-lite": HsmLite, "hsm": Hsm}

    def __call__(self, left: np.ndarray, right: np.ndarray) -> StereoResult:
        """The views are H×W×3 RGB or H×W grey."""
        left, right = as_pair(left, right)
        least, greatest = self._limits(left.shape[1])
        disparity, confidence = self.run(self.variant(left.shape), left, right)
        if is_blank(left) or is_blank(right):
            confidence[:] = 0

        confident = confidence > self.settings.min_confidence
        too_near = confident & (disparity > greatest + OVERSHOOT)
        valid = confident & ~too_near & (disparity > least - OVERSHOOT)
        return StereoResult(
            disparity.clip(least, greatest, out=disparity), confidence, valid, too_near, least, greatest
        )

    def variant(self, shape: tuple[int, ...]) -> StereoVariant:
        (height, width), settings = shape[:2], self.settings
        least, greatest = self._limits(width)
        # No shift of more than the width can be seen, so none is searched.
        start, end = min(max(least, -width), width - 1), min(greatest, width)
        return StereoVariant.covering(self.engine.network, start, end, settings.level, settings.scale, (height, width))

    def compiled(self, shape: tuple[int, ...]) -> Runner:
        """Prepares for views of this shape. That lasts for as long as the result is kept."""
        return self.engine.runner(self.variant(shape), ((*shape[:2], 3),) * 2)

    def _limits(self, width: int) -> tuple[int, int]:
        least = self.settings.min_disparity
        return least, self.settings.max_disparity or max(width // 4, least + 1)
