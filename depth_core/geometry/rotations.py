"""Rotation matrices, from and to ROS's quaternions and angles.

SciPy is imported on first use: that takes a fifth of a second, and most runs see neither an IMU nor TF.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ..errors import InputError
from .cameras import UP


def rotation_of(quaternion: np.ndarray) -> np.ndarray:
    """From x, y, z and w."""
    from scipy.spatial.transform import Rotation

    if not 0 < np.linalg.norm(quaternion) < np.inf:
        raise InputError(f"the quaternion {quaternion.tolist()} is not a rotation")
    return Rotation.from_quat(quaternion).as_matrix()


def rotation_between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """That share of the way from one quaternion to another, turning at a steady rate."""
    from scipy.spatial.transform import Rotation, Slerp

    first, last = rotation_of(start), rotation_of(end)
    if np.array_equal(first, last):
        return first
    return Slerp([0, 1], Rotation.from_matrix([first, last]))(share).as_matrix()


def quaternion_of(rotation: np.ndarray) -> np.ndarray:
    """x, y, z and w, with w not negative."""
    from scipy.spatial.transform import Rotation

    quaternion = Rotation.from_matrix(rotation).as_quat()
    return -quaternion if quaternion[3] < 0 else quaternion


def rotation_from_degrees(roll_pitch_yaw: Sequence[float]) -> np.ndarray:
    """About the fixed x, then y, then z, as a static transform gives them."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_euler("xyz", roll_pitch_yaw, degrees=True).as_matrix()


def to_level(up: np.ndarray) -> np.ndarray:
    """Takes the sensor's axes to those in which `up` is z, and x keeps its heading."""
    x, y, z = up
    roll = np.arctan2(y, z)
    pitch = np.arctan2(-x, np.hypot(y, z))
    return cv2.Rodrigues(np.array([0, pitch, 0]))[0] @ cv2.Rodrigues(np.array([roll, 0, 0]))[0]


def as_pose(rotation: np.ndarray) -> np.ndarray:
    """4×4, with no translation."""
    pose = np.eye(4)
    pose[:3, :3] = rotation
    return pose


def tilt_of(up: np.ndarray) -> float:
    """In degrees."""
    return float(np.degrees(np.arccos(np.clip(up @ UP / np.linalg.norm(up), -1, 1))))
