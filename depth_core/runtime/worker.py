"""A thread that only ever works on the newest job."""

import threading
import time
from collections import deque
from collections.abc import Callable

Job = Callable[[], None]


class NewestOnlyWorker:
    def __init__(self, name: str) -> None:
        self._changed = threading.Condition()
        self._newest: Job | None = None
        self._posted: deque[Job] = deque()
        self._resting_until = 0.0
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, job: Job) -> bool:
        """Returns whether a job that had not started was dropped for this one."""
        with self._changed:
            dropped = self._newest is not None
            self._newest = job
            self._changed.notify()
        return dropped

    def post(self, job: Job) -> None:
        """For a change to state that this thread owns. It is never dropped, and goes before the newest job."""
        with self._changed:
            self._posted.append(job)
            self._changed.notify()

    def rest(self, seconds: float) -> None:
        """Start no job for this long. It replaces any earlier rest."""
        with self._changed:
            self._resting_until = time.monotonic() + seconds
            self._changed.notify()

    def _work(self) -> None:
        while True:
            self._next_job()()

    def _next_job(self) -> Job:
        with self._changed:
            while not self._posted:
                rest = self._resting_until - time.monotonic()
                if rest <= 0 and self._newest is not None:
                    job, self._newest = self._newest, None
                    return job
                self._changed.wait(rest if rest > 0 else None)
            return self._posted.popleft()
