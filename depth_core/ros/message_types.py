"""rclpy's message classes."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from ..messages.types import Message
from . import libraries


@cache
def message_class(type_name: str) -> Any:
    """From "package/Name" or "package/msg/Name"."""
    package, *_, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


class RosTypes:
    def __call__(self, type_name: str, /, **fields: object) -> Message:
        message = message_class(type_name)()
        for name, value in fields.items():
            if isinstance(value, np.ndarray) and value.dtype == np.uint8:
                # Anything but an array.array is checked byte by byte, and a setter may copy even that.
                blank: array.array[int] = getattr(message, name)
                blank.frombytes(value.data)
            else:
                setattr(message, name, value.tolist() if isinstance(value, np.ndarray) else value)
        return message

    def cloud(self, header: Message, points: np.ndarray) -> Message:
        return libraries.cloud(self, header, points)
