"""A user's picture of what hides the scene."""

from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .arrays import as_rgb
from .files import read_picture


class Mask:
    """It is black or transparent where the scene is hidden, and is stretched to the size that is asked for."""

    def __init__(self, path: str) -> None:
        self._shown = np.full((1, 1), 255, np.uint8)
        self._hidden = np.zeros((1, 1), bool)  # at the last size
        if not path:
            return
        picture = read_picture(Path(path).expanduser(), transparent_as_black=True)
        brightness = as_rgb(picture)[0].max(2)
        if not brightness.any():
            raise InputError(f"the mask {path} is all black, and would hide everything: paint the scene white")
        self._shown = np.where(brightness > brightness.max() / 2, np.uint8(255), np.uint8(0))

    def hidden(self, height: int, width: int) -> np.ndarray:
        """Callers share the array."""
        hidden = self._hidden
        if hidden.shape != (height, width):
            hidden = cv2.resize(self._shown, (width, height), interpolation=cv2.INTER_AREA) < 128
            hidden.flags.writeable = False
            self._hidden = hidden
        return hidden
