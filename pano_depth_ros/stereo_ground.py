"""The camera's height, from the ground plane that the stereo node sees."""

from collections import deque
from statistics import median

from depth_core.geometry.planes import PlaneKind
from depth_core.messages.types import Message

from .settings import PanoNodeSettings

SMALLEST_GROUND = 0.3  # square metres
REMEMBERED = 5  # frames, whose median is the height


class StereoGround:
    def __init__(self) -> None:
        self._distances: deque[float] = deque(maxlen=REMEMBERED)  # below the stereo camera

    def add(self, planes: Message, settings: PanoNodeSettings) -> None:
        """A `PlaneArray` that shows no plausible ground leaves the last height standing."""
        level = [
            plane
            for plane in planes.planes
            if plane.kind in (PlaneKind.FLOOR, PlaneKind.HORIZONTAL)
            and plane.area > SMALLEST_GROUND
            and _is_plausible(plane.plane.coef[3], settings)
        ]
        if level:
            self._distances.append(float(max(level, key=lambda plane: plane.area).plane.coef[3]))

    def camera_height(self, settings: PanoNodeSettings) -> float | None:
        distances = [distance for distance in self._distances if _is_plausible(distance, settings)]
        return median(distances) + settings.height_above_stereo if distances else None


def _is_plausible(distance: float, settings: PanoNodeSettings) -> bool:
    return abs((distance + settings.height_above_stereo) / settings.camera_height - 1) <= settings.height_tolerance
