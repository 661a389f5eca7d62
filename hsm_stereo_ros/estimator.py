"""Disparity from a rectified pair."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depth_core.inference.estimator import Estimator
from depth_core.pictures.arrays import is_blank
from depth_core.pictures.masks import Mask

from .networks.interface import SomeStereoNetwork
from .networks.program import StereoVariant
from .networks.registry import NETWORKS
from .rig.pair import as_pair
from .rig.rectification import Rectification
from .settings import StereoSettings

OVERSHOOT = 1.0  # pixels past an end of the range that are put down to noise


@dataclass(frozen=True)
class StereoResult:
    disparity: np.ndarray  # H×W float32, dense: xL − xR in the left view, in pixels of the input
    confidence: np.ndarray  # H×W float32, 0 to 1
    valid: np.ndarray  # H×W bool: what depth images and clouds keep
    too_near: np.ndarray  # H×W bool: matched confidently, but beyond `max_disparity`
    hidden: np.ndarray  # H×W bool: what the `mask` hides, or a raw camera does not see
    min_disparity: int
    max_disparity: int


class StereoEstimator(Estimator[StereoSettings, SomeStereoNetwork]):
    """Takes the fields of `StereoSettings` as keywords."""

    settings_type = StereoSettings
    networks = NETWORKS
    variant_type = StereoVariant
    shipped_weights = Path(__file__).parent / "weights" / "hsm-lite.safetensors"

    def __init__(self, **settings: object) -> None:
        super().__init__(**settings)
        self._mask = Mask(self.settings.mask)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> StereoResult:
        """The views are H×W×3 RGB or H×W grey."""
        return self.estimate(left, right, self.settings)

    def estimate(
        self, left: np.ndarray, right: np.ndarray, settings: StereoSettings, rectification: Rectification | None = None
    ) -> StereoResult:
        """With other values for the settings that may change from frame to frame, and what made the views."""
        left, right = as_pair(left, right)
        least, greatest = settings.shift_limits(left.shape[1])
        disparity, confidence = self.run(self.variant(left.shape, settings), left, right)
        if is_blank(left) or is_blank(right):
            confidence[:] = 0
        hidden = self._mask.hidden(*confidence.shape)
        if rectification:
            hidden = rectification.unseen(hidden, disparity)
        if self.settings.mask or (rectification and rectification.leaves_borders):
            confidence[hidden] = 0

        confident = confidence > settings.min_confidence
        too_near = confident & (disparity > greatest + OVERSHOOT)
        valid = confident & ~too_near & (disparity > least - OVERSHOOT)
        disparity.clip(least, greatest, out=disparity)
        return StereoResult(disparity, confidence, valid, too_near, hidden, least, greatest)

    def variant(self, shape: tuple[int, ...], settings: StereoSettings) -> StereoVariant:
        height, width = shape[:2]
        least, greatest = settings.shift_limits(width)
        # No shift of more than the width can be seen, so none is searched.
        start = min(max(least, -width), width - 1)
        end = min(greatest, width)
        return StereoVariant.covering(self.network, start, end, settings.level, settings.scale, (height, width))
