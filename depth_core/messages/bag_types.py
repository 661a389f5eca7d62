"""rosbags' message classes, with this package's own among them. They need no ROS."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import FieldDesc
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from .building import packed_cloud
from .types import Message

DEFINITIONS = Path(__file__).parents[1] / "msg"


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in sorted(DEFINITIONS.glob("*.msg")):
        store.register(get_types_from_msg(path.read_text(encoding="utf-8"), f"pano_stereo_depth/msg/{path.stem}"))
    return store


class BagTypes:
    """The `MessageTypes` of a bag. rosbags' classes have no defaults, so it fills in the fields that are left out."""

    def __call__(self, type_name: str, /, **fields: object) -> Message:
        name = type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")
        _constants, definitions = typestore().fielddefs[name]
        blanks = {field: self._blank(definition) for field, definition in definitions if field not in fields}
        message_type: Callable[..., Message] = typestore().types[name]
        return message_type(**blanks, **fields)

    def cloud(self, header: Message, points: np.ndarray) -> Message:
        return packed_cloud(self, header, points)

    def _blank(self, definition: FieldDesc) -> object:
        """The zero or empty value of a field."""
        if definition[0] == Nodetype.NAME:  # another message
            return self(definition[1])
        if definition[0] == Nodetype.BASE:  # a number or a string
            primitive, _bound = definition[1]
            return "" if primitive == "string" else np.dtype(primitive).type().item()
        element, length = definition[1]
        count = length if definition[0] == Nodetype.ARRAY else 0  # A sequence's length is only its bound.
        if element[0] == Nodetype.BASE:
            primitive, _bound = element[1]
            if primitive != "string":
                return np.zeros(count, primitive)
        return [self._blank(element) for _ in range(count)]
