"""hsm_stereo_node."""

import time
from functools import partial

from sensor_msgs.msg import CameraInfo

from depth_core.messages.pairing import Pair, Pairer
from depth_core.messages.types import Message
from depth_core.ros import libraries
from depth_core.ros.node import DepthNode
from depth_core.runtime.status import Status

from .frame import StereoFrame
from .inputs import IMAGE_TOPICS, INFO_TOPICS, StereoInputs
from .rig.pair import StereoPair
from .sensor import STEREO
from .settings import StereoNodeSettings

UNPAIRED_LIMIT = 6  # images in a row without a pair, before that is a fault
INFO_WAIT = 0.1  # seconds for which a pair waits for CameraInfos that are due


class StereoNode(DepthNode[StereoNodeSettings, StereoPair, StereoFrame]):
    inputs: StereoInputs

    def __init__(self) -> None:
        super().__init__(STEREO)
        self._pairer = Pairer(libraries.matcher, self.settings.queue_size, self.settings.pairing_tolerance)
        self._unpaired = 0
        self._infos_are_per_frame = True
        self._waiting_pair: Pair | None = None
        self._info_timer = self.create_steady_timer(INFO_WAIT, self._submit_waiting_pair)
        for side, (image_topic, info_topic) in enumerate(zip(IMAGE_TOPICS, INFO_TOPICS, strict=True)):
            self.subscribe_to_state(CameraInfo, info_topic, partial(self._on_info, info_topic))
            self.subscribe_to_images(image_topic, partial(self._on_image, side), self.settings.queue_size)

    def _on_image(self, side: int, image: Message) -> None:
        pair = self._pairer.add(side, image, time.monotonic_ns())
        self._unpaired = 0 if pair else self._unpaired + 1
        if self._pairer.skew is not None:
            self._report_skew(f"{1000 * self._pairer.skew:+.3f}")
        if pair is None:
            return
        self._submit_waiting_pair()
        self._waiting_pair = pair
        # A frame's own calibration may be just behind it, and may differ from the last frame's.
        if self._infos_are_per_frame and not self.inputs.has_infos_stamped_as(pair):
            self._info_timer.reset()
        else:
            self._submit_waiting_pair()

    def _on_info(self, topic: str, info: Message) -> None:
        self.add_input(topic, info)
        if self._waiting_pair and self.inputs.has_infos_stamped_as(self._waiting_pair):
            self._submit_waiting_pair()

    def _submit_waiting_pair(self) -> None:
        self._info_timer.cancel()
        pair, self._waiting_pair = self._waiting_pair, None
        if pair:
            self._infos_are_per_frame = self.inputs.has_infos_stamped_as(pair)
            self.submit(*pair)

    def _report_skew(self, milliseconds: str) -> None:
        self.health.report("pairing", Status.of({"stamp skew (ms)": milliseconds}))
        if self._unpaired > UNPAIRED_LIMIT:
            self.refuse(
                f"the images do not pair up ({self.health.counts()}; the right stamps are {milliseconds} ms from the "
                "left): if both cameras are running, set approximate_sync, with approximate_sync_tolerance_seconds "
                "above that"
            )
