"""Builds ROS messages from results, in either rclpy's or rosbags' classes."""

from collections.abc import Iterable

import numpy as np

from ..geometry.cameras import Pinhole
from ..geometry.planes import Plane
from ..geometry.rotations import quaternion_of
from ..obstacles.scan import BEAM, Scan
from ..pictures.colours import plane_colours
from ..pictures.files import encoded
from .types import Message, MessageTypes

TRIANGLE_LIST, ADD, DELETE = 11, 0, 2  # as in visualization_msgs/Marker
FLOAT32 = 7  # as in sensor_msgs/PointField
# By an image's dtype and number of axes.
ENCODINGS = {("uint8", 3): "rgb8", ("uint8", 2): "mono8", ("uint16", 2): "16UC1", ("float32", 2): "32FC1"}
MARKER_NAMESPACE = "planes"
MARKER_OPACITY = 0.5


def time_fields(nanoseconds: int) -> dict[str, int]:
    seconds, remainder = divmod(nanoseconds, 1_000_000_000)
    return {"sec": seconds, "nanosec": remainder}


def point_fields(make: MessageTypes, points: np.ndarray) -> list[Message]:
    layout = points.dtype.fields
    if layout is None:
        return []
    return [
        make("sensor_msgs/PointField", name=name, offset=offset, datatype=FLOAT32, count=1)
        for name, (_, offset, *_) in layout.items()
    ]


def packed_cloud(make: MessageTypes, header: Message, points: np.ndarray) -> Message:
    height, width = points.shape
    return make(
        "sensor_msgs/PointCloud2",
        header=header,
        height=height,
        width=width,
        fields=point_fields(make, points),
        point_step=points.itemsize,
        row_step=points.itemsize * width,
        data=points.view(np.uint8).ravel(),
        is_dense=False,
    )


class Builder:
    """The messages of one frame, which share its header."""

    def __init__(self, make: MessageTypes, stamp: int, frame_id: str) -> None:
        self.make = make
        time = make("builtin_interfaces/Time", **time_fields(stamp))
        self.header = make("std_msgs/Header", stamp=time, frame_id=frame_id)

    def image(self, pixels: np.ndarray) -> Message:
        height, width = pixels.shape[:2]
        data = np.ascontiguousarray(pixels).view(np.uint8).ravel()
        return self.make(
            "sensor_msgs/Image",
            header=self.header,
            height=height,
            width=width,
            encoding=ENCODINGS[pixels.dtype.name, pixels.ndim],
            step=len(data) // height,
            data=data,
        )

    def jpeg(self, rgb: np.ndarray) -> Message:
        data = np.frombuffer(encoded(rgb, ".jpg"), np.uint8)
        return self.make(
            "sensor_msgs/CompressedImage", header=self.header, format="rgb8; jpeg compressed bgr8", data=data
        )

    def camera_info(self, camera: Pinhole, x_translation: float = 0) -> Message:
        """Of a rectified camera. For the right one of a pair, `x_translation` is minus the baseline."""
        intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)
        projection = np.column_stack([intrinsics, [camera.fx * x_translation, 0, 0]])
        return self.make(
            "sensor_msgs/CameraInfo",
            header=self.header,
            height=camera.height,
            width=camera.width,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=intrinsics.ravel(),
            r=np.eye(3).ravel(),
            p=projection.ravel(),
        )

    def transform(self, child: str, rotation: np.ndarray, position: Iterable[float] = (0.0, 0.0, 0.0)) -> Message:
        """Where another frame is within this one."""
        x, y, z, w = quaternion_of(rotation).tolist()
        transform = self.make(
            "geometry_msgs/Transform",
            translation=self._points("Vector3", np.array([position], float))[0],
            rotation=self.make("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w),
        )
        return self.make(
            "geometry_msgs/TransformStamped", header=self.header, child_frame_id=child, transform=transform
        )

    def cloud(self, points: np.ndarray) -> Message:
        return self.make.cloud(self.header, points)

    def scan(self, scan: Scan, frame_id: str) -> Message:
        return self.make(
            "sensor_msgs/LaserScan",
            header=self.make("std_msgs/Header", stamp=self.header.stamp, frame_id=frame_id),
            angle_min=scan.first_bearing,
            angle_max=float(scan.first_bearing + BEAM * (len(scan.ranges) - 1)),
            angle_increment=float(BEAM),
            range_max=float(scan.reach),
            ranges=scan.ranges,
        )

    def planes(self, planes: Iterable[Plane]) -> Message:
        members = [self._plane(plane) for plane in planes]
        return self.make("pano_stereo_depth/PlaneArray", header=self.header, planes=members)

    def plane_markers(self, planes: Iterable[Plane], vanished: Iterable[int], lifetime: float) -> Message:
        """They delete the planes whose ids have `vanished`, and show the others for `lifetime` seconds."""
        markers = [self._marker(plane_id, action=DELETE) for plane_id in vanished]
        markers += [self._plane_marker(plane, lifetime) for plane in planes]
        return self.make("visualization_msgs/MarkerArray", markers=markers)

    def _plane(self, plane: Plane) -> Message:
        return self.make(
            "pano_stereo_depth/Plane",
            id=plane.id,
            kind=int(plane.kind),
            area=float(plane.area),
            plane=self.make("shape_msgs/Plane", coef=plane.equation),
            outline=self.make("geometry_msgs/Polygon", points=self._points("Point32", plane.outline)),
        )

    def _plane_marker(self, plane: Plane, lifetime: float) -> Message:
        red, green, blue = plane_colours(plane.id).tolist()
        return self._marker(
            plane.id,
            type=TRIANGLE_LIST,
            action=ADD,
            pose=self.make("geometry_msgs/Pose", orientation=self.make("geometry_msgs/Quaternion", w=1.0)),
            scale=self.make("geometry_msgs/Vector3", x=1.0, y=1.0, z=1.0),
            color=self.make("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=MARKER_OPACITY),
            lifetime=self.make("builtin_interfaces/Duration", **time_fields(round(lifetime * 1e9))),
            points=self._points("Point", plane.triangles()),
        )

    def _marker(self, plane_id: int, **fields: object) -> Message:
        return self.make("visualization_msgs/Marker", header=self.header, ns=MARKER_NAMESPACE, id=plane_id, **fields)

    def _points(self, type_name: str, points: np.ndarray) -> list[Message]:
        return [self.make(f"geometry_msgs/{type_name}", x=x, y=y, z=z) for x, y, z in points.tolist()]
