"""pano_depth_node."""

from sensor_msgs.msg import Imu

from depth_core.ros.message_types import message_class
from depth_core.ros.node import DepthNode

from .pipeline import PanoPipeline
from .settings import PanoNodeSettings

IMU_QUEUE = 200


class PanoNode(DepthNode):
    pipeline: PanoPipeline

    def __init__(self) -> None:
        super().__init__("pano_depth_node", PanoNodeSettings, PanoPipeline)
        self.subscribe_to_images("image", self.submit, depth=1)
        self.subscribe(Imu, "imu", self.pipeline.gravity.add, IMU_QUEUE)
        if self.pipeline.settings.height_from_stereo:
            planes = message_class(self.pipeline.topics["planes"].type_name)
            self.subscribe(planes, "stereo_planes", self.pipeline.add_stereo_planes, 1)
