"""Compares two pictures that are aligned."""

from functools import reduce

import cv2
import numpy as np

SLACK = np.ones((3, 3), np.uint8)  # pixels by which two pictures may be out of line
CHANGE = 12  # levels of any one colour
SPECK = np.ones((2, 2), np.uint8)
RIM = np.ones((5, 5), np.uint8)
GAP = np.ones((7, 7), np.uint8)  # A thing that has come may match what it hides here and there.


def exposed_as(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The median passes over what has changed."""
    ratios = (other[::8, ::8] + np.float32(1)) / (picture[::8, ::8] + np.float32(1))
    gains = np.median(ratios.reshape(ratios.shape[0] * ratios.shape[1], -1), 0)
    return cv2.transform(picture, np.diag(gains))


def changed(picture: np.ndarray, earlier: np.ndarray, compared: np.ndarray) -> np.ndarray:
    earlier = exposed_as(earlier, picture)
    beyond = cv2.max(
        cv2.subtract(picture, cv2.dilate(earlier, SLACK)), cv2.subtract(cv2.erode(earlier, SLACK), picture)
    )
    differs = (reduce(np.maximum, cv2.split(beyond)) > CHANGE) & compared
    differs = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, SPECK)
    return cv2.dilate(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, GAP), RIM).view(bool)
