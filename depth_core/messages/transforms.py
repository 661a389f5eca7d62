"""The TF tree and the odometry, over the last few seconds."""

from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..geometry.rotations import rotation_between
from .types import Message, stamp_of

TF_TOPIC, STATIC_TF_TOPIC = "/tf", "/tf_static"
ODOMETRY_TOPIC = "odom"
USUAL_BASES = ("base_footprint", "base_link")  # The first is on the floor, and the second often is.
ODOMETRY_FRAME = "odom"  # as in REP 105, perhaps after a prefix
HISTORY = 2000  # samples of each moving link
LONGEST_GAP = 200_000_000  # nanoseconds by which a moving link may be out of date


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, deque[Message]] = defaultdict(lambda: deque(maxlen=HISTORY))  # by child frame
        self._static: set[str] = set()
        self._odometries: deque[Message] = deque(maxlen=HISTORY)

    def add(self, message: Message, static: bool) -> None:
        for link in message.transforms:
            child = link.child_frame_id.lstrip("/")
            if static:
                self._static.add(child)
            links = self._links[child]
            if links and stamp_of(link) < stamp_of(links[-1]) - LONGEST_GAP:  # A bag has looped.
                links.clear()
            links.append(link)

    def add_odometry(self, message: Message) -> None:
        if self._odometries and stamp_of(message) < stamp_of(self._odometries[-1]):  # A bag has looped.
            self._odometries.clear()
        self._odometries.append(message)

    def mounting(self, message: Message, base_frame: str) -> np.ndarray | None:
        """The 4×4 matrix from a message's frame to the robot's base, if they are joined at its stamp."""
        poses = self._poses_in_ancestors(_frame_of(message), stamp_of(message))
        for base in [base_frame.lstrip("/")] if base_frame else USUAL_BASES:
            for ancestor, base_pose in self._poses_in_ancestors(base, stamp_of(message)).items():
                if ancestor in poses and base != _frame_of(message):
                    return np.linalg.solve(base_pose, poses[ancestor])
        return None

    def odometry(self, message: Message, mounting: np.ndarray | None) -> np.ndarray | None:
        """The 4×4 matrix from a message's frame to the odometry's: by TF, or else by the topic and the mounting."""
        stamp = stamp_of(message)
        for frame, pose in self._poses_in_ancestors(_frame_of(message), stamp).items():
            if frame.endswith(ODOMETRY_FRAME):  # The map's may jump.
                return pose
        if mounting is None or not (samples := _samples_around(self._odometries, stamp)):
            return None
        bases = [(sample.pose.pose.position, sample.pose.pose.orientation) for sample in samples]
        return _pose_between(samples, bases, stamp) @ mounting

    def joining(self, source: Message, target: Message) -> np.ndarray | None:
        """The 4×4 matrix from one message's frame to another's, both at the first one's stamp."""
        source_poses = self._poses_in_ancestors(_frame_of(source), stamp_of(source))
        target_poses = self._poses_in_ancestors(_frame_of(target), stamp_of(source))
        shared = next((frame for frame in source_poses if frame in target_poses), None)
        return None if shared is None else np.linalg.solve(target_poses[shared], source_poses[shared])

    def between(self, source: Message, target: Message) -> np.ndarray:
        """The 4×4 matrix from one message's frame, at its stamp, to another's at its own."""
        source_poses = self._poses_in_ancestors(_frame_of(source), stamp_of(source))
        target_poses = self._poses_in_ancestors(_frame_of(target), stamp_of(target))
        # The farthest shared ancestor stands still, if any does, and so makes up for the robot's motion.
        for ancestor in reversed(source_poses):
            if ancestor in target_poses:
                return np.linalg.solve(target_poses[ancestor], source_poses[ancestor])
        raise InputError(
            f"TF does not connect {_frame_of(source)} to {_frame_of(target)}, so the ground truth cannot be placed"
        )

    def _poses_in_ancestors(self, frame: str, stamp: int) -> dict[str, np.ndarray]:
        """From the frame itself up to the root."""
        poses = {frame: np.eye(4)}
        while samples := self._link_around(frame, stamp):
            parent = _frame_of(samples[0])
            if parent in poses:  # The tree has a loop.
                break
            links = [(link.transform.translation, link.transform.rotation) for link in samples]
            poses[parent] = _pose_between(samples, links, stamp) @ poses[frame]
            frame = parent
        return poses

    def _link_around(self, child: str, stamp: int) -> tuple[Message, Message] | None:
        """Of the link to the child's parent, if that is known at this time."""
        if not (links := self._links.get(child)):
            return None
        return (links[-1], links[-1]) if child in self._static else _samples_around(links, stamp)


def _samples_around(messages: Sequence[Message], stamp: int) -> tuple[Message, Message] | None:
    """The last before a stamp and the first after it, if either is near."""
    if not messages:
        return None
    index = bisect(messages, stamp, key=stamp_of)
    samples = messages[max(index - 1, 0)], messages[min(index, len(messages) - 1)]
    return samples if any(abs(stamp_of(sample) - stamp) <= LONGEST_GAP for sample in samples) else None


def _frame_of(message: Message) -> str:
    return str(message.header.frame_id).lstrip("/")


def _pose_between(samples: Sequence[Message], poses: Sequence[tuple[Message, Message]], stamp: int) -> np.ndarray:
    """4×4, at a stamp between two samples. `poses` has each one's position and quaternion."""
    before, after = samples
    share = float(np.clip((stamp - stamp_of(before)) / max(stamp_of(after) - stamp_of(before), 1), 0, 1))
    start, end = (_vector(position, "xyz") for position, _ in poses)
    first, second = (_vector(quaternion, "xyzw") for _, quaternion in poses)
    pose = np.eye(4)
    pose[:3, :3] = rotation_between(first, second, share)
    pose[:3, 3] = start + share * (end - start)
    return pose


def _vector(message: Message, axes: str) -> np.ndarray:
    return np.array([getattr(message, axis) for axis in axes], float)
