"""What stereoCalibrate and stereoRectify give, saved with OpenCV's FileStorage in one file or two."""

from collections.abc import Sequence

import cv2
import numpy as np

from depth_core.errors import InputError

from ..calibration import Calibration, Projection
from ..lens import EQUIDISTANT_TERMS, Lens
from ..rectification import RawRig
from .camera_info import DISTORTION_COUNTS
from .fields import Fields

# OpenCV fixes no names. These are its samples' and its functions' own, and their usual variations.
MATRIX = "m", "k", "cm", "cameramatrix", "mtx"
DISTORTION = "d", "distcoeffs", "dist", "distortion", "distortioncoefficients"
ROTATION, PROJECTION = ("r",), ("p",)
SIDES = ("1", "l", "left"), ("2", "r", "right")


def is_opencv(fields: Fields) -> bool:
    fields = _merged([fields])
    names = [_key(fields, stems, 0) for stems in (MATRIX, PROJECTION)] + ["t" if "r" in fields else None]
    return any(isinstance(fields.values.get(name or ""), dict | list) for name in names)


def opencv(files: Sequence[Fields]) -> Calibration:
    fields = _merged(files)
    size = _size(fields)
    has_lenses = _key(fields, MATRIX, 0) is not None
    if _key(fields, PROJECTION, 0) and (_key(fields, ROTATION, 0) or not has_lenses or "t" not in fields):
        left, right = (
            Projection(
                fields.matrix(_needed(fields, PROJECTION, side), 3, 4),
                size,
                _lens(fields, side, fields.matrix(_needed(fields, ROTATION, side), 3, 3)) if has_lenses else None,
            )
            for side in (0, 1)
        )
        return Calibration(left, right, expects_raw=has_lenses)
    if not has_lenses or "t" not in fields:
        raise InputError(
            f"{fields.path} is a part of an OpenCV stereo calibration, which needs P1 and P2, or M1, D1, M2, D2, R "
            "and T: give its intrinsics and its extrinsics file together"
        )
    turn = fields.numbers("r", 9, 3)
    rotation = turn.reshape(3, 3) if len(turn) == 9 else cv2.Rodrigues(turn)[0]
    first, second = (_lens(fields, side, np.eye(3)) for side in (0, 1))
    return RawRig(first, second, rotation, fields.numbers("t", 3), size).left_first().calibration()


def _merged(files: Sequence[Fields]) -> Fields:
    values = {str(key).replace("_", ""): value for fields in files for key, value in fields.values.items()}
    return Fields(" and ".join(str(fields.path) for fields in files), values)


def _key(fields: Fields, stems: Sequence[str], side: int) -> str | None:
    return fields.first_of(*(name for stem in stems for mark in SIDES[side] for name in (stem + mark, mark + stem)))


def _needed(fields: Fields, stems: Sequence[str], side: int) -> str:
    return _key(fields, stems, side) or stems[0] + SIDES[side][0]


def _size(fields: Fields) -> tuple[int, int] | None:
    for prefix in ("image", ""):
        if f"{prefix}width" in fields:
            return fields.whole(f"{prefix}width"), fields.whole(f"{prefix}height")
        if f"{prefix}size" in fields:
            return fields.size(f"{prefix}size")
    return None


def _lens(fields: Fields, side: int, rotation: np.ndarray) -> Lens:
    distortion = fields.numbers(_needed(fields, DISTORTION, side), *DISTORTION_COUNTS)
    model = fields.word("distortionmodel")
    if not model and len(distortion) == EQUIDISTANT_TERMS and distortion.any():
        raise InputError(
            f"{fields.path} has four distortion coefficients, which two models have: add `distortion_model: "
            "equidistant` if cv::fisheye made it, and otherwise `distortion_model: plumb_bob`"
        )
    return Lens(fields.matrix(_needed(fields, MATRIX, side), 3, 3), distortion, model, rotation)
