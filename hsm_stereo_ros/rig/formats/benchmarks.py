"""Middlebury's and KITTI's calib.txt. Both describe rectified pairs."""

import re
from typing import NamedTuple

import numpy as np

from depth_core.errors import InputError

from ..calibration import Calibration, Projection
from .fields import Fields

DOFFS_TOLERANCE = 0.5  # pixels by which Middlebury's `doffs` may differ from what its cameras give
# Most of KITTI's files give no size. Its own cameras are known by fx and cx, and their pictures are 1224 to 1242 wide.
KITTI_FX, KITTI_CX, KITTI_WIDTH = (707, 722), (600, 610), 1233


class KittiKeys(NamedTuple):
    left: str
    right: str
    size: str = ""


KITTI_GREY = [KittiKeys("p0", "p1"), KittiKeys("p_rect_00", "p_rect_01", size="s_rect_00")]
KITTI_COLOUR = [KittiKeys("p2", "p3"), KittiKeys("p_rect_02", "p_rect_03", size="s_rect_02")]


def is_middlebury(lines: Fields) -> bool:
    return _has_numbers(lines, "cam0")


def is_kitti(lines: Fields) -> bool:
    """OpenCV's P1 and P2 may be written like KITTI's, but come without these."""
    return any(_has_numbers(lines, key) for key in ("p0", "p3", "p_rect_00", "p_rect_02"))


def _has_numbers(lines: Fields, key: str) -> bool:
    return bool(re.match(r"\[? *[-+.\d]", lines.word(key)))


def middlebury(lines: Fields) -> Calibration:
    left, right = (np.column_stack([lines.matrix(key, 3, 3), np.zeros(3)]) for key in ("cam0", "cam1"))
    right[0, 3] = -right[0, 0] * lines.number("baseline") / 1000  # It is given in millimetres.
    cx_difference = right[0, 2] - left[0, 2]
    if "doffs" in lines and abs(lines.number("doffs") - cx_difference) > DOFFS_TOLERANCE:
        raise InputError(f"doffs in {lines.path} is not cam1's cx less cam0's ({cx_difference:g}): correct one of them")
    size = (lines.whole("width"), lines.whole("height")) if "width" in lines else None
    max_disparity = lines.whole("ndisp") if "ndisp" in lines else None
    if size and max_disparity == size[0]:  # ETH3D's files give the image's width as ndisp, which bounds nothing.
        max_disparity = None
    return Calibration(Projection(left, size), Projection(right, size), max_disparity)


def kitti(lines: Fields, colour: bool) -> Calibration:
    """A file holds two rigs: `colour` tells which one took the pictures."""
    rigs = KITTI_COLOUR + KITTI_GREY if colour else KITTI_GREY + KITTI_COLOUR
    keys = next((keys for keys in rigs if keys.left in lines), rigs[0])
    size = lines.size(keys.size) if keys.size in lines else None
    left, right = (Projection(lines.matrix(key, 3, 4), size) for key in (keys.left, keys.right))
    fx, _, cx, _ = left.matrix[0]
    is_kittis_own = size is None and KITTI_FX[0] < fx < KITTI_FX[1] and KITTI_CX[0] < cx < KITTI_CX[1]
    return Calibration(left, right, likely_width=KITTI_WIDTH if is_kittis_own else None)
