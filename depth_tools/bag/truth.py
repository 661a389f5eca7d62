"""Ground truth as a map that lines up with a camera's."""

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import Camera, Pinhole, pixel_rays
from depth_core.messages.building import FLOAT32
from depth_core.messages.types import Message
from depth_core.pictures.arrays import check_size
from hsm_stereo_ros.rig.calibration import Projection

from .frames import BagFrame

UNITS = {"32FC1": ("f4", 1.0), "16UC1": ("u2", 0.001), "mono16": ("u2", 0.001)}  # NumPy's type, and metres
WIDEST_GAP = np.radians(2.5)  # between a LiDAR's lines, through which it may see what the camera cannot
HIDDEN_BEHIND = 1.2  # A point is hidden if it is this many times as far as the surface around it.
NEAREST_POINT = 0.05  # metres; what is nearer is the sensor itself
ASPECT_TOLERANCE = 0.01  # within which a true depth image has the camera's shape


def truth_map(frame: BagFrame, camera: Camera, to_camera_axes: np.ndarray) -> np.ndarray | None:
    """Metres along `pixel_rays`, NaN where unknown. `to_camera_axes` turns the image's frame to the camera model's."""
    truth, image = frame.truth, frame.images[0]
    if truth is None:
        return None
    if hasattr(truth, "fields"):
        points = _cloud_points(truth)
    elif frame.truth_info is not None:
        points = _unprojected(_metres(truth), frame.truth_info)
    elif truth.header.frame_id == image.header.frame_id and _has_shape_of(truth, camera):
        return cv2.resize(_metres(truth), (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT)
    else:
        raise InputError(
            "the true depth image has another frame or shape than the camera, and no camera_info to place it by"
        )
    pose = frame.transforms.between(truth, image)
    return projected((points @ pose[:3, :3].T + pose[:3, 3]) @ to_camera_axes.T, camera)


def projected(points: np.ndarray, camera: Camera) -> np.ndarray:
    """Keeps the points that the camera can see."""
    points = points[np.isfinite(points).all(1)]
    distance = camera.distance_to(points)
    column, row = np.round(camera.project(points))
    seen = (distance > NEAREST_POINT) & (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
    nearness = np.zeros((camera.height, camera.width), np.float32)
    np.maximum.at(nearness, (row[seen].astype(int), column[seen].astype(int)), 1 / distance[seen])
    # Closing fills a surface's gaps from its own points, but leaves slopes and outlines as they are.
    side = round(WIDEST_GAP * camera.pixels_per_radian)
    side = min(side, max(nearness.shape)) | 1
    surface = cv2.morphologyEx(
        nearness, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=[0]
    )
    return np.divide(
        1, nearness, np.full_like(nearness, np.nan), where=(nearness > 0) & (nearness * HIDDEN_BEHIND > surface)
    )


def _has_shape_of(image: Message, camera: Camera) -> bool:
    return bool(abs(image.width * camera.height / (image.height * camera.width) - 1) < ASPECT_TOLERANCE)


def _metres(image: Message) -> np.ndarray:
    if image.encoding not in UNITS:
        raise InputError(f"the true depth is {image.encoding}: it must be 32FC1 metres or 16UC1 millimetres")
    check_size(image.width, image.height)
    kind, unit = UNITS[image.encoding]
    metres = _strided(image, kind, 0, image.step, np.dtype(kind).itemsize) * np.float32(unit)
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.nan).astype(np.float32)


def _unprojected(depth: np.ndarray, info: Message) -> np.ndarray:
    (fx, _, cx, _), (_, fy, cy, _) = Projection.from_camera_info(info).matrix[:2].tolist()
    if not fx > 0 or not fy > 0:
        raise InputError("the true depth's camera_info is not calibrated")
    return (pixel_rays(Pinhole(depth.shape[1], depth.shape[0], fx, fy, cx, cy)) * depth[..., None]).reshape(-1, 3)


def _cloud_points(cloud: Message) -> np.ndarray:
    fields = {field.name: field for field in cloud.fields}
    if any(axis not in fields or fields[axis].datatype < FLOAT32 for axis in "xyz"):
        raise InputError("the true cloud has no floating-point x, y and z")
    axes = []
    for axis in "xyz":
        kind = "f4" if fields[axis].datatype == FLOAT32 else "f8"
        axes.append(_strided(cloud, kind, fields[axis].offset, cloud.row_step, cloud.point_step))
    return np.stack(axes, 2).reshape(-1, 3)


def _strided(message: Message, kind: str, offset: int, row_step: int, step: int) -> np.ndarray:
    kind = (">" if message.is_bigendian else "<") + kind
    if message.height * message.width * np.dtype(kind).itemsize > len(message.data):  # Steps of zero would hide that.
        raise InputError("a ground-truth message is truncated")
    try:
        return np.ndarray((message.height, message.width), kind, message.data, offset, (row_step, step))
    except (TypeError, ValueError) as error:
        raise InputError("a ground-truth message is truncated") from error
