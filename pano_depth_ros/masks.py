"""The parts of a panorama that do not show the scene."""

from functools import reduce

import cv2
import numpy as np

from .networks.conventions import CAMERA

DARKEST_SCENE = 6  # grey levels


def black_poles(rgb: np.ndarray) -> np.ndarray:
    """The output pixels that the camera left black, in each column from a pole that is black all round."""
    hidden = np.zeros((CAMERA.height, CAMERA.width), bool)
    for downwards in (slice(None), slice(None, None, -1)):
        if rgb[downwards][0].max() < DARKEST_SCENE:
            sampled = cv2.resize(rgb, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_NEAREST_EXACT)
            is_black = reduce(np.maximum, cv2.split(sampled)) < DARKEST_SCENE
            hidden[downwards] |= np.logical_and.accumulate(is_black[downwards])
    return hidden
