"""hsm_stereo_node."""

from functools import partial

from rclpy.clock import Clock, ClockType
from sensor_msgs.msg import CameraInfo

from depth_core.messages import Message, stamp_of
from depth_core.pairing import Pair, Pairer
from depth_core.ros import libraries
from depth_core.ros.node import DepthNode

from .pipeline import StereoPipeline
from .settings import StereoNodeSettings

SIDES = ("left", "right")
UNPAIRED_LIMIT = 6  # images in a row without a pair, before that is a fault
INFO_WAIT = 0.1  # seconds for which a pair waits for CameraInfos that are due


class StereoNode(DepthNode):
    def __init__(self) -> None:
        super().__init__("hsm_stereo_node", StereoNodeSettings, StereoPipeline)
        settings: StereoNodeSettings = self.pipeline.settings
        self._pairer, self._unpaired = Pairer(libraries.matcher, settings.queue_size, settings.pairing_tolerance), 0
        self._infos: dict[str, CameraInfo] = {}
        self._infos_are_per_frame = True
        self._held: Pair | None = None
        self._deadline = self.create_timer(INFO_WAIT, self._release, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for index, side in enumerate(SIDES):
            self.subscribe_to_state(CameraInfo, f"{side}/camera_info", partial(self._on_info, side))
            self.subscribe_to_images(f"{side}/image_rect", partial(self._on_image, index), settings.queue_size)

    def _on_image(self, side: int, image: Message) -> None:
        pair = self._pairer.add(side, image)
        self._unpaired = 0 if pair else self._unpaired + 1
        skew = None if self._pairer.skew is None else f"{1000 * self._pairer.skew:+.3f}"
        if skew:
            self.health.note("stamp skew (ms)", skew)
        if pair:
            self._release()
            self._held = pair
            # A frame's own calibration may be just behind it, and may differ from the last frame's.
            if self._infos_are_per_frame and not self._infos_match(pair):
                self._deadline.reset()
            else:
                self._release()
        elif self._unpaired > UNPAIRED_LIMIT and skew:
            self.refuse(
                f"the images do not pair up ({self.health.counts()}; the right stamps are {skew} ms from the left): "
                "if both cameras are running, set approximate_sync, with approximate_sync_tolerance_seconds above that"
            )

    def _on_info(self, side: str, info: CameraInfo) -> None:
        self._infos[side] = info
        if self._held and self._infos_match(self._held):
            self._release()

    def _infos_match(self, pair: Pair) -> bool:
        images = zip(SIDES, pair, strict=True)
        return all(side in self._infos and stamp_of(self._infos[side]) == stamp_of(image) for side, image in images)

    def _release(self) -> None:
        self._deadline.cancel()
        pair, self._held = self._held, None
        if pair is None:
            return
        self._infos_are_per_frame = self._infos_match(pair)
        if missing := [self.resolve_topic_name(f"{side}/camera_info") for side in SIDES if side not in self._infos]:
            self.refuse(f"no calibration has arrived on {' or '.join(missing)}: publish it, or remap the topic")
        else:
            self.submit(*pair, *(self._infos[side] for side in SIDES))
