"""A thread that only ever works on the newest job."""

import threading
from collections.abc import Callable


class NewestOnlyWorker:
    def __init__(self) -> None:
        self._waiting: Callable[[], None] | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="inference", daemon=True).start()

    def submit(self, job: Callable[[], None]) -> bool:
        """Returns whether a job that had not started was dropped for this one."""
        with self._changed:
            dropped, self._waiting = self._waiting is not None, job
            self._changed.notify()
        return dropped

    def _work(self) -> None:
        while True:
            with self._changed:
                while self._waiting is None:
                    self._changed.wait()
                job, self._waiting = self._waiting, None
            job()
