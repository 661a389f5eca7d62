"""The reference page's tables of recipe keys."""

import json
from collections.abc import Iterator

from depth_core.settings import Settings

from ..datasets.source import Source
from ..tasks.interface import Options, Phase
from ..tasks.registry import Architecture, architectures
from .checking import RENAMED_KEYS
from .recipe import Recipe


def recipe_tables() -> Iterator[str]:
    """Lines of Markdown: the keys that every architecture has, and then each one's own."""
    yield from _table("Key", _rows(Recipe))
    yield from _table("Key of a set in `data` or `validation`", _rows(Source))
    yield from _table("Key of a phase", _rows(Phase))
    for architecture in architectures().values():
        yield from _own_keys(architecture)


def _own_keys(architecture: Architecture) -> Iterator[str]:
    task = architecture.task
    augmentations = ", ".join(f"`{name}`" for name in task.augmentations) or "nothing"
    yield f"### {architecture.name}\n"
    yield f"`without` may name {augmentations}.\n"
    rows = [
        *_rows(task.options_type, Options),
        *_rows(task.source_type, Source, "data.N."),
        *_rows(task.phase_type, Phase, "phases.N."),
    ]
    if rows:
        yield from _table("Its own key", rows)


def _table(title: str, rows: list[str]) -> list[str]:
    return [f"| {title} | Default | Meaning |", "|---|---|---|", *rows, ""]


def _rows(group: type[Settings], inherited: type[Settings] = Settings, place: str = "") -> list[str]:
    earlier_names = {new: old for old, new in RENAMED_KEYS.items()}
    rows = []
    for name, field in group.model_fields.items():
        if field.description and name not in inherited.model_fields:
            default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
            synonym = f" It may also be written `{earlier_names[name]}`." if name in earlier_names else ""
            rows.append(f"| `{place}{name}` | {default} | {field.description}{synonym} |")
    return rows
