"""A ZED's factory file, SN<serial>.conf, which describes its raw cameras in each of their modes."""

import re

import cv2
import numpy as np

from depth_core.errors import InputError

from ..calibration import Calibration
from ..lens import Lens, intrinsic_matrix
from ..rectification import RawRig
from .fields import Fields

MODES = {
    "vga": (672, 376),
    "svga": (960, 600),
    "hd": (1280, 720),
    "fhd": (1920, 1080),
    "fhd1200": (1920, 1200),
    "2k": (2208, 1242),
    "4k": (3840, 2160),
}
POLYNOMIAL_TERMS = "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"
EQUIDISTANT_TERMS = "k1", "k2", "k3", "k4"


def is_zed(text: str) -> bool:
    return bool(re.search(r"(?m)^[ \t]*\[ *left_cam_\w+ *\]", text))


def zed(sections: Fields, size: tuple[int, int] | None) -> Calibration:
    """Without a size, in its first mode."""
    modes = {mode_size: mode for mode, mode_size in MODES.items() if f"left_cam_{mode}" in sections}
    size = size or next(iter(modes), (0, 0))
    if size not in modes:
        known = " or ".join(f"{width}×{height}" for width, height in modes) or "no known size"
        raise InputError(
            f"{sections.path} is a ZED's factory file, which describes its raw cameras at {known}, but the images are "
            f"{size[0]}×{size[1]}: give raw images of that size, or the camera_info of the rectified ones"
        )
    mode, stereo = modes[size], sections.section("stereo")
    turn = np.array([stereo.number(f"{axis}_{mode}") for axis in ("rx", "cv", "rz")])
    aside = [stereo.number(stereo.first_of(f"{axis}_{mode}") or axis, 0) for axis in ("ty", "tz")]
    millimetres = np.array([-stereo.number("baseline"), *aside])
    left, right = (_lens(sections, side, mode) for side in ("left", "right"))
    return RawRig(left, right, cv2.Rodrigues(turn)[0], millimetres / 1000, size).calibration()


def _lens(sections: Fields, side: str, mode: str) -> Lens:
    camera = sections.section(f"{side}_cam_{mode}")
    matrix = intrinsic_matrix(*map(camera.number, ("fx", "fy", "cx", "cy")))
    # Later cameras have a fuller model, for all modes.
    terms = sections.section(f"{side}_disto") if f"{side}_disto" in sections else camera
    if "k4" in terms and "p1" not in terms:
        return Lens(matrix, np.array([terms.number(key) for key in EQUIDISTANT_TERMS]), "equidistant")
    distortion = [terms.number(key, None if key in ("k1", "k2") else 0) for key in POLYNOMIAL_TERMS]
    return Lens(matrix, np.array(distortion), "rational_polynomial")
