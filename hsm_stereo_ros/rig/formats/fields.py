"""A file's named values, whatever its syntax, as numbers or a message that names the one at fault."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from depth_core.errors import InputError

MOST_NUMBERS = 16
LARGEST_NUMBER = 1e9
SHOWN = 80  # characters of a bad value


class Fields:
    """Keys are in lower case."""

    def __init__(self, path: Path | str, values: Mapping[str, Any], prefix: str = "") -> None:
        self.path = path
        self.values = values
        self._prefix = prefix

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def first_of(self, *keys: str) -> str | None:
        return next((key for key in keys if key in self), None)

    def section(self, key: str) -> "Fields":
        values = self._value(key)
        if not isinstance(values, Mapping):
            raise InputError(f"{self._prefix}{key} in {self.path} must have entries of its own, indented below it")
        return Fields(self.path, values, f"{self._prefix}{key}.")

    def word(self, key: str, default: str = "") -> str:
        value = self.values.get(key, default)
        return value.strip() if isinstance(value, str) else default

    def numbers(self, key: str, *counts: int) -> np.ndarray:
        """As many as one of `counts`, from text, a list, a list of rows, or a matrix with `data`."""
        words = _words(self._value(key))
        try:
            numbers = np.array(words, float)
        except ValueError:
            numbers = np.array([np.nan])
        if len(numbers) not in counts or not (np.abs(numbers) < LARGEST_NUMBER).all():
            wanted = " or ".join(str(count) for count in counts if count)
            raise InputError(
                f"{self._prefix}{key} in {self.path} must be {wanted} number(s) with decimal points, "
                f"not {(self.word(key) or ' '.join(words))[:SHOWN]!r}"
            )
        return numbers

    def matrix(self, key: str, rows: int, columns: int) -> np.ndarray:
        return self.numbers(key, rows * columns).reshape(rows, columns)

    def number(self, key: str, default: float | None = None) -> float:
        return default if default is not None and key not in self else float(self.numbers(key, 1)[0])

    def whole(self, key: str, default: int | None = None) -> int:
        return round(self.number(key, default))

    def size(self, key: str) -> tuple[int, int]:
        width, height = self.numbers(key, 2)
        return round(width), round(height)

    def _value(self, key: str) -> Any:
        if key not in self:
            raise InputError(f"{self.path} has no {self._prefix}{key}: give the whole file, as it was written")
        return self.values[key]


def _words(value: Any, depth: int = 3) -> list[str]:
    if isinstance(value, Mapping) and depth:
        return _words(value.get("data", "?"), depth - 1)
    if isinstance(value, list) and depth:
        return [word for part in value[: MOST_NUMBERS + 1] for word in _words(part, depth - 1)]
    return re.findall(r"[^\s\[\];,]+", str(value))[: MOST_NUMBERS + 1] if isinstance(value, str | float) else ["?"]
