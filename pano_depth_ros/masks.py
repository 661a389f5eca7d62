"""The parts of a panorama that do not show the scene."""

from pathlib import Path

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture

from .networks.conventions import CAMERA

NOTHING_HIDDEN = np.zeros((CAMERA.height, CAMERA.width), bool)
DARKEST_SCENE = 6  # grey levels
SAMPLED_COLUMNS = 64


def black_poles(rgb: np.ndarray) -> np.ndarray:
    """The output rows, from either pole, that the camera left black all round."""
    rows = (np.arange(CAMERA.height) + 0.5) * len(rgb) // CAMERA.height
    brightest = rgb[:, :: max(rgb.shape[1] // SAMPLED_COLUMNS, 1)].max((1, 2))
    is_black = brightest[rows.astype(int)] < DARKEST_SCENE
    from_the_top = np.logical_and.accumulate(is_black)
    from_the_bottom = np.logical_and.accumulate(is_black[::-1])[::-1]
    return from_the_top | from_the_bottom


def read_mask(path: Path) -> np.ndarray:
    """The output pixels that it hides."""
    picture = as_rgb(read_picture(path))[0].max(2)
    hidden = cv2.resize(picture, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA) <= picture.max() / 2
    if hidden.all():
        raise InputError(f"the mask {path} is all black, and would hide everything: paint the scene white")
    return hidden
