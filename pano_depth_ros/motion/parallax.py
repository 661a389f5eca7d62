"""Two panoramas a step apart are a stereo pair, once both are drawn with their pole on the line of travel."""

import cv2
import numpy as np

from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_core.geometry.rotations import to_level
from depth_core.inference.settings import ModelSettings
from hsm_stereo_ros.estimator import StereoEstimator

from ..networks.conventions import CAMERA
from .measurement import Measurement
from .tracking import Track
from .view import GRID, View, step_of

# Each meridian of this is an epipolar line, and becomes a row of the pair.
ABOUT_TRAVEL = Equirectangular(576, CAMERA.height)
POLE = 16  # pixels that are cut off at each end of a line, where nothing has parallax
RIM = 10  # pixels more, in which the network lacks one side's context
PAIR_SHAPE = (ABOUT_TRAVEL.width, ABOUT_TRAVEL.height - 2 * POLE, 3)
GREATEST_SHIFT = 160
LEAST_SHIFT = 2  # What shifts by less may as well be moving with the robot.
MATCH_DEVIATION, DOUBT_POWER = 0.2, 2.5  # pixels at full confidence, and how that grows as the confidence falls
LEAST_CONFIDENCE = 0.35  # A large shift is worth having even if it is a few pixels off.
SCALE_DEVIATION = 0.01

_PAIR_RAYS = np.ascontiguousarray(pixel_rays(ABOUT_TRAVEL)[POLE:-POLE].T).reshape(3, -1)
_GRID_RAYS = np.ascontiguousarray(pixel_rays(GRID).reshape(-1, 3).T)


class Parallax:
    def __init__(self, settings: ModelSettings) -> None:
        self._stereo = StereoEstimator(
            device=settings.device,
            backend=settings.backend,
            threads=settings.threads,
            max_disparity=GREATEST_SHIFT,
            min_confidence=LEAST_CONFIDENCE,
        )

    def prepare(self) -> None:
        """Compiles the network, so that the first step does not stall."""
        self._stereo.compiled(self._stereo.variant(PAIR_SHAPE, self._stereo.settings), (PAIR_SHAPE,) * 2)

    def measure(self, view: View, earlier: np.ndarray, track: Track) -> Measurement:
        """At the scale of the track's step. `earlier` is that frame's picture."""
        turn, step = track.pose[:3, :3], step_of(track.pose)
        axes = _travel_axes(turn.T @ track.pose[:3, 3] / step)
        result = self._stereo(_about_travel(view.rgb, axes), _about_travel(earlier, turn @ axes))

        line, along = (axis.reshape(GRID.height, -1) for axis in ABOUT_TRAVEL.project((axes.T @ _GRID_RAYS).T))
        pixels, _ = cv2.convertMaps(along - POLE, line.clip(0, PAIR_SHAPE[0] - 1), cv2.CV_16SC2, nninterpolation=True)
        shift, confidence, valid = (
            cv2.remap(image, pixels, None, cv2.INTER_NEAREST)
            for image in (result.disparity, result.confidence, result.valid.view(np.uint8))
        )
        usable = valid.view(bool) & (shift > LEAST_SHIFT) & ~view.hidden
        usable &= (along - shift > POLE + RIM) & (along < ABOUT_TRAVEL.height - POLE - RIM)
        shift = np.maximum(shift, LEAST_SHIFT)
        radian = np.float32(ABOUT_TRAVEL.pixels_per_radian)
        distance = np.float32(step) * np.sin((along + 0.5 - shift) / radian) / np.sin(shift / radian)
        error = np.float32(MATCH_DEVIATION + track.residual) * np.maximum(confidence, LEAST_CONFIDENCE) ** -DOUBT_POWER
        return Measurement.of(distance, np.hypot(error / shift, np.float32(SCALE_DEVIATION)), usable)


def _travel_axes(direction: np.ndarray) -> np.ndarray:
    """Its z is the direction of travel, and its x points down, which puts the seam overhead."""
    heading = cv2.Rodrigues(np.array([0, 0, np.arctan2(direction[1], direction[0])]))[0]
    return (heading @ to_level(heading.T @ direction).T).astype(np.float32)


def _about_travel(rgb: np.ndarray, axes: np.ndarray) -> np.ndarray:
    column, row = (axis.reshape(PAIR_SHAPE[:2]) for axis in CAMERA.project((axes.astype(np.float32) @ _PAIR_RAYS).T))
    return cv2.remap(rgb, column, row.clip(0, CAMERA.height - 1), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
