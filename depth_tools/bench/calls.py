"""Times Python calls. Each has its own process, for its memory. They take turns, so that noise hits all alike."""

import multiprocessing
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

from .cases import Call, Case, Timing
from .machine import peak_memory

SETTLING = 0.05  # seconds for the last process's threads to stop spinning
_prepared: list[Call] = []  # in each worker, its one call


def time_calls(cases: Sequence[Case], repeats: int) -> list[Timing]:
    with ExitStack() as stack:
        workers = [stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))) for _ in cases]
        pids = [worker.submit(_prepare, case).result() for worker, case in zip(workers, cases, strict=True)]
        rounds = [[worker.submit(_time_once).result() for worker in workers] for _ in range(repeats)]
        return [Timing([times[index] for times in rounds], peak_memory(pid)) for index, pid in enumerate(pids)]


def _prepare(case: Case) -> int:
    _prepared.append(case.prepare(case))
    _prepared[0]()
    return os.getpid()


def _time_once() -> float:
    time.sleep(SETTLING)
    began = time.perf_counter()
    _prepared[0]()
    return time.perf_counter() - began
