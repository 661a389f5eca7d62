"""Gives each pair of images its calibration."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from depth_core.errors import InputError
from depth_core.messages.decoding import Passthrough, decode
from depth_core.messages.types import Message, stamp_of
from depth_core.runtime.inputs import Capture, Inputs

from .rig.calibration import StereoRig
from .rig.pair import StereoPair, as_pair
from .settings import StereoNodeSettings

IMAGE_TOPICS = ("left/image_rect", "right/image_rect")
INFO_TOPICS = ("left/camera_info", "right/camera_info")
RECENT_INFOS = 24
SAME_FRAME = 50_000_000  # nanoseconds within which a CameraInfo is an image's own


class StereoInputs(Inputs[StereoNodeSettings, StereoPair]):
    """An image takes its own CameraInfo if there is one, and otherwise the last to arrive, such as a latched one."""

    def __init__(self, full_name: Callable[[str], str] = str) -> None:
        super().__init__(full_name)
        self._infos: dict[str, deque[Message]] = {topic: deque(maxlen=RECENT_INFOS) for topic in INFO_TOPICS}

    def add(self, topic: str, message: Message, settings: StereoNodeSettings) -> None:
        self._infos[topic].appendleft(message)

    def has_infos_stamped_as(self, images: Sequence[Message]) -> bool:
        """Whether the newest CameraInfos are these images' own. Older ones may be from a looping bag's last pass."""
        sides = zip(self._infos.values(), images, strict=True)
        return all(infos and stamp_of(infos[0]) == stamp_of(image) for infos, image in sides)

    def capture(
        self, images: Sequence[Message], settings: StereoNodeSettings
    ) -> Capture[StereoNodeSettings, StereoPair]:
        if missing := [self._full_name(topic) for topic, infos in self._infos.items() if not infos]:
            raise InputError(f"no calibration has arrived on {' or '.join(missing)}: publish it, or remap the topic")
        infos = [_info_for(image, recent) for image, recent in zip(images, self._infos.values(), strict=True)]
        pose = self.transforms.mounting(images[0], settings.base_frame)
        return Capture(images[0], settings, partial(_decoded, images, infos, pose))


def _info_for(image: Message, newest_first: Sequence[Message]) -> Message:
    def gap(info: Message) -> int:
        return abs(stamp_of(info) - stamp_of(image))

    nearest = min(newest_first, key=gap)
    return nearest if gap(nearest) <= SAME_FRAME else newest_first[0]


def _decoded(
    images: Sequence[Message], infos: Sequence[Message], pose: np.ndarray | None, passthrough: Passthrough
) -> StereoPair:
    left, right = as_pair(*(decode(image, passthrough) for image in images))
    return StereoPair(left, right, StereoRig.from_camera_infos(infos, left), stamp_of(images[0]), pose=pose)
