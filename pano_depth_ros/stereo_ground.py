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
        candidates = [plane for plane in planes.planes if _could_be_ground(plane, settings)]
        if candidates:
            ground = max(candidates, key=lambda plane: plane.area)
            self._distances.append(float(_distance_to(ground)))

    def camera_height(self, settings: PanoNodeSettings) -> float | None:
        distances = [distance for distance in self._distances if _is_plausible(distance, settings)]
        return median(distances) + settings.height_above_stereo if distances else None


def _could_be_ground(plane: Message, settings: PanoNodeSettings) -> bool:
    is_level = plane.kind in (PlaneKind.FLOOR, PlaneKind.HORIZONTAL)
    return is_level and plane.area > SMALLEST_GROUND and _is_plausible(_distance_to(plane), settings)


def _distance_to(plane: Message) -> float:
    """The d of ax + by + cz + d = 0, whose normal has unit length."""
    return plane.plane.coef[3]


def _is_plausible(distance: float, settings: PanoNodeSettings) -> bool:
    height = distance + settings.height_above_stereo
    return abs(height / settings.camera_height - 1) <= settings.height_tolerance
