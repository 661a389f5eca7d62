"""Chooses between a ROS distribution's helper libraries and, where they are absent, this package's own ways."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from importlib.util import find_spec

import numpy as np
from rosbags.image import image_to_cvimage

from ..decoding import Passthrough
from ..messages import Message, MessageTypes, packed_cloud, point_fields
from ..pairing import Matcher, MatcherFactory, StampMatcher

UPSTREAM = all(find_spec(name) for name in ("message_filters", "cv_bridge", "sensor_msgs_py"))
if UPSTREAM:
    # Under NumPy 2, importing a distribution's cv_bridge prints a long alarm about a part that is not used here.
    with redirect_stderr(io.StringIO()):
        from cv_bridge import CvBridge
    from message_filters import ApproximateTimeSynchronizer, SimpleFilter, TimeSynchronizer
    from sensor_msgs_py.point_cloud2 import create_cloud


def upstream_matcher(queue_size: int, tolerance: float, on_pair: Callable[[Message, Message], None]) -> Matcher:
    sides = [SimpleFilter(), SimpleFilter()]
    synchroniser = (
        ApproximateTimeSynchronizer(sides, queue_size, tolerance) if tolerance else TimeSynchronizer(sides, queue_size)
    )
    synchroniser.registerCallback(on_pair)
    return synchroniser


def upstream_passthrough(image: Message) -> np.ndarray:
    return CvBridge().imgmsg_to_cv2(image, "passthrough")


def upstream_cloud(make: MessageTypes, header: Message, points: np.ndarray) -> Message:
    # create_cloud swaps an organised array's width and height, so it gets a flat one.
    cloud = create_cloud(header, point_fields(make, points), points.ravel())
    cloud.height, cloud.width = points.shape
    cloud.row_step = cloud.width * cloud.point_step
    return cloud


matcher: MatcherFactory = upstream_matcher if UPSTREAM else StampMatcher
passthrough: Passthrough = upstream_passthrough if UPSTREAM else image_to_cvimage
cloud = upstream_cloud if UPSTREAM else packed_cloud
