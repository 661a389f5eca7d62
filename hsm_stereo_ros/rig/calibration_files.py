"""Calibration files as people have them: Middlebury's, KITTI's, and a pair of ROS camera_info YAML files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from depth_core.errors import InputError

from .calibration import Projection

LARGEST_FILE = 1 << 20  # bytes
DOFFS_TOLERANCE = 0.5  # pixels by which Middlebury's `doffs` may differ from what its cameras give


class KittiKeys(NamedTuple):
    left: str
    right: str
    size: str | None = None


KITTI_GREY = [KittiKeys("p0", "p1"), KittiKeys("p_rect_00", "p_rect_01", size="s_rect_00")]
KITTI_COLOUR = [KittiKeys("p2", "p3"), KittiKeys("p_rect_02", "p_rect_03", size="s_rect_02")]


@dataclass(frozen=True)
class CalibrationFile:
    left: Projection
    right: Projection
    max_disparity: int | None = None


def read_calibration(paths: Sequence[Path], colour: bool) -> CalibrationFile:
    """KITTI's files hold two rigs: `colour` tells which one took the pictures."""
    if len(paths) == 2:
        return CalibrationFile(_ros_projection(paths[0]), _ros_projection(paths[1]))
    if len(paths) != 1:
        raise InputError("give one calibration file, or the left and then the right camera_info YAML")
    entries = _Entries(paths[0])
    if "cam0" in entries:
        return _middlebury(entries)
    kitti_rigs = KITTI_COLOUR + KITTI_GREY if colour else KITTI_GREY + KITTI_COLOUR
    for keys in kitti_rigs:
        if keys.left in entries:
            return _kitti(entries, keys)
    if "projection_matrix" in entries:
        raise InputError(f"{paths[0]} describes one camera: give --calib twice, with the left and then the right file")
    raise InputError(f"{paths[0]} is not a Middlebury (cam0=...), KITTI (P0: ...) or ROS camera_info calibration")


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is too large to be a calibration file")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read the calibration {path} as UTF-8 text: {error}") from error


class _Entries(dict[str, list[str]]):
    """The values given for each key, in lines of `key=value` or `key: value`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for line in _text(path).splitlines():
            if entry := re.match(r"\s*(\w+)\s*[=:]([^#]*)", line):
                key, value = entry.groups()
                self.setdefault(key.lower(), []).append(value.strip())

    def numbers(self, key: str, count: int) -> np.ndarray:
        values = self.get(key, [])
        if len(set(values)) != 1:
            raise InputError(f"{self.path} must give {key} once, but has {values or 'none'}")
        try:
            numbers = np.array(re.findall(r"[^\s\[\];,]+", values[0]), float).reshape(count)
        except ValueError:
            numbers = np.array([np.nan])
        if not np.isfinite(numbers).all():
            raise InputError(f"{key} in {self.path} must be {count} number(s) with decimal points, not {values[0]!r}")
        return numbers

    def matrix(self, key: str, rows: int, columns: int) -> np.ndarray:
        return self.numbers(key, rows * columns).reshape(rows, columns)

    def number(self, key: str) -> float:
        return float(self.numbers(key, 1)[0])

    def size(self, key: str) -> tuple[int, int]:
        width, height = self.numbers(key, 2)
        return round(width), round(height)


def _kitti(entries: _Entries, keys: KittiKeys) -> CalibrationFile:
    size = entries.size(keys.size) if keys.size and keys.size in entries else None
    left, right = (Projection(entries.matrix(key, 3, 4), size) for key in (keys.left, keys.right))
    return CalibrationFile(left, right)


def _middlebury(entries: _Entries) -> CalibrationFile:
    left, right = (np.column_stack([entries.matrix(key, 3, 3), np.zeros(3)]) for key in ("cam0", "cam1"))
    right[0, 3] = -right[0, 0] * entries.number("baseline") / 1000  # It is given in millimetres.
    cx_difference = right[0, 2] - left[0, 2]
    if "doffs" in entries and abs(entries.number("doffs") - cx_difference) > DOFFS_TOLERANCE:
        raise InputError(
            f"doffs in {entries.path} is not cam1's cx less cam0's ({cx_difference:g}): correct one of them"
        )
    size = (round(entries.number("width")), round(entries.number("height"))) if "width" in entries else None
    max_disparity = round(entries.number("ndisp")) if "ndisp" in entries else None
    if size and max_disparity == size[0]:  # ETH3D's files give the image's width as ndisp, which bounds nothing.
        max_disparity = None
    return CalibrationFile(Projection(left, size), Projection(right, size), max_disparity)


def _ros_projection(path: Path) -> Projection:
    try:
        info = yaml.safe_load(_text(path))
        matrix = np.array(info["projection_matrix"]["data"], float).reshape(3, 4)
        return Projection(matrix, (int(info["image_width"]), int(info["image_height"])))
    except InputError:
        raise
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        needed = "image_width, image_height and 12 numbers in projection_matrix"
        reason = " ".join(str(error).split())  # on one line
        raise InputError(f"{path} is not a ROS camera_info file with {needed}: {reason}") from error
