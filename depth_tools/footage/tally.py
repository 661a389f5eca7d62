"""Goes through footage with a progress bar. A frame that is refused does not cost the others."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

from depth_core.errors import InputError

from .shots import Footage, Shot

LISTED_NAMES = 8
LISTED_REASONS = 5  # the commonest

Result = TypeVar("Result")


class Tally:
    def __init__(self) -> None:
        self.done = 0
        self._refused: dict[str, list[str]] = defaultdict(list)  # the shots' names, by the reason
        self._warned: dict[str, list[str]] = defaultdict(list)

    def results(self, footage: Footage, work: Callable[[Shot], Result]) -> Iterator[tuple[Shot, Result]]:
        is_lone = footage.count == 1
        for shot in tqdm(footage.shots, total=footage.count or None, unit="frame", disable=is_lone or None):
            try:
                result = work(shot)
            except InputError as error:
                if not shot.name:
                    raise
                self._refused[str(error)].append(shot.name)
            else:
                self.done += 1
                yield shot, result

    def warn(self, shot: Shot, warning: str) -> None:
        if warning:
            self._warned[warning].append(shot.name)

    def finish(self) -> None:
        """Says what went wrong, and fails if any frame was refused."""
        for warning, names in _commonest(self._warned):
            warn(f"{listed(names)}: {warning}" if any(names) else warning)
        if not self._refused:
            return
        (reason, names), *others = _commonest(self._refused)
        for other_reason, other_names in others:
            warn(f"refused {listed(other_names)}: {other_reason}")
        count = sum(map(len, self._refused.values()))
        raise InputError(f"{count} of {count + self.done} frames were refused. {listed(names)}: {reason}")


def warn(text: str) -> None:
    tqdm.write(f"warning: {text}", sys.stderr)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED_NAMES} more" if len(names) > LISTED_NAMES else ""
    return ", ".join(names[:LISTED_NAMES]) + more


def _commonest(names_by_text: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Texts may differ only by a measured figure, so the rest are lumped together."""
    entries = sorted(names_by_text.items(), key=lambda entry: -len(entry[1]))
    rest = [name for _, names in entries[LISTED_REASONS:] for name in names]
    return entries[:LISTED_REASONS] + ([("run one alone to see why", rest)] if rest else [])
