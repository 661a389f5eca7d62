"""Tells whether the code of a program has changed, so that an upgrade never meets a stale compiled one."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path


@cache
def source_digest(*modules: str) -> str:
    """Of these modules, and of all that they import from their own packages or this one, however indirectly."""
    waiting = list(modules)
    packages = {name.partition(".")[0] for name in (*waiting, __name__)}
    sources: dict[str, bytes] = {}
    while waiting:
        name = waiting.pop()
        module = sys.modules.get(name)
        if name not in sources and name.partition(".")[0] in packages and module and module.__file__:
            sources[name] = Path(module.__file__).read_bytes()
            waiting += _imported_names(sources[name], module.__package__)
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


def _imported_names(source: bytes, package: str | None) -> Iterator[str]:
    """Some are modules, and the rest are things in modules."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            origin = resolve_name("." * statement.level + (statement.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in statement.names)
