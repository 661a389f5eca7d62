"""The folder that a command writes into. The command deletes or replaces only what it wrote there itself.

A hidden journal lists each file that was written, with its size and time. Any other file is the user's, and so is one
that has changed since, or has been moved and linked to.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

from ..errors import InputError
from .atomic import SCRATCH_PREFIX, atomic_path

JOURNAL = ".psdepth-written.jsonl"


@dataclass(frozen=True)
class WrittenFile:
    name: str  # within the folder
    command: str
    size: int | None = None  # None while it is still growing
    modified: int | None = None  # nanoseconds
    ending: str = ""  # in hexadecimal, what a growing file will end with once it is whole

    def is_still(self, path: Path) -> bool:
        status = path.lstat()
        if self.size is not None:
            return (self.size, self.modified) == (status.st_size, status.st_mtime_ns)
        # A crash left it unfinished, so a whole file in its place is someone else's.
        ending = bytes.fromhex(self.ending)
        with path.open("rb") as file:
            file.seek(max(status.st_size - len(ending), 0))
            return status.st_size <= len(ending) or file.read() != ending


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    command: str

    def check(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse unless these files and folders hold only the command's own results, and none of its inputs."""
        existing = next(folder for folder in (self.path, *self.path.absolute().parents) if folder.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
            raise InputError(f"{existing} is not a folder that can be written to: choose another folder")
        own = self._own_files()
        sources = {source.resolve() for source in inputs}
        holding_sources = sources.union(*(source.parents for source in sources))
        for name in names:
            target = (self.path / name).resolve()
            if target in holding_sources or not sources.isdisjoint(target.parents):
                raise InputError(f"the output {self.path / name} would replace an input: choose another folder")
            for file in [*self._files_at(name), *self._files_above(name)]:
                if file not in own:
                    raise InputError(
                        f"{self.path / file} is not a result of this command, or has changed since, "
                        "and so is not replaced: move it, or choose another folder"
                    )

    def results(self, names: Iterable[str] = (".",)) -> list[str]:
        """The command's earlier files, at or under these names."""
        names = list(names)
        return [file for file in self._own_files() if any(PurePosixPath(file).is_relative_to(name) for name in names)]

    def clear(self, names: Iterable[str] = (".",)) -> None:
        """Delete those files, and the folders that this leaves empty.

        A subfolder that also holds a file of the user's stays whole: labels are of no use without their pictures.
        """
        outdated = self.results(names)
        shared = self._shared_subfolders(outdated)
        self.delete(file for file in outdated if PurePosixPath(file).parent not in shared)

    def delete(self, results: Iterable[str]) -> None:
        """Delete some of `results`, wherever they lie, and the folders that this leaves empty."""
        self.path.mkdir(parents=True, exist_ok=True)
        for file in sorted(self._own_files().intersection(results)):
            (self.path / file).unlink()
            for folder in list(PurePosixPath(file).parents)[:-1]:
                with suppress(OSError):
                    (self.path / folder).rmdir()
        kept = [entry for entry in self._journal().values() if os.path.lexists(self.path / entry.name)]
        with atomic_path(self.path / JOURNAL) as scratch:
            scratch.write_text("".join(map(_line, kept)))

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a scratch path, which becomes the file once the block succeeds. `check` the name first."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            yield scratch
            self._record(name, scratch)

    def write(self, name: str, content: bytes | str) -> None:
        with self.writing(name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

    @contextmanager
    def streaming(self, name: str, ending: bytes, *companions: str) -> Iterator[None]:
        """For a file that grows in place, and those written at its end. It is known as ours even after a crash."""
        self._append(WrittenFile(name, self.command, ending=ending.hex()))
        try:
            yield
        finally:
            for file in (name, *companions):
                if (self.path / file).exists():
                    self._record(file, self.path / file)

    def _record(self, name: str, file: Path) -> None:
        status = file.lstat()
        self._append(WrittenFile(name, self.command, status.st_size, status.st_mtime_ns))

    def _append(self, entry: WrittenFile) -> None:
        """Several processes may append at once."""
        with (self.path / JOURNAL).open("a") as journal:
            journal.write(_line(entry))

    def _journal(self) -> dict[str, WrittenFile]:
        entries, path = {}, self.path / JOURNAL
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(ValueError, TypeError):  # A crash may have cut a line short.
                entry = WrittenFile(**json.loads(line))
                if not os.path.isabs(entry.name) and ".." not in entry.name.split("/"):  # noqa: PTH117
                    entries[entry.name] = entry
        return entries

    def _own_files(self) -> set[str]:
        own, root = set(), self.path.resolve()
        for entry in self._journal().values():
            path = root / entry.name
            with suppress(OSError, ValueError):
                if entry.command == self.command and path.resolve() == path and entry.is_still(path):
                    own.add(entry.name)
        return own

    def _shared_subfolders(self, files: Iterable[str]) -> set[PurePosixPath]:
        own, shared = self._own_files(), set()
        for folder in {PurePosixPath(file).parent for file in files} - {PurePosixPath()}:
            names = (path.name for path in (self.path / folder).iterdir() if not path.is_dir())
            if any(str(folder / name) not in own and not name.startswith(SCRATCH_PREFIX) for name in names):
                shared.add(folder)
        return shared

    def _files_above(self, name: str) -> list[str]:
        """Those that lie where the name needs a folder."""
        return [str(folder) for folder in list(PurePosixPath(name).parents)[:-1] if (self.path / folder).is_file()]

    def _files_at(self, name: str) -> list[str]:
        """Links count as files, and are not followed."""
        path = self.path / name
        if path.is_dir() and not path.is_symlink():
            found = [inner for inner in path.rglob("*") if inner.is_symlink() or not inner.is_dir()]
        else:
            found = [path] if os.path.lexists(path) else []
        return [file.relative_to(self.path).as_posix() for file in found if not file.name.startswith(SCRATCH_PREFIX)]


def _line(entry: WrittenFile) -> str:
    return json.dumps(asdict(entry)) + "\n"
