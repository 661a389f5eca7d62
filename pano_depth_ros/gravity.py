"""Which way was up, lately, according to an IMU."""

from collections import deque

import cv2
import numpy as np

from depth_core.cameras import OPTICAL_TO_BODY, rotation_of
from depth_core.messages import Message, stamp_of

HISTORY = 4000  # samples
LONGEST_GAP = 0.1  # seconds between an image and the sample that levels it
SETTLING_TIME = 2.0  # seconds over which the accelerometer is averaged, since the robot accelerates too


class Gravity:
    def __init__(self) -> None:
        self._samples: deque[tuple[int, np.ndarray]] = deque(maxlen=HISTORY)
        self._averaged = 0
        self.frame_id: str | None = None  # the IMU's, once it has been heard

    def add(self, imu: Message) -> None:
        stamp, self.frame_id = stamp_of(imu), imu.header.frame_id
        if self._samples and stamp < self._samples[-1][0]:
            self._samples.clear()
        turn = np.array([getattr(imu.orientation, axis) for axis in "xyzw"])
        # A driver that never sets the orientation leaves it zero, or exactly the identity.
        has_orientation = imu.orientation_covariance[0] >= 0 and turn[:3].any() and np.isfinite(turn).all()
        up = rotation_of(turn)[2] if has_orientation else self._filtered(imu, stamp)
        if np.isfinite(up).all() and up.any():
            self._samples.append((stamp, up))

    def up_at(self, stamp: int) -> np.ndarray | None:
        """A unit vector in the IMU's axes."""
        nearest = min(self._samples.copy(), key=lambda sample: abs(sample[0] - stamp), default=None)
        if nearest is None or abs(nearest[0] - stamp) > LONGEST_GAP * 1e9:
            return None
        return nearest[1] / np.linalg.norm(nearest[1])

    def _filtered(self, imu: Message, stamp: int) -> np.ndarray:
        """The gyroscope carries the last estimate along, and the accelerometer slowly pulls it right."""
        force, spin = (np.array([v.x, v.y, v.z]) for v in (imu.linear_acceleration, imu.angular_velocity))
        elapsed = (stamp - self._samples[-1][0]) / 1e9 if self._samples else np.inf
        if elapsed > 5 * LONGEST_GAP:
            self._averaged = 1
            return force
        self._averaged += 1
        carried = cv2.Rodrigues(-elapsed * spin)[0] @ self._samples[-1][1]
        return carried + max(elapsed / SETTLING_TIME, 1 / self._averaged) * (force - carried)


def imu_to_panorama(roll: float, pitch: float, yaw: float, is_optical: bool) -> np.ndarray:
    """From the IMU's axes to x ahead and z up. The angles are in degrees, as a static transform gives them."""
    turns = [cv2.Rodrigues(turn)[0] for turn in np.diag(np.radians([roll, pitch, yaw]))]
    return OPTICAL_TO_BODY if is_optical else turns[2] @ turns[1] @ turns[0]
