"""Chooses between a ROS distribution's helper libraries and, where they are absent, this package's own ways."""

import io
from collections.abc import Collection
from contextlib import redirect_stderr
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
from rosbags.image import image_to_cvimage

from ..messages.building import packed_cloud, point_fields
from ..messages.decoding import Passthrough
from ..messages.pairing import Matcher, nearest_stamp
from ..messages.types import Message, MessageTypes, stamp_of

UPSTREAM = all(find_spec(name) for name in ("message_filters", "cv_bridge", "sensor_msgs_py"))
if UPSTREAM:
    # Under NumPy 2, importing a distribution's cv_bridge prints a long alarm about a part that is not used here.
    with redirect_stderr(io.StringIO()):
        from cv_bridge import CvBridge
    from message_filters import ApproximateTimeSynchronizer, SimpleFilter, TimeSynchronizer
    from sensor_msgs_py.point_cloud2 import create_cloud


def upstream_matcher(image: Message, candidates: Collection[Message], tolerance: float) -> int | None:
    """A synchroniser that was kept could stall for good when a bag loops, so each image gets a new one."""
    own, others = SimpleFilter(), SimpleFilter()
    queue_size = len(candidates) + 1
    if tolerance:
        synchroniser = ApproximateTimeSynchronizer([own, others], queue_size, tolerance)
    else:
        synchroniser = TimeSynchronizer([own, others], queue_size)
    partners: list[int] = []
    synchroniser.registerCallback(lambda _, partner: partners.append(stamp_of(partner)))
    # It gets only the headers, since it holds what it is given until the garbage collector runs.
    for candidate in candidates:
        others.signalMessage(SimpleNamespace(header=candidate.header))
    own.signalMessage(SimpleNamespace(header=image.header))
    return partners[0] if partners else None


def upstream_passthrough(image: Message) -> np.ndarray:
    return CvBridge().imgmsg_to_cv2(image, "passthrough")


def upstream_cloud(make: MessageTypes, header: Message, points: np.ndarray) -> Message:
    # create_cloud swaps an organised array's width and height, so it gets a flat one.
    cloud = create_cloud(header, point_fields(make, points), points.ravel())
    cloud.height, cloud.width = points.shape
    cloud.row_step = cloud.width * cloud.point_step
    return cloud


matcher: Matcher = upstream_matcher if UPSTREAM else nearest_stamp
passthrough: Passthrough = upstream_passthrough if UPSTREAM else image_to_cvimage
cloud = upstream_cloud if UPSTREAM else packed_cloud
