"""Each frame's result files: in the output folder for a lone frame, and otherwise in a folder of its own there."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from depth_core.files.output_folder import OutputFolder

from .shots import Footage, Shot

SHARED_NAMES = ("cloud.ply", "preview.png")  # Either command may replace the other's.

Writer = Callable[[Path], object]


class ResultFiles:
    def __init__(self, path: Path, footage: Footage, names: Sequence[str], all_names: Sequence[str]) -> None:
        """`names` are each frame's files, among `all_names` that the command can ever write."""
        self._folder = OutputFolder(path, "stereo or pano")
        self._names = names
        self._written: dict[str, None] = {}
        self._frames = 0
        if footage.is_video:
            shots = [each.name for each in path.iterdir() if each.name.isdigit()] if path.is_dir() else []
        else:
            shots = [shot.name for shot in footage.shots]
        self._is_lone = shots == [""]
        self._outdated: list[str] | None = self._earlier_results(set(shots), all_names)
        due = [_file_name(shot, name) for shot in shots for name in names]
        self._folder.check([*due, *self._outdated], footage.files)

    def write(self, shot: Shot, writers: Mapping[str, Writer]) -> None:
        """The earlier results go only once there is a new one."""
        if self._outdated is not None:
            self._folder.delete(self._outdated)
            self._outdated = None
        self._frames += 1
        for name in (name for name in self._names if name in writers):
            self._written[name] = None
            with self._folder.writing(_file_name(shot.name, name)) as scratch:
                writers[name](scratch)

    def summary(self) -> str:
        place = "" if self._is_lone else f"a folder for each of {self._frames} frames in "
        return f"wrote {', '.join(self._written)} to {place}{self._folder.path}"

    def _earlier_results(self, shots: set[str], all_names: Sequence[str]) -> list[str]:
        """Those of this sensor, and the other's that have the same place and name."""
        own = [PurePosixPath(file) for file in self._folder.results()]
        folders = {file.parent for file in own if file.name in all_names and file.name not in SHARED_NAMES}
        folders |= set(map(PurePosixPath, shots))
        return [str(file) for file in own if file.name in all_names and file.parent in folders]


def _file_name(shot: str, name: str) -> str:
    return f"{shot}/{name}" if shot else name
