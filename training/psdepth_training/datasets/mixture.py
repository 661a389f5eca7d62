"""Draws samples from several data sets, each by its weight."""

import sys
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator

from depth_core.errors import InputError

from .items import Item
from .source import Source

Entry = TypeVar("Entry")
Loaded = TypeVar("Loaded")
MOST_ATTEMPTS = 100  # unusable samples in a row, after which the data as a whole is to blame


class Mixture(Generic[Entry]):
    def __init__(self, sets: Sequence[tuple[Source, Sequence[Entry]]]) -> None:
        self.sets = [(source, _for_training(source, entries)) for source, entries in sets]
        self._reported: set[str] = set()

    def draw(self, rng: Generator, count: int, load: Callable[[Source, Entry], Loaded]) -> list[Loaded]:
        """A sample that `load` refuses is named once, and another is drawn in its place."""
        loaded = []
        for choice in self._choose(rng, count):
            for attempt in range(1, MOST_ATTEMPTS + 1):
                try:
                    loaded.append(load(*choice))
                    break
                except InputError as error:
                    if attempt == MOST_ATTEMPTS:
                        raise InputError(
                            f"{MOST_ATTEMPTS} samples in a row were unusable; the last: {error}"
                        ) from error
                    if str(error) not in self._reported:
                        self._reported.add(str(error))
                        print(f"skipping: {error}", file=sys.stderr)
                    (choice,) = self._choose(rng, 1)
        return loaded

    def _choose(self, rng: Generator, count: int) -> list[tuple[Source, Entry]]:
        weights = np.array([source.weight for source, _ in self.sets])
        picks = rng.choice(len(weights), count, p=weights / weights.sum()) if len(weights) > 1 else [0] * count
        chosen = [self.sets[pick] for pick in picks]
        return [(source, entries[int(rng.integers(len(entries)))]) for source, entries in chosen]


def _for_training(source: Source, entries: Sequence[Entry]) -> Sequence[Entry]:
    """A split that names a folder, such as 3D60's Matterport3D, must not bring in the houses that are scored."""
    named = set(source.split.split("+"))
    held_out = {"val", "test"} - named
    kept = [
        entry
        for entry in entries
        if not (isinstance(entry, Item) and entry.split in held_out and named.intersection(entry.folders))
    ]
    if len(kept) < len(entries):
        if not kept:
            raise InputError(f"{source.kind}'s {source.split} holds only validation and test samples")
        print(
            f"{source.kind} {source.split}: leaving out {len(entries) - len(kept)} validation and test samples",
            file=sys.stderr,
        )
    return kept
