"""pano_depth_node."""

from functools import partial

from sensor_msgs.msg import Imu

from depth_core.ros.message_types import message_class
from depth_core.ros.node import DepthNode

from .frame import PanoFrame
from .inputs import IMAGE_TOPIC, IMU_TOPIC, STEREO_PLANES_TOPIC
from .panorama import Panorama
from .sensor import PANO
from .settings import PanoNodeSettings

IMU_QUEUE = 200


class PanoNode(DepthNode[PanoNodeSettings, Panorama, PanoFrame]):
    def __init__(self) -> None:
        super().__init__(PANO)
        self.subscribe_to_images(IMAGE_TOPIC, self.submit, depth=1)
        self.subscribe(Imu, IMU_TOPIC, partial(self.add_input, IMU_TOPIC), IMU_QUEUE)
        if self.settings.height_from_stereo:
            planes = message_class(PANO.topic("planes").type_name)
            self.subscribe(planes, STEREO_PLANES_TOPIC, partial(self.add_input, STEREO_PLANES_TOPIC), depth=1)
