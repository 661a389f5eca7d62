"""pano_depth_node."""

from functools import partial

from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image, Imu

from depth_core.ros.message_types import message_class
from depth_core.ros.node import DepthNode

from .frame import PanoFrame
from .inputs import (
    IMAGE_TOPIC,
    IMU_TOPIC,
    STEREO_DEPTH_TOPIC,
    STEREO_INFO_TOPIC,
    STEREO_PLANES_TOPIC,
    stereo_topics,
)
from .panorama import Panorama
from .sensor import PANO
from .settings import PanoNodeSettings

IMU_QUEUE = 200
STEREO_CHECK_PERIOD = 0.5  # seconds


class PanoNode(DepthNode[PanoNodeSettings, Panorama, PanoFrame]):
    def __init__(self) -> None:
        super().__init__(PANO)
        self.subscribe_to_images(IMAGE_TOPIC, self.submit, depth=1)
        self.subscribe(Imu, IMU_TOPIC, partial(self.add_input, IMU_TOPIC), IMU_QUEUE)
        if self.settings.height_from_stereo:
            planes = message_class(PANO.topic("planes").type_name)
            self.subscribe(planes, STEREO_PLANES_TOPIC, partial(self.add_input, STEREO_PLANES_TOPIC), depth=1)
        self._stereo_subscriptions: list[Subscription] = []
        if STEREO_DEPTH_TOPIC in stereo_topics(self.settings):
            self.create_steady_timer(STEREO_CHECK_PERIOD, self._listen_to_stereo_while_wanted)

    def _listen_to_stereo_while_wanted(self) -> None:
        """A subscription sets the stereo node to work."""
        if not self.wanted():
            while self._stereo_subscriptions:
                self.destroy_subscription(self._stereo_subscriptions.pop())
        elif not self._stereo_subscriptions:
            for kind, topic in ((CameraInfo, STEREO_INFO_TOPIC), (Image, STEREO_DEPTH_TOPIC)):
                self._stereo_subscriptions.append(self.subscribe(kind, topic, partial(self.add_input, topic), depth=1))
