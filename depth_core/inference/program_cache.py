"""The one home of compiled programs, in memory and on disk."""

import threading
from collections.abc import Sequence
from typing import Protocol
from weakref import WeakKeyDictionary

from ..files.disk_cache import GIGABYTE, DiskCache
from .backends.interface import Backend, Program
from .programs import Runner, Shapes

DISK_LIMIT = GIGABYTE

Key = tuple[Program, Backend, Shapes]


class User(Protocol):
    kept_programs: int


class ProgramCache:
    """A program stays in memory while it is among the last `kept_programs` that some living user asked for.

    One for a large pair holds most of a gigabyte, so a fixed number for the whole process would be too many for a
    node, or too few for a script with several estimators.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: WeakKeyDictionary[User, dict[Key, Runner]] = WeakKeyDictionary()  # each user's newest last

    def get(self, program: Program, backend: Backend, shapes: Shapes, users: Sequence[User]) -> Runner:
        key = (program, backend, shapes)
        with self._lock:
            runner = next((runners[key] for runners in self._kept.values() if key in runners), None)
        if runner is None:
            runner = backend.compile(program, shapes, DiskCache.of_user("programs", DISK_LIMIT))
        with self._lock:
            for user in users:
                runners = self._kept.setdefault(user, {})
                runners.pop(key, None)
                runners[key] = runner
                while len(runners) > user.kept_programs:
                    del runners[next(iter(runners))]
        return runner


PROGRAMS = ProgramCache()
