"""Threads that only ever work on the newest job."""

import threading
import time
from collections.abc import Callable


class NewestOnlyWorker:
    def __init__(self, name: str) -> None:
        self._waiting: Callable[[], None] | None = None
        self._changed = threading.Condition()
        self._resting_until = 0.0
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, job: Callable[[], None]) -> bool:
        """Returns whether a job that had not started was dropped for this one."""
        with self._changed:
            dropped, self._waiting = self._waiting is not None, job
            self._changed.notify()
        return dropped

    def rest(self, seconds: float) -> None:
        """Start no job for this long. It replaces any earlier rest."""
        with self._changed:
            self._resting_until = time.monotonic() + seconds
            self._changed.notify()

    def _work(self) -> None:
        while True:
            self._next_job()()

    def _next_job(self) -> Callable[[], None]:
        with self._changed:
            while (left := self._resting_until - time.monotonic()) > 0 or self._waiting is None:
                self._changed.wait(left if left > 0 else None)
            job, self._waiting = self._waiting, None
            return job
