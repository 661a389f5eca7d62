"""Folders that hold both cameras' pictures, with their calibration and their times."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depth_core.errors import InputError

from .shots import FIRST_STAMP

# Since 1970: nanoseconds, as in EuRoC, or seconds with a fraction.
TIME_AS_NAME = re.compile(r"1\d{18}|1\d{9}\.\d+")


class PairLayout(NamedTuple):
    left: str  # the view's folder
    right: str
    colour: bool | None = None  # whether KITTI's calibration calls them its colour pair, if the layout tells


PAIR_LAYOUTS = (
    PairLayout("left", "right"),
    PairLayout("image_2", "image_3", colour=True),
    PairLayout("image_02/data", "image_03/data", colour=True),
    PairLayout("image_0", "image_1", colour=False),
    PairLayout("image_00/data", "image_01/data", colour=False),
    PairLayout("cam0/data", "cam1/data"),
    PairLayout("mav0/cam0/data", "mav0/cam1/data"),
    PairLayout("cam0", "cam1"),
)


def layout_of(folder: Path) -> PairLayout | None:
    return next(
        (each for each in PAIR_LAYOUTS if (folder / each.left).is_dir() and (folder / each.right).is_dir()), None
    )


def own_calibration(folder: Path) -> list[Path]:
    """Its files, where Middlebury, KITTI or EuRoC keep them."""
    places = [[folder / "calib.txt"]]
    if layout := layout_of(folder):
        places.append([folder.resolve().parent / "calib_cam_to_cam.txt"])
        places.append([(folder / side).parent / "sensor.yaml" for side in (layout.left, layout.right)])
    return next((files for files in places if all(file.is_file() for file in files)), [])


def stamps_of(files: Sequence[Path], times_files: Sequence[Path], rate: float) -> dict[Path, int]:
    """Of one camera's pictures: from the first of the files of times that exists, their names, or the rate."""
    if times_file := next((path for path in times_files if path.is_file()), None):
        stamps = _stamps_in(times_file, len(files))
    elif all(TIME_AS_NAME.fullmatch(file.stem) for file in files):
        stamps = [round(Fraction(file.stem) * (10**9 if "." in file.stem else 1)) for file in files]
    else:
        stamps = [FIRST_STAMP + round(index * 1e9 / rate) for index in range(len(files))]
    return dict(zip(files, stamps, strict=True))


def _stamps_in(path: Path, frames: int) -> list[int]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        stamps = [_stamp_from(line.strip()) for line in lines if line.strip()]
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} must hold one time on each line: {error}") from error
    if len(stamps) != frames:
        raise InputError(f"{path} has {len(stamps)} times for {frames} frames: make them agree, or remove it")
    if not all(0 <= stamp < 2**31 * 10**9 for stamp in stamps):
        raise InputError(f"{path} has a time that ROS cannot hold: give seconds, or dates with times of day")
    return stamps


def _stamp_from(text: str) -> int:
    """KITTI's raw sequences give a date and time, and its odometry ones seconds from the start."""
    if ":" in text:
        return int(np.datetime64(text, "ns").astype(int))
    return FIRST_STAMP + round(float(text) * 1e9)
