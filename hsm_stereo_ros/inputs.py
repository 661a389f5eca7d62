"""Gives each frame's images their calibration."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from depth_core.errors import InputError
from depth_core.messages.decoding import Passthrough, decode
from depth_core.messages.types import Message, stamp_of
from depth_core.runtime.inputs import Capture, Inputs

from .rig.calibration import Calibration
from .rig.calibration_files import CalibrationFile
from .rig.pair import StereoPair, as_pair
from .rig.rectifier import Rectifier
from .settings import StereoNodeSettings

IMAGE_TOPICS = ("left/image_rect", "right/image_rect")
INFO_TOPICS = ("left/camera_info", "right/camera_info")
SIDE_BY_SIDE_TOPIC = "image_raw"
COLOUR_TOPIC = "left/image_rect_color"
RECENT = dict.fromkeys(INFO_TOPICS, 24) | {COLOUR_TOPIC: 5}  # messages that are kept
SAME_FRAME = 50_000_000  # nanoseconds within which a CameraInfo is an image's own


class StereoInputs(Inputs[StereoNodeSettings, StereoPair]):
    """An image takes its own CameraInfo if there is one, and otherwise the last to arrive, such as a latched one."""

    def __init__(self, full_name: Callable[[str], str] = str) -> None:
        super().__init__(full_name)
        self._recent: dict[str, deque[Message]] = {topic: deque(maxlen=count) for topic, count in RECENT.items()}
        self._file: CalibrationFile | None = None
        self._rectifier = Rectifier()  # Only decoding calls it.

    def add(self, topic: str, message: Message, settings: StereoNodeSettings) -> None:
        self._recent[topic].appendleft(message)

    def calibration_file(self, settings: StereoNodeSettings) -> CalibrationFile | None:
        """It is read once."""
        if settings.calibration and self._file is None:
            self._file = CalibrationFile(settings.calibration_paths)
        return self._file

    def stamped_as(self, images: Sequence[Message]) -> set[str]:
        """The topics whose newest message is these images' own. Older ones may be from a looping bag's last pass."""
        owners = zip((*INFO_TOPICS, COLOUR_TOPIC), (images[0], images[-1], images[0]), strict=True)
        return {
            topic
            for topic, image in owners
            if self._recent[topic] and stamp_of(self._recent[topic][0]) == stamp_of(image)
        }

    def capture(
        self, images: Sequence[Message], settings: StereoNodeSettings
    ) -> Capture[StereoNodeSettings, StereoPair]:
        """Of two images, or of one that has both views side by side."""
        file = self.calibration_file(settings)
        source = file or self._calibration_for(images)
        if file and not (settings.max_disparity or settings.disparity_range):
            settings = settings.replaced(max_disparity=file.max_disparity or 0)
        pose = self.transforms.mounting(images[0], settings.base_frame)
        name = self._full_name(IMAGE_TOPICS[0] if len(images) == 2 else SIDE_BY_SIDE_TOPIC)
        colour_gap = min(settings.pairing_tolerance * 1e9, SAME_FRAME)
        colours = _own(images[0], self._recent[COLOUR_TOPIC], colour_gap) if settings.use_color else None

        def decoded(passthrough: Passthrough) -> StereoPair:
            pictures = [decode(image, passthrough) for image in images]
            pair = self._rectifier.pair(pictures, source, settings, name, stamp_of(images[0]))
            if colours is not None and not pair.rectification:
                with suppress(InputError):  # Depth matters more than the cloud's colours.
                    pair = replace(pair, colours=as_pair(pair.left, decode(colours, passthrough))[1])
            return pair if pose is None else replace(pair, pose=_turned(pose, pair.turn))

        return Capture(images[0], settings, decoded)

    def _calibration_for(self, images: Sequence[Message]) -> Calibration:
        if missing := [self._full_name(topic) for topic in INFO_TOPICS if not self._recent[topic]]:
            raise InputError(
                f"no calibration has arrived on {' or '.join(missing)}: publish it, remap the topic, "
                "or name a file in the calibration parameter"
            )
        sides = zip((images[0], images[-1]), (self._recent[topic] for topic in INFO_TOPICS), strict=True)
        return Calibration.from_camera_infos([_own(image, infos) or infos[0] for image, infos in sides])


def _own(image: Message, newest_first: Sequence[Message], longest_gap: float = SAME_FRAME) -> Message | None:
    def gap(message: Message) -> int:
        return abs(stamp_of(message) - stamp_of(image))

    nearest = min(newest_first, key=gap, default=None)
    return nearest if nearest is not None and gap(nearest) <= longest_gap else None


def _turned(pose: np.ndarray, turn: np.ndarray) -> np.ndarray:
    turned = pose.copy()
    turned[:3, :3] = pose[:3, :3] @ turn.T
    return turned
