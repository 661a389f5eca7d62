"""The report's pictures of one frame, by caption."""

import cv2
import numpy as np

from depth_core.pictures.arrays import size_within
from depth_core.pictures.colours import colour_scale, distance_colours

from ..reports.scene_views import scene_views
from .processors import FrameResult

WIDTH = 768
COLOUR_QUANTILES = (0.01, 0.98)  # of the distances, for red and blue
LARGEST_ERROR = 0.25  # the relative error that is red
SPARSE_TRUTH = 0.3  # A LiDAR covers a smaller share of the pixels, and its points would be too small to see.
DOT_SIZE = 2.5  # pixels of the picture, to which they are enlarged
COLOUR_WEIGHT, GREY_WEIGHT = 0.8, 0.3  # of a map, and of the camera's picture under it
SCENE_TOPICS = ("points2", "planes")


def frame_pictures(result: FrameResult, truth: np.ndarray | None) -> dict[str, np.ndarray]:
    size = size_within(result.distance.shape, WIDTH)
    rgb = cv2.resize(result.views[0], size, interpolation=cv2.INTER_AREA)
    distance = cv2.resize(result.distance, size, interpolation=cv2.INTER_NEAREST_EXACT)
    finite = distance[np.isfinite(distance)]
    near, far = np.quantile(finite, COLOUR_QUANTILES).tolist() if len(finite) else (1, 10)
    pictures = {"Camera": rgb}
    caption = f"Distance: red {near:.1f} m, blue {far:.1f} m; grey is unknown"
    pictures[caption] = _overlaid(rgb, distance_colours(distance, near, far))
    if truth is not None:
        caption = f"Error: blue none, red {LARGEST_ERROR:.0%} or more"
        pictures[caption] = _overlaid(rgb, _error_colours(result.distance, truth, size))
    return pictures


def scene_pictures(result: FrameResult) -> dict[str, np.ndarray]:
    """`result` must have the SCENE_TOPICS."""
    return scene_views(result.messages["points2"], result.messages["planes"], result.to_body)


def _error_colours(distance: np.ndarray, truth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Unknown is -1 for now, so that dilating spreads what is known over it.
    error = np.nan_to_num(np.abs(distance / truth - 1), nan=-1, posinf=-1).astype(np.float32)
    if np.isfinite(truth).mean() < SPARSE_TRUTH:
        side = round(DOT_SIZE * max(truth.shape) / WIDTH) + 1
        error = cv2.dilate(error, np.ones((side, side), np.uint8))
    error = cv2.resize(error, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return colour_scale(np.where(error < 0, np.nan, error), 0, LARGEST_ERROR)


def _overlaid(rgb: np.ndarray, colours: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(colours, COLOUR_WEIGHT, grey, GREY_WEIGHT, 0)
