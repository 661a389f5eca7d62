"""Scales and crops pictures, and their ground truth, which may be sparse.

Each 3×3 transform takes a pixel of the crop to its source.
"""

import cv2
import numpy as np

ALIASING_STEP = 1.9  # source pixels for each of the crop's, above which the source is blurred first
BLUR_PER_STEP = 0.4
SAME_SURFACE = 0.3  # pixels by which an interpolated disparity may differ from the nearest


def _warped(image: np.ndarray, transform: np.ndarray, crop: tuple[int, int], interpolation: int) -> np.ndarray:
    return cv2.warpAffine(
        image, transform[:2], crop[::-1], flags=interpolation | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )


def warped_picture(rgb: np.ndarray, transform: np.ndarray, crop: tuple[int, int]) -> np.ndarray:
    if transform[0, 0] > ALIASING_STEP:
        rgb = cv2.GaussianBlur(rgb, (0, 0), BLUR_PER_STEP * transform[0, 0])
    return _warped(rgb, transform, crop, cv2.INTER_LINEAR)


def warped_disparity(disparity: np.ndarray, transform: np.ndarray, crop: tuple[int, int]) -> np.ndarray:
    """In the crop's pixels, and unknown beyond the source's edges."""
    # Interpolation is exact on a surface, but would invent disparities across an edge or beside a gap.
    nearest, smooth = (_warped(disparity, transform, crop, mode) for mode in (cv2.INTER_NEAREST, cv2.INTER_LINEAR))
    warped = np.where(np.abs(smooth - nearest) < SAME_SURFACE, smooth, nearest) * np.float32(1 / transform[0, 0])
    source_columns = transform[0, 0] * np.arange(crop[1]) + transform[0, 2]
    source_rows = transform[1, 1] * np.arange(crop[0]) + transform[1, 2]
    warped[:, source_columns > disparity.shape[1] - 0.5] = np.nan
    warped[source_rows > disparity.shape[0] - 0.5] = np.nan
    return warped
