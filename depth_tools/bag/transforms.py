"""A bag's TF tree, over the last few seconds."""

from bisect import bisect
from collections import defaultdict, deque

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.rotations import rotation_of
from depth_core.messages.types import Message, stamp_of

HISTORY = 2000  # samples of each moving link
LONGEST_GAP = 200_000_000  # nanoseconds by which a moving link may be out of date


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, deque[Message]] = defaultdict(lambda: deque(maxlen=HISTORY))
        self._static: set[str] = set()

    def add(self, message: Message, static: bool) -> None:
        for link in message.transforms:
            child = link.child_frame_id.lstrip("/")
            if static:
                self._static.add(child)
            self._links[child].append(link)

    def between(self, source: Message, target: Message) -> np.ndarray:
        """The 4×4 matrix from one message's frame, at its stamp, to another's at its own."""
        (source_chain, source_poses), (target_chain, target_poses) = self._chain(source), self._chain(target)
        # The farthest shared ancestor stands still, if any does, and so makes up for the robot's motion.
        shared = next((frame for frame in reversed(source_chain) if frame in target_chain), None)
        if shared is None:
            raise InputError(
                f"TF does not connect {source_chain[0]} to {target_chain[0]}, so the ground truth cannot be placed"
            )
        return np.linalg.solve(target_poses[target_chain.index(shared)], source_poses[source_chain.index(shared)])

    def _chain(self, message: Message) -> tuple[list[str], list[np.ndarray]]:
        frames, poses = [message.header.frame_id.lstrip("/")], [np.eye(4)]
        while (step := self._step(frames[-1], stamp_of(message))) and step[0] not in frames:
            frames.append(step[0])
            poses.append(step[1] @ poses[-1])
        return frames, poses

    def _step(self, child: str, stamp: int) -> tuple[str, np.ndarray] | None:
        if not (links := self._links.get(child)):
            return None
        after = bisect(links, stamp, key=stamp_of)
        first, second = (
            (links[-1], links[-1])
            if child in self._static
            else (links[max(after - 1, 0)], links[min(after, len(links) - 1)])
        )
        if child not in self._static and min(abs(stamp_of(link) - stamp) for link in (first, second)) > LONGEST_GAP:
            return None
        share = float(np.clip((stamp - stamp_of(first)) / max(stamp_of(second) - stamp_of(first), 1), 0, 1))
        start, end = _numbers(first), _numbers(second)
        end[3:] *= 1 if start[3:] @ end[3:] >= 0 else -1
        return first.header.frame_id.lstrip("/"), _matrix(start + share * (end - start))


def _numbers(link: Message) -> np.ndarray:
    shift, turn = link.transform.translation, link.transform.rotation
    return np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w], float)


def _matrix(numbers: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([rotation_of(numbers[3:]), numbers[:3]])
    return matrix
