"""Where the robot was, lately, according to its `nav_msgs/Odometry`."""

from collections import deque

import numpy as np

from depth_core.messages.transforms import pose_between, samples_around
from depth_core.messages.types import Message, stamp_of

HISTORY = 400  # messages


class Odometry:
    def __init__(self) -> None:
        self._messages: deque[Message] = deque(maxlen=HISTORY)

    def add(self, message: Message) -> None:
        if self._messages and stamp_of(message) < stamp_of(self._messages[-1]):  # A bag has looped.
            self._messages.clear()
        self._messages.append(message)

    def pose_at(self, stamp: int) -> np.ndarray | None:
        """4×4, of the robot's base."""
        if not (around := samples_around(self._messages, stamp)):
            return None
        poses = [(message.pose.pose.position, message.pose.pose.orientation) for message in around]
        return pose_between(around, poses, stamp)
