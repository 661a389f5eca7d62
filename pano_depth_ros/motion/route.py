"""Where the camera has been. A pose takes a frame's upright axes to those of the drive's first frame."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from .view import View, step_of

KEYFRAMES = 8
RECENT_POSES = 16
SAME_MOMENT = 50_000_000  # nanoseconds


@dataclass(frozen=True)
class Place:
    view: View
    pose: np.ndarray
    odometry: np.ndarray | None  # the same pose, by the robot's odometry and in its frame

    def seen_from(self, pose: np.ndarray) -> np.ndarray:
        """From the axes of a frame at `pose` to this one's."""
        return np.linalg.solve(self.pose, pose)

    def by_odometry(self, odometry: np.ndarray | None) -> np.ndarray | None:
        return None if odometry is None or self.odometry is None else np.linalg.solve(self.odometry, odometry)


class Route:
    def __init__(self) -> None:
        self.keyframes: deque[Place] = deque(maxlen=KEYFRAMES)
        self._recent: deque[tuple[int, np.ndarray]] = deque(maxlen=RECENT_POSES)  # stamps, and poses

    def passed(self, stamp: int, pose: np.ndarray) -> None:
        self._recent.append((stamp, pose))

    def expected_poses(self) -> Iterator[np.ndarray]:
        """Of the next frame: if the camera goes on as it did, and if it has stopped."""
        poses = [pose for _, pose in self._recent][-2:]
        if len(poses) == 2:
            yield poses[1] @ np.linalg.solve(*poses)
        yield poses[-1]

    def pose_at(self, stamp: int) -> np.ndarray | None:
        """Between two recent frames, or very near one."""
        before = next((entry for entry in reversed(self._recent) if entry[0] <= stamp), self._recent[0])
        after = next((entry for entry in self._recent if entry[0] > stamp), self._recent[-1])
        if not before[0] <= stamp < after[0]:
            return before[1] if abs(before[0] - stamp) <= SAME_MOMENT else None
        share = (stamp - before[0]) / (after[0] - before[0])
        part = np.linalg.solve(before[1], after[1])
        part[:3, :3] = cv2.Rodrigues(share * cv2.Rodrigues(part[:3, :3])[0])[0]
        part[:3, 3] *= share
        return before[1] @ part

    def keyframe_for(self, pose: np.ndarray, useful_step: float) -> Place:
        """The one whose step is nearest to the useful one, as a ratio."""
        return min(self.keyframes, key=lambda key: abs(np.log(step_of(key.seen_from(pose)) / useful_step + 1e-6)))
