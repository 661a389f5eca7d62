"""The report's pictures of one frame, by caption."""

import cv2
import numpy as np

from depth_core.pictures.arrays import size_within
from depth_core.pictures.colours import colour_scale, distance_colours

from ..reports import scan_views
from ..reports.scene_views import BACKGROUND, scene_views
from .processors import FrameResult

WIDTH = 768
COLOUR_QUANTILES = (0.01, 0.98)  # of the distances, for red and blue
LARGEST_ERROR = 0.25  # the relative error that is red
SPARSE_TRUTH = 0.3  # A LiDAR covers a smaller share of the pixels, and its points would be too small to see.
DOT_SIZE = 2.5  # pixels of the picture, to which they are enlarged
COLOUR_WEIGHT, GREY_WEIGHT = 0.8, 0.3  # of a map, and of the camera's picture under it
BAR_HEIGHT, BAR_LABELS = 16, 5
FONT = (cv2.FONT_HERSHEY_SIMPLEX, 0.75)
SCENE_TOPICS = ("points2", "planes")


def frame_pictures(
    result: FrameResult, truth: np.ndarray | None, true_scan: np.ndarray | None
) -> dict[str, np.ndarray]:
    size = size_within(result.distance.shape, WIDTH)
    rgb = cv2.resize(result.views[0], size, interpolation=cv2.INTER_AREA)
    distance = cv2.resize(result.distance, size, interpolation=cv2.INTER_NEAREST_EXACT)
    finite = distance[np.isfinite(distance)]
    near, far = np.quantile(finite, COLOUR_QUANTILES).tolist() if len(finite) else (1, 10)
    pictures = {"Camera": rgb}
    if placed := result.scan:
        pictures = {scan_views.OVER_CAPTION: scan_views.over_picture(rgb, result.camera, placed.scan, placed.mounting)}
    metres = np.geomspace(near, far, size[0], dtype=np.float32)
    pictures["Distance; grey is unknown"] = _with_colour_bar(
        _overlaid(rgb, distance_colours(distance, near, far)),
        distance_colours(metres[None], near, far),
        metres,
        "{:.1f} m",
    )
    if placed:
        caption = scan_views.ABOVE_CAPTION + ("" if true_scan is None else scan_views.TRUTH_CAPTION)
        pictures[caption] = scan_views.from_above(placed.scan, true_scan)
    if truth is not None:
        errors = np.linspace(0, LARGEST_ERROR, size[0], dtype=np.float32)
        colours = _error_colours(result.distance, truth, size)
        pictures["Error, as a share of the true distance"] = _with_colour_bar(
            _overlaid(rgb, colours), colour_scale(errors[None], 0, LARGEST_ERROR), errors, "{:.0%}"
        )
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


def _with_colour_bar(picture: np.ndarray, colours: np.ndarray, values: np.ndarray, label: str) -> np.ndarray:
    """`colours` and `values` have an entry for each column."""
    labels = np.full((2 * BAR_HEIGHT, len(values), 3), BACKGROUND, np.uint8)
    for share in np.linspace(0, 1, BAR_LABELS):
        column = round(share * (len(values) - 1))
        text = label.format(values[column])
        (text_width, _), _ = cv2.getTextSize(text, *FONT, 1)
        cv2.putText(labels, text, (round(column - share * text_width), 24), *FONT, (230, 230, 230), 1, cv2.LINE_AA)
    return np.vstack([picture, colours.repeat(BAR_HEIGHT, 0), labels])
