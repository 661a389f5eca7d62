"""Which way was up, lately, according to an IMU."""

from bisect import bisect
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.geometry.rotations import rotation_from_degrees, rotation_of
from depth_core.messages.types import Message, stamp_of

HISTORY = 4000  # samples
LONGEST_GAP = 0.1  # seconds between an image and the sample that levels it
LONGEST_SILENCE = 0.5  # seconds, after which the filter starts again
SETTLING_TIME = 2.0  # seconds over which the accelerometer is averaged, since the robot accelerates too


class Sample(NamedTuple):
    stamp: int
    up: np.ndarray


class Gravity:
    def __init__(self) -> None:
        self._samples: deque[Sample] = deque(maxlen=HISTORY)
        self._averaged = 0  # samples since the filter started
        self.frame_id: str | None = None  # the IMU's, once it has been heard

    def add(self, imu: Message) -> None:
        stamp = stamp_of(imu)
        self.frame_id = imu.header.frame_id
        if self._samples and stamp < self._samples[-1].stamp:
            self._samples.clear()
        turn = np.array([getattr(imu.orientation, axis) for axis in "xyzw"])
        # A driver that never sets the orientation leaves it zero, or exactly the identity.
        has_orientation = imu.orientation_covariance[0] >= 0 and turn[:3].any() and 0 < np.linalg.norm(turn) < np.inf
        up = rotation_of(turn)[2] if has_orientation else self._filtered(imu, stamp)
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
        """The gyroscope carries the last estimate along, and the accelerometer slowly pulls it right."""
        force, spin = (np.array([v.x, v.y, v.z]) for v in (imu.linear_acceleration, imu.angular_velocity))
        elapsed = (stamp - self._samples[-1].stamp) / 1e9 if self._samples else np.inf
        if elapsed > LONGEST_SILENCE:
            self._averaged = 1
            return force
        self._averaged += 1
        carried = cv2.Rodrigues(-elapsed * spin)[0] @ self._samples[-1].up
        return carried + max(elapsed / SETTLING_TIME, 1 / self._averaged) * (force - carried)


def imu_to_panorama(roll: float, pitch: float, yaw: float, is_optical: bool) -> np.ndarray:
    """From the IMU's axes to x ahead and z up. The angles are in degrees, as a static transform gives them."""
    return OPTICAL_TO_BODY if is_optical else rotation_from_degrees([roll, pitch, yaw])
