"""Pictures of clouds and planes, seen from above and behind the sensor."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Pinhole
from depth_core.geometry.clouds import POINT, points_and_colours
from depth_core.messages.types import Message
from depth_core.pictures.colours import plane_colours

HEADROOM = 0.6  # metres; whatever is higher above the sensor, such as a ceiling, would hide the rest
MOST_POINTS = 600_000
CAMERA = Pinhole(768, 480, 1600, 1600, 383.5, 239.5)
OBLIQUE_PITCH, OBLIQUE_YAW = 0.75, 0.35  # radians
# The view is framed on a sample of the points, without its outliers, and always takes in the sensor.
FRAMING_POINTS = 5000
FRAMING_QUANTILES = (0.01, 0.99)
SENSOR_MARGIN = 0.3  # metres
FRAMING_MARGIN = 1.3  # times the distance from which the points would just fit
FARTHEST_PIXEL = 1e4  # Corners far outside the picture would overflow OpenCV's integers.
OPACITY, FAINT_OPACITY = 0.5, 0.15
BACKGROUND = (28, 30, 34)
SENSOR_COLOUR = (255, 70, 70)
ARROW_LENGTH = 0.4  # metres


class Outline(NamedTuple):
    plane_id: int
    corners: np.ndarray


def scene_views(cloud: Message, planes: Message, to_body: np.ndarray) -> dict[str, np.ndarray]:
    """Of a PointCloud2 and a PlaneArray, by caption. `to_body` turns their frame to x forward and z up."""
    stride = cloud.width * cloud.height // MOST_POINTS + 1
    points, colours = points_and_colours(np.frombuffer(cloud.data, POINT)[::stride])
    points = points @ to_body.T
    low_enough = points[:, 2] < HEADROOM
    points, colours = points[low_enough], colours[low_enough]
    outlines = []
    for plane in planes.planes:
        corners = np.array([(point.x, point.y, point.z) for point in plane.outline.points]) @ to_body.T
        if corners[:, 2].min() < HEADROOM:
            outlines.append(Outline(plane.id, corners))

    oblique = Viewpoint(points, OBLIQUE_PITCH, OBLIQUE_YAW)
    above = Viewpoint(points, np.pi / 2, 0)
    return {
        "Cloud, cut off above the sensor (red arrow)": oblique.cloud(points, colours),
        "Planes": oblique.planes(outlines),
        "Cloud and planes from above": above.planes(outlines, over=above.cloud(points, colours)),
    }


class Viewpoint:
    """Frames points that have x forward and z up."""

    def __init__(self, points: np.ndarray, pitch: float, yaw: float) -> None:
        turn = cv2.Rodrigues(np.array([0.0, 0, yaw]))[0]
        tilt = cv2.Rodrigues(np.array([0.0, pitch, 0]))[0]
        self._axes = turn @ tilt @ OPTICAL_TO_BODY
        sample = np.concatenate([points[:: len(points) // FRAMING_POINTS + 1], np.zeros((1, 3))]) @ self._axes
        low, high = np.quantile(sample, FRAMING_QUANTILES, axis=0)
        low, high = np.minimum(low, -SENSOR_MARGIN), np.maximum(high, SENSOR_MARGIN)
        distance = FRAMING_MARGIN * CAMERA.fx * max((high - low)[:2] / (CAMERA.width, CAMERA.height))
        self._eye = self._axes @ ((low + high) / 2 - (0, 0, distance))

    def cloud(self, points: np.ndarray, colours: np.ndarray) -> np.ndarray:
        """Each point is a square of 2×2 pixels."""
        pixels, depth = self._project(points)
        picture = self._blank()
        shown = np.flatnonzero((pixels >= 0).all(1) & (pixels < (CAMERA.width - 1, CAMERA.height - 1)).all(1))
        shown = shown[np.argsort(-depth[shown])]  # Of several points on a pixel, the last written stays.
        column, row = pixels[shown].T[..., None]
        picture[row + np.array([0, 0, 1, 1]), column + np.array([0, 1, 0, 1])] = colours[shown, None]
        return self._with_sensor(picture)

    def planes(self, outlines: Iterable[Outline], over: np.ndarray | None = None) -> np.ndarray:
        """Over another picture, they are drawn fainter."""
        picture = self._blank() if over is None else over
        opacity = OPACITY if over is None else FAINT_OPACITY
        for outline in sorted(outlines, key=lambda outline: outline.corners[:, 2].mean()):
            corners, _ = self._project(outline.corners)
            colour = (255 * plane_colours(outline.plane_id)).tolist()
            filled = cv2.fillPoly(picture.copy(), [corners], colour, cv2.LINE_AA)
            picture = np.asarray(cv2.addWeighted(filled, opacity, picture, 1 - opacity, 0))
            cv2.polylines(picture, [corners], True, colour, 1, cv2.LINE_AA)
        return self._with_sensor(picture)

    def _project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels and depths."""
        local = (points - self._eye) @ self._axes
        pixels = np.stack(CAMERA.project(local), 1).clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
        return pixels.round().astype(np.int32), local[:, 2]

    def _blank(self) -> np.ndarray:
        return np.full((CAMERA.height, CAMERA.width, 3), BACKGROUND, np.uint8)

    def _with_sensor(self, picture: np.ndarray) -> np.ndarray:
        start, tip = self._project(np.array([[0, 0, 0], [ARROW_LENGTH, 0, 0]]))[0].tolist()
        cv2.circle(picture, start, 4, SENSOR_COLOUR, -1, cv2.LINE_AA)
        return cv2.arrowedLine(picture, start, tip, SENSOR_COLOUR, 2, cv2.LINE_AA, tipLength=0.3)
