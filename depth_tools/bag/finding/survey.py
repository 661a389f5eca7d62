"""What a bag's image and CameraInfo topics carry, by their first messages."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import TypeVar

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.errors import InputError
from depth_core.messages.decoding import decode
from depth_core.messages.types import Message
from depth_core.pictures.arrays import as_rgb
from pano_depth_ros.picture_check import picture_fault

from ..recording import Recording, message_of

RAW_IMAGE = "sensor_msgs/msg/Image"
IMAGE_TYPES = (RAW_IMAGE, "sensor_msgs/msg/CompressedImage")
INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
ODOMETRY = "nav_msgs/msg/Odometry"
TRIED_MESSAGES = 5  # of a topic, since a camera's first frames may be broken
MAP_ENCODINGS = re.compile("32[fs]c|64fc|compresseddepth", re.IGNORECASE)

Candidate = TypeVar("Candidate")


@dataclass(frozen=True)
class View:
    """An image topic that could be a camera's."""

    topic: str
    frame_id: str
    size: tuple[int, int] | None = None  # width and height, unless it cannot be decoded
    is_colour: bool = False
    is_deep: bool = False  # 16-bit grey, as depth is too
    is_dual_fisheye: bool = False
    fault: str = ""  # why it cannot be decoded

    @property
    def name(self) -> str:
        """Without the transport's ending."""
        return self.topic.removesuffix("/compressed")


class Survey:
    def __init__(self, bag: Recording) -> None:
        self.bag = bag
        self.views = {topic: view for topic in bag.of_type(*IMAGE_TYPES) if (view := _view(bag, topic))}
        self.infos = {topic: info for topic in bag.of_type(INFO) for info in islice(first_messages(bag, topic), 1)}

    def view(self, topic: str) -> View:
        """Of a topic that the user named, whatever it carries."""
        return self.views.get(topic, View(topic, ""))

    def own_info(self, image: str) -> str | None:
        """The CameraInfo under the image's name, or beside it."""
        name = image.removesuffix("/compressed")
        namespace, _, leaf = name.rpartition("/")
        beside = ("camera_info_rect", "camera_info") if is_rect(leaf) else ("camera_info", "camera_info_rect")
        places = [f"{name}/camera_info", *(f"{namespace}/{each}" for each in beside)]
        return next((topic for topic in places if topic in self.infos), None)

    def likeliest_info(self, view: View) -> str | None:
        """The one that is in the image's frame, and whose name is most like the image's."""
        in_frame = [topic for topic, info in self.infos.items() if info.header.frame_id == view.frame_id]
        words = set(words_of(view.topic))
        likeliest = best(in_frame, lambda topic: len(words & set(words_of(topic))))
        return likeliest[0] if len(likeliest) == 1 else None

    def is_pinhole(self, view: View) -> bool:
        """Some 360° drivers publish a CameraInfo too, but leave it empty."""
        info = self.infos.get(self.own_info(view.topic) or "")
        if info is None or view.size is None or not (info.k[0] > 0 or info.p[0] > 0):
            return False
        return bool(info.width * view.size[1] == info.height * view.size[0] or info.roi.width)


def first_messages(bag: Recording, topic: str) -> Iterator[Message]:
    """Less those that are corrupt."""
    for record in islice(bag.records([topic]), TRIED_MESSAGES):
        with suppress(InputError):
            yield message_of(record)


def best(candidates: Iterable[Candidate], merit: Callable[[Candidate], object]) -> list[Candidate]:
    """All that share the highest merit."""
    merits = [(candidate, merit(candidate)) for candidate in candidates]
    highest = max((value for _, value in merits), default=None)  # type: ignore[type-var]
    return [candidate for candidate, value in merits if value == highest]


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]


def is_rect(name: str) -> bool:
    return any(word in ("rect", "rectified") for word in words_of(name))


def shared_namespace(topics: Sequence[str]) -> list[str]:
    levels = zip(*(topic.strip("/").split("/")[:-1] for topic in topics), strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def _view(bag: Recording, topic: str) -> View | None:
    """None for a map of numbers. One that cannot be decoded stays, so that its frames are refused with the cause."""
    view = None
    for image in first_messages(bag, topic):
        if MAP_ENCODINGS.search(getattr(image, "encoding", None) or getattr(image, "format", "")):
            return None
        try:
            picture = decode(image, image_to_cvimage)
        except InputError as error:
            view = View(topic, image.header.frame_id, fault=str(error))
            continue
        height, width = picture.shape[:2]
        is_colour = picture.ndim == 3
        is_fisheye = width == 2 * height and bool(picture_fault(as_rgb(picture)[0]))
        is_deep = not is_colour and picture.dtype != np.uint8
        return View(topic, image.header.frame_id, (width, height), is_colour, is_deep, is_fisheye)
    return view
