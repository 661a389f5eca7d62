"""Keeps what is slow to compute on disk. Damage, a full disk or a read-only one costs only the time to compute it."""

import hashlib
import io
import math
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from .atomic import atomic_path

GIGABYTE = 10**9
CHECKSUM_BYTES = 4
TRIMMED_SHARE = 0.9  # of the limit. Trimming further than needed spares most writes a look at every file.
MOST_WRITERS = 16  # processes that may fill one folder at once


class DiskCache:
    """Entries have a checksum. Above `limit` bytes, those that have gone unused the longest are deleted.

    A key is anything whose `repr` says all that decides the entry.
    """

    def __init__(self, folder: Path, limit: float = math.inf) -> None:
        self.folder, self.limit = folder, limit
        self._room = 0.0  # bytes that may be written before the folder is measured again

    @staticmethod
    def of_user(name: str, limit: float) -> "DiskCache":
        return _shared(user_cache_path("pano_stereo_depth") / name, limit)

    def read(self, key: object) -> bytes | None:
        path = self._path(key)
        try:
            with path.open("rb", buffering=0) as file:
                checksum = file.read(CHECKSUM_BYTES)
                content = file.readall()
        except OSError:
            return None
        if checksum != _checksum(path, content):
            return None
        with suppress(OSError):
            path.touch()
        return content

    def write(self, key: object, content: bytes | memoryview) -> None:
        size, path = CHECKSUM_BYTES + len(content), self._path(key)
        if size > self.limit:
            return
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._make_room(size)
            with atomic_path(path) as scratch, scratch.open("wb") as file:
                file.write(_checksum(path, content))
                file.write(content)

    def arrays(self, key: object, compute: Callable[[], Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
        """The stored arrays, or else those that `compute` gives, which are then stored."""
        if (content := self.read(key)) is not None:
            return dict(np.load(io.BytesIO(content)))
        arrays, file = dict(compute()), io.BytesIO()
        np.savez(file, **arrays)  # type: ignore[arg-type]
        self.write(key, file.getbuffer())
        return arrays

    def _path(self, key: object) -> Path:
        return self.folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.entry"

    def _make_room(self, size: int) -> None:
        self._room -= size
        if self._room >= 0 or self.limit == math.inf:
            return
        entries = sorted((path.stat().st_mtime_ns, path.stat().st_size, path) for path in self.folder.glob("*.entry"))
        total = size + sum(entry_size for _, entry_size, _ in entries)
        for _, entry_size, path in entries:
            if total <= TRIMMED_SHARE * self.limit:
                break
            path.unlink(missing_ok=True)
            total -= entry_size
        # Other processes write here too, so one never counts on more than a part of what is free.
        self._room = min(self.limit - total, (1 - TRIMMED_SHARE) * self.limit) / MOST_WRITERS


@cache
def _shared(folder: Path, limit: float) -> DiskCache:
    return DiskCache(folder, limit)


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    """It covers the name too, so that neither zeros nor another entry's bytes can pass."""
    return zlib.crc32(content, zlib.crc32(path.name.encode())).to_bytes(CHECKSUM_BYTES, "little")
