"""Pictures of clouds and planes, seen from above and behind the sensor."""

from collections.abc import Iterable

import cv2
import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Pinhole
from depth_core.geometry.clouds import POINT, points_and_colours
from depth_core.messages.types import Message
from depth_core.pictures.colours import plane_colours

HEADROOM = 0.6  # Whatever is higher above the sensor, such as a ceiling, would hide the rest.
MOST_POINTS = 600_000
BACKGROUND = (28, 30, 34)
CAMERA = Pinhole(768, 480, 1600, 1600, 383.5, 239.5)


class Viewpoint:
    """Frames points that have x forward and z up."""

    def __init__(self, points: np.ndarray, pitch: float, yaw: float) -> None:
        turns = cv2.Rodrigues(np.array([0.0, 0, yaw]))[0], cv2.Rodrigues(np.array([0.0, pitch, 0]))[0]
        self._axes = turns[0] @ turns[1] @ OPTICAL_TO_BODY
        sample = np.concatenate([points[:: len(points) // 5000 + 1], np.zeros((1, 3))]) @ self._axes
        low, high = np.quantile(sample, [0.01, 0.99], axis=0)
        low, high = np.minimum(low, -0.3), np.maximum(high, 0.3)
        distance = 1.3 * CAMERA.fx * max((high - low)[:2] / (CAMERA.width, CAMERA.height))
        self._eye = self._axes @ ((low + high) / 2 - (0, 0, distance))

    def cloud(self, points: np.ndarray, colours: np.ndarray) -> np.ndarray:
        pixels, depth = self._project(points)
        picture = self._blank()
        shown = np.flatnonzero((pixels >= 0).all(1) & (pixels < (CAMERA.width - 1, CAMERA.height - 1)).all(1))
        shown = shown[np.argsort(-depth[shown])]  # Of several points on a pixel, the last written stays.
        column, row = pixels[shown].T[..., None]
        picture[row + np.array([0, 0, 1, 1]), column + np.array([0, 1, 0, 1])] = colours[shown, None]
        return self._with_sensor(picture)

    def planes(self, outlines: Iterable[tuple[int, np.ndarray]], over: np.ndarray | None = None) -> np.ndarray:
        """From each plane's id and outline. Over another picture, they are drawn fainter."""
        picture, opacity = (self._blank(), 0.5) if over is None else (over, 0.15)
        for plane_id, outline in sorted(outlines, key=lambda entry: entry[1][:, 2].mean()):
            corners, colour = self._project(outline)[0], (255 * plane_colours(plane_id)).tolist()
            picture = np.asarray(
                cv2.addWeighted(
                    cv2.fillPoly(picture.copy(), [corners], colour, cv2.LINE_AA), opacity, picture, 1 - opacity, 0
                )
            )
            cv2.polylines(picture, [corners], True, colour, 1, cv2.LINE_AA)
        return self._with_sensor(picture)

    def _project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        local = (points - self._eye) @ self._axes
        return np.stack(CAMERA.project(local), 1).clip(-1e4, 1e4).round().astype(np.int32), local[:, 2]

    def _blank(self) -> np.ndarray:
        return np.full((CAMERA.height, CAMERA.width, 3), BACKGROUND, np.uint8)

    def _with_sensor(self, picture: np.ndarray) -> np.ndarray:
        start, tip = self._project(np.array([[0, 0, 0], [0.4, 0, 0]]))[0].tolist()
        cv2.circle(picture, start, 4, (255, 70, 70), -1, cv2.LINE_AA)
        return cv2.arrowedLine(picture, start, tip, (255, 70, 70), 2, cv2.LINE_AA, tipLength=0.3)


def cloud_and_planes(cloud: Message, planes: Message, to_level: np.ndarray) -> tuple[np.ndarray, ...]:
    """A PointCloud2, a PlaneArray, and both from straight above. `to_level` turns their frame to x forward and z up."""
    points, colours = points_and_colours(
        np.frombuffer(cloud.data, POINT)[:: cloud.width * cloud.height // MOST_POINTS + 1]
    )
    points = points @ to_level.T
    outlines = [
        (plane.id, np.array([(p.x, p.y, p.z) for p in plane.outline.points]) @ to_level.T) for plane in planes.planes
    ]
    outlines, below = [entry for entry in outlines if entry[1][:, 2].min() < HEADROOM], points[:, 2] < HEADROOM
    points, colours = points[below], colours[below]
    oblique, above = Viewpoint(points, 0.75, 0.35), Viewpoint(points, np.pi / 2, 0)
    return (
        oblique.cloud(points, colours),
        oblique.planes(outlines),
        above.planes(outlines, above.cloud(points, colours)),
    )
