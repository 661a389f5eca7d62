"""Range from a moving 360° camera."""

import numpy as np
from numpy.typing import ArrayLike

from depth_core.errors import InputError
from depth_core.pictures.arrays import as_rgb

from .estimator import PanoEstimator, PanoResult
from .motion.drive import Drive
from .panorama import Panorama


class PanoSequenceEstimator:
    """Takes the keywords of `PanoEstimator`, and one camera's frames in turn. One thread makes every call."""

    def __init__(self, camera_height: float | None = None, **settings: object) -> None:
        self._estimator = PanoEstimator(camera_height, **settings)
        self._drive = Drive(self._estimator.settings)
        self.settings, self.device = self._estimator.settings, self._estimator.device

    def __call__(self, rgb: np.ndarray, up: ArrayLike | None = None, pose: ArrayLike | None = None) -> PanoResult:
        """`pose` is a 4×4 matrix from the picture's axes to a frame that stands still, if odometry gives one."""
        (rgb,) = as_rgb(rgb)
        panorama = Panorama(rgb, None, odometry=None if pose is None else _pose(pose))
        return self._drive.advance(panorama, self._estimator(rgb, up))


def _pose(pose: ArrayLike) -> np.ndarray:
    pose = np.asarray(pose, float)
    is_matrix = pose.shape == (4, 4) and np.isfinite(pose).all() and np.allclose(pose[3], [0, 0, 0, 1])
    if not (is_matrix and np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.01)):
        raise InputError(f"pose must be a 4×4 matrix of a rotation and a translation, not {pose.tolist()}")
    return pose
