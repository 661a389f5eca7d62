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


def black_poles(rgb: np.ndarray) -> np.ndarray:
    """The output pixels that the camera left black, in each column from a pole that is black all round."""
    hidden = NOTHING_HIDDEN.copy()
    for downwards in (slice(None), slice(None, None, -1)):
        if rgb[downwards][0].max() < DARKEST_SCENE:
            sampled = cv2.resize(rgb, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_NEAREST_EXACT)
            is_black = cv2.inRange(sampled, np.zeros(3), np.full(3, DARKEST_SCENE - 1)) > 0
            hidden[downwards] |= np.logical_and.accumulate(is_black[downwards])
    return hidden


def read_mask(path: Path) -> np.ndarray:
    """The output pixels that it hides."""
    picture = as_rgb(read_picture(path))[0].max(2)
    hidden = cv2.resize(picture, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA) <= picture.max() / 2
    if hidden.all():
        raise InputError(f"the mask {path} is all black, and would hide everything: paint the scene white")
    return hidden
