"""Splits that are given as text files."""

import sys
from collections import Counter
from pathlib import Path, PureWindowsPath

from depth_core.errors import InputError

from .items import Item, Layout


def listed_items(items: list[Item], layout: Layout, root: Path, path: Path) -> list[Item]:
    """Each line starts with a sample's name, or with the path of its picture, as in UniFuse's and 3D60's lists."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read the list of samples {path} as UTF-8 text: {error}") from error
    index = _Index(items, layout, root)
    left_out = Counter[str]()
    chosen: dict[str, Item] = {}
    for number, line in enumerate((line.strip().replace("\\", "/") for line in lines), 1):
        if not line:
            continue
        if found := index.samples_on(line):
            chosen |= {item.name: item for item in found}
        elif source := index.absent_source(line):
            left_out[source] += 1
        else:
            raise InputError(
                f"line {number} of {path} lists {line[:150]!r}, which is not there. "
                f"Samples have names such as {items[0].name!r}"
            )
    for source, count in left_out.items():
        print(f"warning: {root} has nothing from {source}, so {count} lines of {path} are left out", file=sys.stderr)
    if not chosen:
        raise InputError(f"{path} lists no samples that are in {root}")
    return list(chosen.values())


class _Index:
    def __init__(self, items: list[Item], layout: Layout, root: Path) -> None:
        self._identify = layout.identify
        self._by_path = {item.picture.relative_to(root).as_posix(): item for item in items}
        self._by_path |= {item.name: item for item in items}
        identities = ((self._identify(item.picture.name), item) for item in reversed(items))
        self._by_identity = {identity: item for identity, item in identities if identity}
        self._sources = {identity.source for identity in self._by_identity}

    def samples_on(self, line: str) -> list[Item]:
        words = _words(line)
        if views := [(word, identity) for word in words if (identity := self._identify(word.rpartition("/")[2]))]:
            found = (self._at(word) or self._by_identity.get(identity) for word, identity in views)
            return [item for item in found if item]
        item = self._at(line.strip('"')) or self._at(words[0])
        return [item] if item else []

    def absent_source(self, line: str) -> str | None:
        """Lists cover all of a set's sources, which are downloaded one by one."""
        identity = next(filter(None, (self._identify(word.rpartition("/")[2]) for word in _words(line))), None)
        return identity.source if identity and identity.source not in self._sources else None

    def _at(self, path: str) -> Item | None:
        """An absolute path is from the machine where the list was made, so only its end counts."""
        parts = [part for part in path.split("/") if part not in ("", ".")]
        for start in range(len(parts) if PureWindowsPath(path).root else 1):
            end = "/".join(parts[start:]) or "."
            if item := self._by_path.get(end) or self._by_path.get(end.rpartition(".")[0]):
                return item
        return None


def _words(line: str) -> list[str]:
    return [word.strip('"') for word in line.split()]
