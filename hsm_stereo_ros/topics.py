"""The stereo node's outputs."""

from dataclasses import replace

import numpy as np

from depth_core.messages.types import Message
from depth_core.runtime.outputs import Source, Topic
from depth_core.runtime.topics import SHARED_TOPICS

from .frame import StereoFrame

DISPARITY_STEP = 1 / 16  # pixels: the precision that DisparityImage claims, as stereo_image_proc does


def _disparity_image(source: Source[StereoFrame]) -> Message:
    frame, build = source.frame, source.build
    result, camera = frame.result, frame.camera
    principal_shift = np.float32(frame.rig.principal_shift)
    least = np.float32(result.min_disparity) - principal_shift
    greatest = np.float32(result.max_disparity) - principal_shift
    first_column = min(max(result.min_disparity, 0), camera.width)
    window = build.make(
        "sensor_msgs/RegionOfInterest", x_offset=first_column, width=camera.width - first_column, height=camera.height
    )
    return build.make(
        "stereo_msgs/DisparityImage",
        header=build.header,
        image=build.image(np.where(result.valid, frame.disparity, least - 1)),
        f=camera.fx,
        t=frame.rig.baseline,
        min_disparity=float(least),
        max_disparity=float(greatest),
        delta_d=DISPARITY_STEP,
        valid_window=window,
    )


TOPICS: tuple[Topic[StereoFrame], ...] = (
    Topic(
        "depth/camera_info",
        "sensor_msgs/CameraInfo",
        "The depth image's own, with K and P agreeing.",
        lambda source: source.build.camera_info(source.frame.camera),
    ),
    Topic(
        "depth/image",
        "sensor_msgs/Image",
        "32FC1 metres along the optical axis. NaN is unknown, +Inf too far and -Inf too near.",
        lambda source: source.build.image(source.frame.distance),
    ),
    Topic(
        "disparity",
        "stereo_msgs/DisparityImage",
        "xL − xR less the principal points' shift. Invalid is below `min_disparity`.",
        _disparity_image,
    ),
    *SHARED_TOPICS,
)
COARSE_TOPICS = tuple(
    replace(
        topic,
        name=f"coarse/{topic.name}",
        description=f"`{topic.name}` at the coarse level, ahead of the refined one.",
    )
    for topic in TOPICS
    if topic.name in ("depth/camera_info", "depth/image", "disparity", "points2", "scan")
)
