"""One camera's CameraInfo, as ROS's calibrator saves it or as `ros2 topic echo` prints it."""

from typing import NamedTuple

import numpy as np

from ..calibration import Projection, lens_of
from .fields import Fields

DISTORTION_COUNTS = 0, 4, 5, 8, 12, 14


class Keys(NamedTuple):
    width: str
    height: str
    k: str
    d: str
    r: str
    p: str


SAVED = Keys(
    "image_width",
    "image_height",
    "camera_matrix",
    "distortion_coefficients",
    "rectification_matrix",
    "projection_matrix",
)
ECHOED = Keys("width", "height", "k", "d", "r", "p")


def is_camera_info(fields: Fields) -> bool:
    return SAVED.p in fields or (ECHOED.p in fields and ECHOED.width in fields)


def camera_info(fields: Fields) -> Projection:
    keys = SAVED if SAVED.p in fields else ECHOED
    lens = None
    if keys.k in fields:
        distortion = fields.numbers(keys.d, *DISTORTION_COUNTS) if keys.d in fields else np.zeros(0)
        rotation = fields.numbers(keys.r, 9) if keys.r in fields else np.zeros(9)
        lens = lens_of(fields.numbers(keys.k, 9), distortion, fields.word("distortion_model"), rotation)
    whole = Projection(fields.matrix(keys.p, 3, 4), (fields.whole(keys.width), fields.whole(keys.height)), lens)
    roi = fields.section("roi") if "roi" in fields else Fields(fields.path, {})
    return whole.as_delivered(
        [roi.whole(key, 0) for key in ("x_offset", "y_offset")],
        [roi.whole(key, 0) for key in ("width", "height")],
        [fields.whole(key, 0) for key in ("binning_x", "binning_y")],
    )
