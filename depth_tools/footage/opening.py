"""Makes footage of the paths that a user gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from depth_core.errors import InputError
from depth_core.files.ordering import in_natural_order
from depth_core.pictures.files import PICTURE_SUFFIXES

from .layouts import layout_of, stamps_of
from .names import paired, sides_of
from .shots import FIRST_STAMP, USUAL_RATE, Footage, Shot
from .tally import listed, warn
from .video import VIDEO_SUFFIXES, video_footage

HIGHEST_RATE = 1e6  # frames a second


def open_footage(paths: Sequence[Path], stride: int, rate: float | None = None, pairs: bool = False) -> Footage:
    """One or two pictures, videos or folders. With `pairs`, one folder may hold both cameras' pictures.

    A `rate` says that the frames' times matter, and serves for a folder that has no file of them.
    """
    if stride < 1:
        raise InputError(f"--stride must be at least 1, not {stride}")
    if rate is not None and not 1 / HIGHEST_RATE < rate < HIGHEST_RATE:
        raise InputError(f"--rate must be above 0, not {rate}")
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    kinds = [_kind_of(path) for path in paths]
    if kinds[0] != kinds[-1]:
        raise InputError(f"{paths[0]} is a {kinds[0]}, but {paths[1]} is a {kinds[1]}: give two of one kind")
    if kinds[0] == "video":
        return video_footage(paths, stride)
    if kinds[0] == "picture":
        return Footage([Shot("", FIRST_STAMP, tuple(paths))], 1, paths)

    views = _views_in(paths, pairs)
    frames = _pairs_of(*views) if len(views) == 2 else [(file,) for file in views[0]]
    times_files = [paths[0] / "times.txt", views[0][0].parent.parent / "timestamps.txt"][: len(views)]
    stamps = stamps_of(views[0], times_files if rate else [], rate or USUAL_RATE)
    return _folder_footage(frames[::stride], stamps)


def _kind_of(path: Path) -> str:
    return "folder" if path.is_dir() else "video" if path.suffix.lower() in VIDEO_SUFFIXES else "picture"


def _views_in(folders: Sequence[Path], pairs: bool) -> Sequence[list[Path]]:
    """Each camera's files."""
    if pairs and len(folders) == 1 and (layout := layout_of(folders[0])):
        folders = [folders[0] / layout.left, folders[0] / layout.right]
    files = [_pictures_in(folder) for folder in folders]
    is_one_folder = folders[0].samefile(folders[-1])
    return (sides_of(files[0]) if pairs and is_one_folder else None) or files


def _pictures_in(folder: Path) -> list[Path]:
    visible = [path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir()]
    if pictures := in_natural_order(path for path in visible if path.suffix.lower() in PICTURE_SUFFIXES):
        return pictures
    raise InputError(
        f"{folder} has no JPEG, PNG, TIFF or WebP pictures: give the folder that holds them, or one video's own name"
    )


def _pairs_of(lefts: list[Path], rights: list[Path]) -> Sequence[tuple[Path, ...]]:
    if not (pairs := paired(lefts, rights)):
        raise InputError(
            f"no names pair up, such as {lefts[0]} and {rights[0]}: give both views of a frame the same name or number"
        )
    used = {file for pair in pairs for file in pair}
    if alone := [str(file) for file in (*lefts, *rights) if file not in used]:
        warn(f"left out, since no picture of the other camera has their names: {listed(alone)}")
    return pairs


def _folder_footage(frames: Sequence[tuple[Path, ...]], stamps: Mapping[Path, int]) -> Footage:
    stems = Counter(files[0].stem for files in frames)
    shots = [
        Shot(files[0].stem if stems[files[0].stem] == 1 else files[0].name, stamps[files[0]], files) for files in frames
    ]
    return Footage(shots, len(shots), [file for files in frames for file in files])
