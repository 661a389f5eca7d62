"""Keeps a plane's id from frame to frame."""

from dataclasses import replace

import numpy as np

from .planes import Plane, Planes

PATIENCE = 3  # frames for which a lost plane keeps its id
# How far a surface may seem to turn and move between two frames of a moving robot.
LARGEST_TURN = np.radians(20)
LARGEST_STEP, LARGEST_STEP_SHARE = 0.25, 0.1  # metres, plus a share of its distance
LAST_ID = 0xFFFF  # Instance maps have 16 bits.


class PlaneTracker:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Plane, int]] = {}  # id: the plane as last seen, and frames since
        self._last_id = 0

    def __call__(self, planes: Planes) -> Planes:
        ids = np.zeros(len(planes) + 1, np.uint16)  # by the ids that the planes came with
        for plane, known_id in self._matches(planes):
            ids[plane.id] = known_id
        for plane in planes:
            ids[plane.id] = ids[plane.id] or self._new_id()
        members = tuple(replace(plane, id=int(ids[plane.id])) for plane in planes)
        self._known = {known: (plane, age + 1) for known, (plane, age) in self._known.items() if age < PATIENCE}
        self._known |= {plane.id: (plane, 0) for plane in members}
        return Planes(members, ids.take(planes.instance_map))

    def _matches(self, planes: Planes) -> list[tuple[Plane, int]]:
        if not planes or not self._known:
            return []
        from scipy.optimize import linear_sum_assignment  # slow to import, and not needed for a first frame

        known = [plane for plane, _ in self._known.values()]
        differences = np.array([[_difference(plane, earlier) for earlier in known] for plane in planes])
        pairs = zip(*linear_sum_assignment(differences.clip(max=1)), strict=True)
        return [(planes[new], known[old].id) for new, old in pairs if differences[new, old] < 1]

    def _new_id(self) -> int:
        self._last_id = self._last_id % LAST_ID + 1
        return self._new_id() if self._last_id in self._known else self._last_id


def _difference(plane: Plane, earlier: Plane) -> float:
    """Under 1 for what may be the same surface."""
    turn = np.arccos(np.clip(plane.normal @ earlier.normal, -1, 1)) / LARGEST_TURN
    step = (plane.distance - earlier.distance) / (LARGEST_STEP + LARGEST_STEP_SHARE * earlier.distance)
    return float(np.hypot(turn, step))
