"""The panorama node's outputs."""

import numpy as np

from depth_core.runtime.outputs import Topic
from depth_core.runtime.topics import SHARED_TOPICS

from .frame import PanoFrame

TOPICS: tuple[Topic[PanoFrame], ...] = (
    Topic(
        "range/image",
        "sensor_msgs/Image",
        "32FC1 metres from the camera's centre, 1024×512. NaN is unknown, and +Inf sky.",
        lambda source: source.build.image(source.frame.distance),
    ),
    Topic(
        "normal_class",
        "sensor_msgs/Image",
        "mono8: 0 horizontal, 1 vertical, 2 other.",
        lambda source: source.build.image(source.frame.result.normal_class),
    ),
    Topic(
        "measured",
        "sensor_msgs/Image",
        "mono8: 255 where the range is measured, by motion or by the stereo pair, and 0 where it is a guess.",
        lambda source: source.build.image(source.frame.result.measured * np.uint8(255)),
    ),
    *SHARED_TOPICS,
    Topic(
        "plane_labels",
        "sensor_msgs/Image",
        "16UC1: each pixel's plane id, or 0.",
        lambda source: source.build.image(source.planes.instance_map),
    ),
)
