"""What is timed, and what comes of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .workloads import Workload

Call = Callable[[], object]


@dataclass(frozen=True)
class Case:
    name: str
    workload: Workload
    settings: dict[str, object]  # the estimator's
    prepare: Callable[["Case"], Call]  # builds the Python call, in the process that times it
    is_product: bool = True  # Otherwise only its Python call is timed, as a peer's is.


@dataclass(frozen=True)
class Timing:
    seconds: list[float]
    peak_bytes: int = 0
    remark: str = ""

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def percentile_95(self) -> float:
        return float(np.quantile(self.seconds, 0.95))
