"""Runs a scorer over a data set, shared out among the ranks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import cv2
import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object
from tqdm import tqdm

from depth_core.devices import choose_device
from depth_core.errors import InputError
from depth_core.pictures.arrays import size_within

Figures = dict[str, float]
ILLUSTRATED = 6  # samples of each set that get pictures
PICTURE_WIDTH = 640


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def group(self) -> str: ...


SomeItem = TypeVar("SomeItem", bound=Named)


@dataclass
class SampleScore:
    name: str
    group: str = ""
    figures: dict[str, Figures] = field(default_factory=dict)  # by method
    pictures: dict[str, np.ndarray] = field(default_factory=dict)  # by caption
    studies: dict[str, dict[str, dict[float, float]]] = field(default_factory=dict)  # error by study, method and amount
    problem: str = ""  # why it has no figures


@dataclass(frozen=True)
class Scores:
    samples: list[SampleScore]

    def methods(self) -> list[str]:
        return list(dict.fromkeys(method for sample in self.samples for method in sample.figures))

    def means(self, method: str) -> Figures:
        """Means of the per-image figures, each over the images that have it."""
        rows = [sample.figures[method] for sample in self.samples if method in sample.figures]
        return {
            metric: float(np.mean([row[metric] for row in rows if metric in row]))
            for metric in dict.fromkeys(metric for row in rows for metric in row)
        }

    def by_group(self) -> dict[str, "Scores"]:
        return {
            group: Scores([sample for sample in self.samples if sample.group == group])
            for group in sorted({sample.group for sample in self.samples})
        }

    def problems(self) -> list[str]:
        return [sample.problem for sample in self.samples if sample.problem]

    def illustrated(self) -> list[SampleScore]:
        return [sample for sample in self.samples if sample.pictures]


def ranks() -> PartialState:
    return PartialState(cpu=choose_device("auto").type == "cpu")


def score_items(items: Sequence[SomeItem], score: Callable[[SomeItem, bool], SampleScore]) -> Scores:
    """Every rank gets every score. `score` is told whether to make pictures, for a few samples spread over the set."""
    state = ranks()
    illustrated = set(np.linspace(0, len(items) - 1, ILLUSTRATED).round().tolist())
    scored = []
    own_share = range(state.process_index, len(items), state.num_processes)
    for index in tqdm(own_share, "scoring", leave=False, disable=None if state.is_main_process else True):
        try:
            sample = score(items[index], index in illustrated)
        except InputError as error:
            sample = SampleScore(items[index].name, items[index].group, problem=str(error))
        sample.pictures = {caption: _shrunk(picture) for caption, picture in sample.pictures.items()}
        scored.append((index, sample))
    return Scores([sample for _, sample in sorted(gather_object(scored), key=lambda entry: entry[0])])


def _shrunk(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, size_within(picture.shape, PICTURE_WIDTH), interpolation=cv2.INTER_AREA)
