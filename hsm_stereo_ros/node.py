"""hsm_stereo_node."""

import time
from collections.abc import Sequence
from functools import partial

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from depth_core.messages.pairing import Pairer
from depth_core.messages.types import Message
from depth_core.ros import libraries
from depth_core.ros.node import DepthNode
from depth_core.runtime.status import Status

from .frame import StereoFrame
from .inputs import COLOUR_TOPIC, IMAGE_TOPICS, INFO_TOPICS, SIDE_BY_SIDE_TOPIC, StereoInputs
from .rig.pair import StereoPair
from .sensor import STEREO
from .settings import StereoNodeSettings

UNPAIRED_LIMIT = 6  # images in a row without a pair, before that is a fault
LONGEST_WAIT = 0.1  # seconds for which a frame waits for CameraInfos and colours that are due


class StereoNode(DepthNode[StereoNodeSettings, StereoPair, StereoFrame]):
    inputs: StereoInputs

    def __init__(self) -> None:
        super().__init__(STEREO)
        settings = self.settings
        self._pairer = Pairer(libraries.matcher, settings.queue_size, settings.pairing_tolerance)
        self._unpaired = 0
        self._newest: Sequence[Message] = ()  # a frame's images
        self._is_waiting = False
        self._wait_timer = self.create_steady_timer(LONGEST_WAIT, self._submit_waiting)
        self._per_frame: set[str] = set()  # the other topics that came with the last frame
        self._info_ranks: dict[str, int] = {}  # of the best source that has been heard
        if not self.inputs.calibration_file(settings):
            self._per_frame = set(INFO_TOPICS)
            self._subscribe_to_infos()
        if settings.side_by_side:
            self.subscribe_to_images(SIDE_BY_SIDE_TOPIC, lambda image: self._on_frame([image]), depth=1)
            return
        for side, topic in enumerate(IMAGE_TOPICS):
            self.subscribe_to_images(topic, partial(self._on_image, side), settings.queue_size)
        colours = self.resolve_topic_name(COLOUR_TOPIC)
        if settings.use_color and colours != self.resolve_topic_name(IMAGE_TOPICS[0]):
            # It is optional, so its silence does not make the node stale.
            message_type, ending = (
                (Image, "") if settings.image_transport == "raw" else (CompressedImage, "/compressed")
            )
            self.subscribe(message_type, colours + ending, partial(self._on_other, COLOUR_TOPIC), settings.queue_size)

    def _subscribe_to_infos(self) -> None:
        images = [self.resolve_topic_name(topic) for topic in IMAGE_TOPICS]
        for topic, image, other_image in zip(INFO_TOPICS, images, reversed(images), strict=True):
            own = self.resolve_topic_name(topic)
            is_remapped = own != self.resolve_topic_name(topic, only_expand=True)
            for rank, source in enumerate([own] if is_remapped else _info_sources(own, image, other_image)):
                self.subscribe_to_state(
                    CameraInfo, topic if source == own else source, partial(self._on_info, topic, rank)
                )

    def _on_image(self, side: int, image: Message) -> None:
        pair = self._pairer.add(side, image, time.monotonic_ns())
        self._unpaired = 0 if pair else self._unpaired + 1
        if self._pairer.skew is not None:
            self._report_skew(f"{1000 * self._pairer.skew:+.3f}")
        if pair:
            self._on_frame(pair)

    def _on_frame(self, images: Sequence[Message]) -> None:
        self._submit_waiting()
        self._newest, self._is_waiting = images, True
        # A frame's own calibration may be just behind it, and may differ from the last frame's.
        self._wait_timer.reset()
        self._submit_if_complete()

    def _on_info(self, topic: str, rank: int, info: Message) -> None:
        if rank <= self._info_ranks.get(topic, rank):
            self._info_ranks[topic] = rank
            self._on_other(topic, info)

    def _on_other(self, topic: str, message: Message) -> None:
        self.add_input(topic, message)
        if self._newest:  # If it came too late for this frame, the next one waits for it.
            self._per_frame |= self.inputs.stamped_as(self._newest)
        self._submit_if_complete()

    def _submit_if_complete(self) -> None:
        if self._is_waiting and self._per_frame <= self.inputs.stamped_as(self._newest):
            self._submit_waiting()

    def _submit_waiting(self) -> None:
        self._wait_timer.cancel()
        if self._is_waiting:
            self._is_waiting = False
            self._per_frame = self.inputs.stamped_as(self._newest)
            self.submit(*self._newest)

    def _report_skew(self, milliseconds: str) -> None:
        self.health.report("pairing", Status.of({"stamp skew (ms)": milliseconds}))
        if self._unpaired > UNPAIRED_LIMIT:
            self.refuse(
                f"the images do not pair up ({self.health.counts()}; the right stamps are {milliseconds} ms from the "
                "left): if both cameras are running, set approximate_sync, with approximate_sync_tolerance_seconds "
                "above that"
            )


def _info_sources(own: str, image: str, other_image: str) -> list[str]:
    """Where an image's CameraInfo may be, best first. It follows a remapped image, as with image_transport."""
    folder, _, name = image.rpartition("/")
    sources = [own, f"{image}/camera_info"]
    if folder != other_image.rpartition("/")[0]:
        sources.insert(1, f"{folder}/camera_info")
        if "rect" in name:  # Isaac ROS keeps camera_info for the raw image.
            sources.insert(0, f"{folder}/camera_info_rect")
    return list(dict.fromkeys(sources))
