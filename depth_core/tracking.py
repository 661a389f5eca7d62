"""Keeps a plane's id from frame to frame."""

from dataclasses import replace

import numpy as np

from .planes import Plane, Planes

PATIENCE = 3  # frames for which a lost plane keeps its id
ANGLE = np.radians(20)
LAST_ID = 0xFFFF  # Instance maps have 16 bits.


class PlaneTracker:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Plane, int]] = {}  # id: the plane as last seen, and frames since
        self._last_id = 0

    def __call__(self, planes: Planes) -> Planes:
        costs = sorted(
            (_difference(plane, earlier), plane.id, known)
            for plane in planes
            for known, (earlier, _) in self._known.items()
        )
        ids = np.zeros(len(planes) + 1, np.uint16)
        for cost, index, known in costs:
            if cost < 1 and not ids[index] and known not in ids:
                ids[index] = known
        for plane in planes:
            ids[plane.id] = ids[plane.id] or self._new_id()
        members = tuple(replace(plane, id=int(ids[plane.id])) for plane in planes)
        self._known = {known: (plane, age + 1) for known, (plane, age) in self._known.items() if age < PATIENCE}
        self._known |= {plane.id: (plane, 0) for plane in members}
        return Planes(members, ids.take(planes.instance_map))

    def _new_id(self) -> int:
        self._last_id = self._last_id % LAST_ID + 1
        return self._new_id() if self._last_id in self._known else self._last_id


def _difference(plane: Plane, earlier: Plane) -> float:
    """Under 1 for what may be the same surface, seen from a moving robot."""
    turn = np.arccos(np.clip(plane.normal @ earlier.normal, -1, 1)) / ANGLE
    return float(np.hypot(turn, (plane.distance - earlier.distance) / (0.25 + 0.1 * earlier.distance)))
