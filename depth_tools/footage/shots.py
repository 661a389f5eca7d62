"""Frames from files, whatever holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depth_core.pictures.files import read_picture
from depth_core.pictures.photo_sphere import PhotoSphere, read_photo_sphere

FIRST_STAMP = 1_000_000_000  # ROS takes a stamp of zero for "none".
USUAL_RATE = 10.0  # frames a second, where nothing gives their times


@dataclass(frozen=True)
class Shot:
    """One moment: a left and a right view, or one picture."""

    name: str  # empty if it is the only one
    stamp: int  # nanoseconds
    sources: tuple[Path | np.ndarray, ...]  # files that are still to be read, or a video's RGB

    def pictures(self) -> list[np.ndarray]:
        return [read_picture(source) if isinstance(source, Path) else source for source in self.sources]

    def photo_sphere(self) -> PhotoSphere:
        (source,) = self.sources
        return read_photo_sphere(source) if isinstance(source, Path) else PhotoSphere(source)


@dataclass(frozen=True)
class Footage:
    shots: Iterable[Shot]  # A video's can be taken only once.
    count: int  # as far as a video's header tells
    files: Sequence[Path]
    is_video: bool = False
