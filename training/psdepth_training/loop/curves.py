"""A run's TensorBoard log."""

from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from ..evaluation.scoring import Scores

PRINTED_METRICS = 7  # as many as fit on a line
PRINTED_PROBLEMS = 5


class Curves:
    def __init__(self, folder: Path, start: int) -> None:
        self._writer = SummaryWriter(folder, purge_step=start + 1)
        self._recent: dict[str, list[Tensor]] = defaultdict(list)
        self.means: dict[str, float] = {}

    def add_losses(self, step: int, losses: dict[str, Tensor], rate: float, flush: bool) -> None:
        """Reading a loss waits for the GPU, so only their means are read, now and then."""
        for name, loss in losses.items():
            self._recent[name].append(loss.detach())
        if flush:
            self.means = {name: torch.stack(self._recent.pop(name)).mean().item() for name in losses}
            self._writer.add_scalar("learning rate", rate, step)
            for name, mean in self.means.items():
                self._writer.add_scalar(f"loss/{name}", mean, step)

    def add_validation(self, step: int, sets: dict[str, Scores]) -> None:
        for name, scores in sets.items():
            means = scores.means("ours")
            summary = ", ".join(f"{metric} {value:.3f}" for metric, value in islice(means.items(), PRINTED_METRICS))
            tqdm.write(f"step {step}, {name}: {summary}")
            for problem in scores.problems()[:PRINTED_PROBLEMS]:
                tqdm.write(f"  skipped: {problem}")
            for metric, value in means.items():
                self._writer.add_scalar(f"{name}/{metric}", value, step)
            for index, sample in enumerate(scores.illustrated()):
                strip = np.hstack(list(sample.pictures.values()))
                self._writer.add_image(f"{name}/{index}", strip, step, dataformats="HWC")
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
