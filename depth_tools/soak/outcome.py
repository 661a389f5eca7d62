"""What a node did during a soak, and whether that is good enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WARM_UP_SHARE = 0.3  # of the rounds
LARGEST_GROWTH = 0.05  # of the memory after those
LONGEST_SILENCE = 5  # seconds


@dataclass(frozen=True)
class Outcome:
    name: str  # the sensor's
    sent: int
    answered: int
    wrong_outputs: Sequence[str]
    longest_silence: float  # seconds
    peak_bytes: Sequence[int]  # in each round
    exit_status: int

    @property
    def warm_bytes(self) -> int:
        return max(self.peak_bytes[: self._warm_up_rounds])

    @property
    def growth(self) -> float:
        return max(self.peak_bytes[self._warm_up_rounds :]) / self.warm_bytes - 1

    def summary(self) -> str:
        return (
            f"{self.name}: {self.answered} of {self.sent} frames answered, {len(self.wrong_outputs)} wrong stamps, "
            f"silent for at most {self.longest_silence:.1f} s; "
            f"{self.warm_bytes / 1e6:.0f} MB after warm-up, and then {self.growth:+.1%}"
        )

    def faults(self) -> list[str]:
        faults = []
        if self.longest_silence > LONGEST_SILENCE:
            faults.append("stalled")
        if self.growth > LARGEST_GROWTH:
            faults.append("grew")
        if self.exit_status:
            faults.append("did not exit cleanly")
        if self.wrong_outputs:
            faults.append(f"was wrong: {self.wrong_outputs[0]}")
        return [f"the {self.name} node {fault}" for fault in faults]

    @property
    def _warm_up_rounds(self) -> int:
        return math.ceil(WARM_UP_SHARE * len(self.peak_bytes))
