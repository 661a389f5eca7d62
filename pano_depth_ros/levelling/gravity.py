"""Which way was up, lately, according to an IMU."""

from bisect import bisect
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.geometry.rotations import rotation_of
from depth_core.messages.types import Message, stamp_of

HISTORY = 4000  # samples that are kept
LONGEST_GAP = 0.1  # seconds between an image and the sample that levels it
LONGEST_SILENCE = 0.5  # seconds, after which the filter starts again
SETTLING_TIME = 2.0  # seconds over which the accelerometer is averaged, since the robot accelerates too


class Sample(NamedTuple):
    stamp: int  # nanoseconds
    up: np.ndarray  # in the IMU's axes, of any length


class Gravity:
    def __init__(self) -> None:
        self._samples: deque[Sample] = deque(maxlen=HISTORY)
        self._averaged = 0  # samples since the filter started
        self.newest: Message | None = None

    def add(self, imu: Message) -> None:
        stamp = stamp_of(imu)
        self.newest = imu
        if self._samples and stamp < self._samples[-1].stamp:
            self._samples.clear()  # Time went back.
        orientation = _orientation_of(imu)
        up = self._filtered(imu, stamp) if orientation is None else orientation[2]
        if np.isfinite(up).all() and up.any():
            self._samples.append(Sample(stamp, up))

    def up_at(self, stamp: int) -> np.ndarray | None:
        """A unit vector in the IMU's axes."""
        after = bisect(self._samples, stamp, key=lambda sample: sample.stamp)
        around = [self._samples[index] for index in (after - 1, after) if 0 <= index < len(self._samples)]
        nearest = min(around, key=lambda sample: abs(sample.stamp - stamp), default=None)
        if nearest is None or abs(nearest.stamp - stamp) > LONGEST_GAP * 1e9:
            return None
        return nearest.up / np.linalg.norm(nearest.up)

    def _filtered(self, imu: Message, stamp: int) -> np.ndarray:
        """A complementary filter: the gyroscope carries the last estimate along, and the accelerometer corrects it."""
        acceleration = _as_array(imu.linear_acceleration)
        elapsed = (stamp - self._samples[-1].stamp) / 1e9 if self._samples else np.inf
        if elapsed > LONGEST_SILENCE:
            self._averaged = 1
            return acceleration
        self._averaged += 1
        predicted = cv2.Rodrigues(-elapsed * _as_array(imu.angular_velocity))[0] @ self._samples[-1].up
        gain = max(elapsed / SETTLING_TIME, 1 / self._averaged)  # At first it is a plain mean.
        return predicted + gain * (acceleration - predicted)


def _orientation_of(imu: Message) -> np.ndarray | None:
    """The driver's own estimate, as a rotation matrix, if it gives one."""
    quaternion = np.append(_as_array(imu.orientation), imu.orientation.w)
    is_offered = imu.orientation_covariance[0] >= 0  # sensor_msgs/Imu has −1 there if not.
    # A driver that never sets the orientation leaves it zero, or exactly the identity.
    is_set = quaternion[:3].any() and 0 < np.linalg.norm(quaternion) < np.inf
    return rotation_of(quaternion) if is_offered and is_set else None


def _as_array(vector: Message) -> np.ndarray:
    return np.array([vector.x, vector.y, vector.z])
