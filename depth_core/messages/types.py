"""Messages come in two families of classes with the same fields: rclpy's in a node, and rosbags' in a bag."""

from typing import Any, Protocol

import numpy as np

Message = Any  # Both families are generated, and have no common base.


class MessageTypes(Protocol):
    """A family of message classes."""

    def __call__(self, type_name: str, /, **fields: object) -> Message:
        """A message such as "std_msgs/Header". Fields that are left out are zero or empty."""

    def cloud(self, header: Message, points: np.ndarray) -> Message:
        """A PointCloud2 from an organised, structured array."""


def stamp_of(message: Message) -> int:
    """In nanoseconds."""
    return int(message.header.stamp.sec) * 1_000_000_000 + int(message.header.stamp.nanosec)
