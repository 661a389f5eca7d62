"""From pictures as a camera gives them, and their calibration, to a rectified pair."""

import pickle
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from depth_core.errors import InputError
from depth_core.runtime.pipeline import refuse_for

from ..settings import StereoNodeSettings
from .alignment import Verdict, may_have_wrong_sign, negative_baseline_fault, verdict_on
from .calibration import POSSIBLE_BASELINES, Calibration, StereoRig, check_baseline
from .features import FEWEST_MATCHES, feature_matches
from .pair import StereoPair, views_of
from .plausibility import USUAL_BASELINES, check_scale
from .rectification import Rectification

# A verdict is renewed after either, since a driver may be restarted in another mode.
PERIOD, MOST_FRAMES = 2_000_000_000, 60  # nanoseconds, and frames


class CalibrationSource(Protocol):
    def for_pictures(self, size: tuple[int, int], colour: bool) -> Calibration: ...


class Rectifier:
    """It keeps its maps and what it has seen while the calibration stays. In a node, the decoding thread owns it."""

    def __init__(self) -> None:
        self._camera: _Camera | None = None

    def pair(
        self,
        pictures: Sequence[np.ndarray],
        source: CalibrationSource | None,
        settings: StereoNodeSettings,
        name: str = "",
        stamp: int = 0,
    ) -> StereoPair:
        """From two pictures, or one side-by-side. `name` is the left one's topic or file."""
        left, right = views_of(pictures)
        size = left.shape[1], left.shape[0]
        if source is None:
            return StereoPair(left, right, StereoRig.uncalibrated(*size, settings.min_disparity), stamp)
        calibration = source.for_pictures(size, pictures[0].ndim == 3)
        calibration.check_cameras(*size)
        if calibration.baseline < 0 and not (settings.baseline and may_have_wrong_sign(calibration)):
            raise InputError(negative_baseline_fault(feature_matches(left, right, refined=True), calibration))
        if settings.baseline:
            calibration = calibration.with_baseline(settings.baseline)
        is_vouched_for = settings.baseline or not settings.check_calibration
        check_baseline(calibration, *(POSSIBLE_BASELINES if is_vouched_for else USUAL_BASELINES))
        rig = StereoRig.from_projections(calibration.left, calibration.right, *size)

        if self._camera is None or not self._camera.is_for(calibration, size):
            self._camera = _Camera(calibration, size)
        verdict = self._camera.verdict(left, right, settings, name, stamp)
        if settings.check_calibration:
            check_scale(calibration, size, bool(verdict.is_raw))
        if settings.check_pictures:
            refuse_for(verdict.fault)
        if not verdict.is_raw:
            return StereoPair(left, right, rig, stamp)
        rectification = self._camera.rectification
        return StereoPair(*rectification(left, right), rig, stamp, rectification=rectification)


class _Camera:
    """What is known of the pictures that come with one calibration."""

    def __init__(self, calibration: Calibration, size: tuple[int, int]) -> None:
        self._calibration = calibration
        self._size = size
        self._key = pickle.dumps((calibration, size))
        cameras = calibration.left, calibration.right
        self._may_be_raw = any(camera.moves_pixels for camera in cameras)
        self._lens_fault = next((camera.lens.fault for camera in cameras if camera.lens and camera.lens.fault), "")
        self._seen: Verdict | None = None
        self._seen_at = self._frames_since = 0

    def is_for(self, calibration: Calibration, size: tuple[int, int]) -> bool:
        return pickle.dumps((calibration, size)) == self._key

    @cached_property
    def rectification(self) -> Rectification:
        return Rectification(self._calibration, self._size)

    def verdict(
        self, left: np.ndarray, right: np.ndarray, settings: StereoNodeSettings, name: str, stamp: int
    ) -> Verdict:
        """The setting decides, or else the pictures, or else their name, or else the kind of calibration."""
        if not self._may_be_raw:
            return Verdict(False)
        verdict = Verdict(None)
        if settings.rectify != "auto":
            verdict = Verdict(settings.rectify == "always")
        elif not self._lens_fault:
            verdict = self._examined(left, right, stamp)
        if verdict.is_raw is None:
            verdict = Verdict(self._calibration.is_raw_only or _says_raw(name, self._calibration.expects_raw))
        if verdict.is_raw and self._lens_fault:
            raise InputError(f"the raw images cannot be rectified, since {self._lens_fault}")
        if not verdict.is_raw and self._calibration.is_raw_only:
            raise InputError("rectify is never, but the calibration describes only the raw cameras: set it to auto")
        return verdict

    def _examined(self, left: np.ndarray, right: np.ndarray, stamp: int) -> Verdict:
        self._frames_since += 1
        seen = self._seen
        if seen and not seen.fault and 0 <= stamp - self._seen_at < PERIOD and self._frames_since < MOST_FRAMES:
            return seen
        matches = feature_matches(left, right, refined=True)
        # Pictures that tell nothing leave standing what earlier ones told.
        earlier = Verdict(seen.is_raw if seen and not seen.fault else None)
        if len(matches[0]) >= FEWEST_MATCHES:
            verdict = verdict_on(matches, self._calibration, self._size[0])
            self._seen = earlier if verdict.is_raw is None else verdict
        elif seen is None or seen.fault:
            return earlier
        self._seen_at, self._frames_since = stamp, 0
        return self._seen or earlier


def _says_raw(name: str, otherwise: bool) -> bool:
    """By the last of its parts that says anything. RealSense's image_rect_raw is rectified."""
    for part in reversed(name.lower().split("/")[-3:]):
        words = set(re.findall("[a-z]+", part))
        if words & {"rect", "rectified"}:
            return False
        if words & {"raw", "unrectified"}:
            return True
    return otherwise
