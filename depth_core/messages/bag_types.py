"""rosbags' message classes, with this package's own among them. They need no ROS."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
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
    def __call__(self, type_name: str, /, **fields: Any) -> Message:
        name = type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")
        blanks = {field: self._blank(*kind) for field, kind in typestore().fielddefs[name][1] if field not in fields}
        return typestore().types[name](**blanks, **fields)

    def cloud(self, header: Message, points: np.ndarray) -> Message:
        return packed_cloud(self, header, points)

    def _blank(self, node: Nodetype, detail: Any) -> Any:
        if node == Nodetype.NAME:
            return self(detail)
        if node == Nodetype.BASE:
            return "" if detail[0] == "string" else np.dtype(detail[0]).type().item()
        (element_node, element), length = detail
        count = length if node == Nodetype.ARRAY else 0
        if element_node == Nodetype.BASE and element[0] != "string":
            return np.zeros(count, element[0])
        return [self._blank(element_node, element) for _ in range(count)]
