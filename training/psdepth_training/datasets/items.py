"""A sample that has been found, but not yet read, and the files that samples are made of."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.rig.pair import as_pair

from .samples import PanoSample, PanoTruth, StereoSample

PICTURES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Item:
    name: str  # its path within the data set
    split: str
    picture: Path  # the left view, or the panorama
    # Folders that may be named as a split too, though they mix training and held-out samples.
    folders: tuple[str, ...] = field(default=(), kw_only=True)
    group: str = field(default="", kw_only=True)  # Figures are reported for each group apart.

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            ValueError,
            LookupError,
            EOFError,
            RuntimeError,
            TypeError,
            zipfile.BadZipFile,
            cv2.error,
        ) as error:
            raise InputError(f"the sample {self.name} cannot be used: {error}") from error


SomeItem = TypeVar("SomeItem", bound=Item)


@dataclass(frozen=True)
class StereoItem(Item):
    right: Path
    add_truth: Callable[[StereoSample], StereoSample]
    variants: dict[str, Path] = field(default_factory=dict)  # the right view under other "exposure" or "lighting"

    def load(self) -> StereoSample:
        with self._reading():
            left, right = as_pair(read_picture(self.picture), read_picture(self.right))
            sample = self.add_truth(StereoSample(left, right, np.broadcast_to(np.float32(np.nan), left.shape[:2])))
            if any(truth is not None and truth.shape != left.shape[:2] for truth in (sample.disparity, sample.visible)):
                raise ValueError("its ground truth and its pictures differ in size")
            return sample


@dataclass(frozen=True)
class PanoItem(Item):
    read_truth: Callable[[], PanoTruth]
    truth_files: tuple[Path, ...]  # all that `read_truth` may read

    def file_versions(self) -> list[tuple[str, int, int]]:
        """The name, size and time of each of its files, which tell cheaply whether the sample has changed."""
        files = {path: path.stat() for path in (self.picture, *self.truth_files) if path.is_file()}
        return [(str(path.resolve()), status.st_size, status.st_mtime_ns) for path, status in files.items()]

    def truth(self) -> PanoTruth:
        with self._reading():
            truth = self.read_truth()
            if truth.range.ndim != 2 or truth.range.shape[1] != 2 * truth.range.shape[0]:
                raise ValueError(f"its depth has the shape {truth.range.shape}, and is not a 2:1 panorama")
            return truth

    def load(self) -> PanoSample:
        truth = self.truth()
        with self._reading():
            return PanoSample(as_rgb(read_picture(self.picture))[0], truth)


class Identity(NamedTuple):
    source: str
    view: str


class Layout(NamedTuple):
    find: Callable[[Path], Iterator[Item]]
    pattern: str
    # For a set whose pictures are known by their file names alone, in whatever folder a list has them.
    identify: Callable[[str], Identity | None] = lambda _: None


def top_folder(name: str) -> str:
    """The split of a sample in a plain folder."""
    return name.partition("/")[0] if "/" in name else "train"


def first_existing(*paths: Path) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def with_suffix(stem: Path, suffixes: tuple[str, ...]) -> Path | None:
    return first_existing(
        *(stem.with_name(stem.name + suffix) for lower in suffixes for suffix in (lower, lower.upper()))
    )
