"""Pairs two folders' pictures by their names."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from statistics import median

from depth_core.errors import InputError

LEFT_WORD, RIGHT_WORD = (
    re.compile(rf"{word}|(?<![a-z])({word[0]}(?![a-z])|cam(era)?_?{number}(?!\d))", re.IGNORECASE)
    for number, word in enumerate(("left", "right"))
)
SAME_MOMENT = Fraction(1, 10)  # of the step from one number to the next

FilePair = tuple[Path, Path]


def paired(lefts: Sequence[Path], rights: Sequence[Path]) -> list[FilePair]:
    """In the order of `lefts`. The first of these rules that pairs anything holds for all."""
    return (
        _by_key(lefts, rights, lambda path, _: path.stem)
        or _by_key(lefts, rights, _without_side)
        or _by_last_number(lefts, rights)
    )


def sides_of(files: Sequence[Path]) -> tuple[list[Path], list[Path]] | None:
    """Of one folder with both cameras' pictures, such as left01.jpg and right01.jpg."""
    lefts = [path for path in files if LEFT_WORD.search(path.stem) and not RIGHT_WORD.search(path.stem)]
    rights = [path for path in files if RIGHT_WORD.search(path.stem) and not LEFT_WORD.search(path.stem)]
    return (lefts, rights) if _by_key(lefts, rights, _without_side) else None


def _without_side(path: Path, side: re.Pattern[str]) -> str:
    return re.sub(r"\d+", lambda digits: str(int(digits[0])), side.sub("", path.stem).lower())


def _by_key(
    lefts: Sequence[Path], rights: Sequence[Path], key: Callable[[Path, re.Pattern[str]], str]
) -> list[FilePair]:
    left_files: dict[str, list[Path]] = {}
    right_files: dict[str, list[Path]] = {}
    for paths, side, files in ((lefts, LEFT_WORD, left_files), (rights, RIGHT_WORD, right_files)):
        for path in paths:
            files.setdefault(key(path, side), []).append(path)
    shared = [(files, right_files[name]) for name, files in left_files.items() if name in right_files]
    for first, *others in (files for both in shared for files in both):
        if others:
            raise InputError(f"{first} and {others[0].name} name the same frame: move one of them away")
    return [(left, right) for (left,), (right,) in shared]


def _by_last_number(lefts: Sequence[Path], rights: Sequence[Path]) -> list[FilePair]:
    """Counters must be equal. Two cameras' times for one moment may differ a little."""
    left_files, right_files = _numbered(lefts), _numbered(rights)
    numbers = sorted(right_files)
    steps = [later - earlier for files in (left_files, right_files) for earlier, later in pairwise(sorted(files))]
    tolerance = min(SAME_MOMENT * median(steps), min(steps) / 3) if steps else 0
    pairs = []
    for number, left in left_files.items():
        after = bisect(numbers, number)
        nearby = numbers[max(after - 1, 0) : after + 1]
        is_time = number.denominator > 1 or number > 10**9
        pairs += [(left, right_files[near]) for near in nearby if abs(near - number) <= (tolerance if is_time else 0)]
    return pairs


def _numbered(paths: Sequence[Path]) -> dict[Fraction, Path]:
    """Nothing, unless that number tells them all apart."""
    files = {Fraction(found[-1]): path for path in paths if (found := re.findall(r"\d+(?:\.\d+)?", path.stem))}
    return files if len(files) == len(paths) else {}
