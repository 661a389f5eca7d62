"""Decides which frames are searched for a fault of the rig, so that a sound one costs next to nothing."""

import numpy as np

from .estimator import StereoResult
from .rig.calibration import StereoRig
from .rig.pair import StereoPair
from .rig.pair_check import SAME_PICTURE, pair_fault

SAMPLED = np.s_[::4, ::4]
SUSPECT_DENSITY = 0.4  # of the pixels that no mask hides
NO_SHIFT = 1.0  # pixels
SAME_SHARE = 0.97  # of the valid pixels, that have no shift if both topics carry one camera
SUSPECT_FAR_SHARE = 0.03  # of the pixels, at the far end of the search. The sky is there too, so that is not urgent.
FAR_PERIOD = 1_000_000_000  # nanoseconds


class PairWatch:
    def __init__(self) -> None:
        self._cleared: tuple[StereoRig, int] | None = None  # the last rig that a search found sound, and when

    def fault(self, pair: StereoPair, result: StereoResult) -> str:
        """What the pictures show to be wrong with the rig, or nothing."""
        valid, shift = result.valid[SAMPLED], result.disparity[SAMPLED]
        is_sparse = valid.sum() <= SUSPECT_DENSITY * (~result.hidden[SAMPLED]).sum()
        if not is_sparse and np.mean(np.abs(shift[valid]) < NO_SHIFT) > SAME_SHARE:
            return SAME_PICTURE
        infinity = max(pair.rig.principal_shift, result.min_disparity)
        is_far = np.mean(shift < infinity + NO_SHIFT) > SUSPECT_FAR_SHARE
        if not (is_sparse or (is_far and not self._was_cleared_lately(pair))):
            return ""
        fault = pair_fault(pair.left, pair.right, pair.rig.principal_shift)
        self._cleared = None if fault else (pair.rig, pair.stamp)
        return fault

    def _was_cleared_lately(self, pair: StereoPair) -> bool:
        if self._cleared is None:
            return False
        rig, stamp = self._cleared
        return rig == pair.rig and 0 < pair.stamp - stamp < FAR_PERIOD
