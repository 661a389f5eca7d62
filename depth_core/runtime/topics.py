"""The outputs that both sensors have."""

from ..messages.types import Message
from .frame import Frame
from .outputs import Source, Topic
from .status import Status

LEVEL_SUFFIX = "_level"  # on the image's frame, for the one that the node supplies
MOSTLY = 0.5


def _plane_markers(source: Source[Frame]) -> Message:
    vanished = source.history.show(source.planes)
    return source.build.plane_markers(source.planes, vanished, source.frame.settings.marker_lifetime)


def _scan(source: Source[Frame]) -> Message:
    frame, build = source.frame, source.build
    scan = source.scan
    readings = {"scan unknown": f"{scan.unknown_share:.2f}", "scan blind range (m)": f"{scan.blind_range:.2f}"}
    source.status |= Status.of(readings, _scan_warning(frame))
    frame_id = frame.settings.scan_frame or build.header.frame_id
    if not frame.settings.scan_frame and (level_axes := frame.level_axes) is not None:
        frame_id += LEVEL_SUFFIX
        source.transforms.append(build.transform(frame_id, level_axes))
    return build.scan(scan, frame_id)


def _scan_warning(frame: Frame) -> str:
    scan = frame.scan
    if scan.unknown_share <= MOSTLY:
        return ""
    if scan.blind_range >= scan.reach:
        cause = "the camera does not see the floor within scan_range_max: raise that, tilt it down, or shrink the mask"
    elif frame.density < MOSTLY:
        cause = f"only {frame.density:.0%} of the picture has a distance: check the lenses, the light and the mask"
    else:
        cause = "things of unknown distance hide the way, or the camera does not look along it as far as scan_range_max"
    return f"{scan.unknown_share:.0%} of the scan is unknown, since {cause}"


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
