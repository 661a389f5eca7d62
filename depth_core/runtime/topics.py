"""The outputs that both sensors have."""

from ..messages.types import Message
from .frame import Frame
from .outputs import Source, Topic


def _plane_markers(source: Source[Frame]) -> Message:
    vanished = source.history.show(source.planes)
    return source.build.plane_markers(source.planes, vanished, source.frame.settings.marker_lifetime)


def _scan(source: Source[Frame]) -> Message:
    frame_id = source.frame.settings.scan_frame or source.build.header.frame_id
    return source.build.scan(source.frame.scan(), frame_id)


SHARED_TOPICS: tuple[Topic[Frame], ...] = (
    Topic(
        "confidence",
        "sensor_msgs/Image",
        "32FC1, from 0 to 1.",
        lambda source: source.build.image(source.frame.confidence),
    ),
    Topic(
        "points2",
        "sensor_msgs/PointCloud2",
        "Organised: float32 `x`, `y`, `z` and packed `rgb`, with NaN holes.",
        lambda source: source.build.cloud(source.frame.cloud()),
    ),
    Topic(
        "planes",
        "pano_stereo_depth/PlaneArray",
        "Up to 40 planes, each with an id, kind, equation, outline and area.",
        lambda source: source.build.planes(source.planes),
    ),
    Topic("plane_markers", "visualization_msgs/MarkerArray", "The planes as triangle lists.", _plane_markers),
    Topic(
        "scan",
        "sensor_msgs/LaserScan",
        "The nearest obstacle within the height band, by degree. +Inf is free, -Inf too near and NaN unknown.",
        _scan,
    ),
    Topic(
        "preview",
        "sensor_msgs/Image",
        "rgb8: red is near, blue far and black unknown.",
        lambda source: source.build.image(source.frame.preview()),
    ),
)
