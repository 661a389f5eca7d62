"""Writes that a crash cannot leave half done."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = ".psdepth-unfinished-"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block succeeds."""
    scratch = path.with_name(f"{SCRATCH_PREFIX}{threading.get_native_id()}.{path.name}")
    try:
        scratch.touch()
        usual_mode = scratch.stat().st_mode
        yield scratch
        if scratch.stat().st_mode != usual_mode:  # safetensors ignores the umask, and lets only the owner read.
            scratch.chmod(usual_mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
