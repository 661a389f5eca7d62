"""The report's pictures of one frame."""

import cv2
import numpy as np

from depth_core.pictures.arrays import size_within
from depth_core.pictures.colours import colour_scale, distance_colours

from ..reports.scene_views import cloud_and_planes
from .estimation import Answer

WIDTH = 768
LARGEST_ERROR = 0.25
SCENE_TOPICS = ("points2", "planes")


def frame_pictures(answer: Answer, truth: np.ndarray | None) -> dict[str, np.ndarray]:
    size = size_within(answer.distance.shape, WIDTH)
    rgb = cv2.resize(answer.views[0], size, interpolation=cv2.INTER_AREA)
    distance = cv2.resize(answer.distance, size, interpolation=cv2.INTER_NEAREST_EXACT)
    finite = distance[np.isfinite(distance)]
    near, far = np.quantile(finite, [0.01, 0.98]).tolist() if len(finite) else (1, 10)
    pictures = {
        "Camera": rgb,
        f"Distance: red {near:.1f} m, blue {far:.1f} m; grey is unknown": _over(
            rgb, distance_colours(distance, near, far)
        ),
    }
    if truth is not None:
        error = np.nan_to_num(np.abs(answer.distance / truth - 1), nan=-1, posinf=-1).astype(np.float32)
        if np.isfinite(truth).mean() < 0.3:  # A LiDAR's points would be too small to see.
            error = cv2.dilate(error, np.ones((round(2.5 * max(truth.shape) / WIDTH) + 1,) * 2, np.uint8))
        error = cv2.resize(error, size, interpolation=cv2.INTER_NEAREST_EXACT)
        pictures[f"Error: blue none, red {LARGEST_ERROR:.0%} or more"] = _over(
            rgb, colour_scale(np.where(error < 0, np.nan, error), 0, LARGEST_ERROR)
        )
    return pictures


def scene_pictures(answer: Answer) -> dict[str, np.ndarray]:
    cloud, planes = (answer.messages[topic] for topic in SCENE_TOPICS)
    captions = "Cloud, cut off above the sensor (red arrow)", "Planes", "Cloud and planes from above"
    return dict(zip(captions, cloud_and_planes(cloud, planes, answer.to_level), strict=True))


def _over(rgb: np.ndarray, colours: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(colours, 0.8, grey, 0.3, 0)
