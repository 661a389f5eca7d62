"""Scenes whose metres are known."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
from rosbags.image import image_to_cvimage
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import Equirectangular, Pinhole, pixel_rays
from depth_core.messages.decoding import decode
from depth_core.pictures.files import write_pfm, write_picture
from depth_tools.bag.recording import Recording, message_of

ROOT = Path(__file__).parents[2]
CAMERA = Pinhole(480, 272, 500.0, 500.0, 239.5, 135.5)
BASELINE = 0.1
DEMO_HEIGHT = 1.4
BOX = np.s_[70:200, 110:210]
INSIDE_BOX = np.s_[85:185, 125:195]
WALL = np.s_[20:250, 260:440]


def texture(height, width, seed):
    rng = np.random.default_rng(seed)
    layers = [
        cv2.resize(rng.normal(size=(height // step + 2, width // step + 2, 3)), (width, height)) for step in (2, 6, 24)
    ]
    return (128 + 30 * sum(layers)).clip(0, 255).astype(np.uint8)


def shifted_pair(shift, width=CAMERA.width, height=CAMERA.height):
    """A flat wall, with xL − xR = shift everywhere. `shift` may be a column of one value for each row."""
    margin = int(np.abs(shift).max()) + 1
    wall = texture(height, width + 2 * margin, 0)
    row, column = np.mgrid[:height, :width].astype(np.float32)
    return [cv2.remap(wall, column + margin + np.float32(offset), row, cv2.INTER_LINEAR) for offset in (0, shift)]


def wall_at(metres, principal_shift=0):
    return shifted_pair(CAMERA.fx * BASELINE / metres + principal_shift)


def box_before_wall():
    """A box at 1 m, left of the middle, and a wall at 4 m."""
    left, right = wall_at(4)
    left[BOX] = right[BOX[0], BOX[1].start - 50 : BOX[1].stop - 50] = texture(130, 100, 1)
    return left, right


def floor_below(metres):
    """A level camera above a floor, which runs to a wall at 8 m."""
    row = np.arange(CAMERA.height)[:, None]
    return shifted_pair(np.maximum((row - CAMERA.cy) * BASELINE / metres, CAMERA.fx * BASELINE / 8))


def read_topics(path):
    with Recording([path]) as bag:
        assert not bag.damage
        return {topic: list(map(message_of, bag.records([topic]))) for topic in bag.topics}


@cache
def demo_panorama():
    """The first picture of the demo bag, and its true range."""
    topics = read_topics(ROOT / "demo/bag")
    return decode(topics["/pano/image/compressed"][0], image_to_cvimage), image_to_cvimage(
        topics["/pano/truth/range"][0]
    ) / 1000


def room_range(camera, low, high):
    """The exact range from the origin to the inside of a box."""
    rays = pixel_rays(camera)
    with np.errstate(divide="ignore"):
        return np.maximum(np.float32(low) / rays, np.float32(high) / rays).min(2)


def box_room(height=DEMO_HEIGHT, width=512):
    return room_range(Equirectangular(width, width // 2), [-4, -3, -height], [4, 5, 2.5])


def write(path, content):
    """A picture, a map or text, by the file's suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    elif path.suffix == ".pfm":
        write_pfm(path, content.astype(np.float32))
    elif path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".exr":
        OpenEXR.File({}, {"Y": np.ascontiguousarray(content, np.float32)}).write(str(path))
    elif content.ndim == 2:
        cv2.imwrite(str(path), content if content.dtype == np.uint8 else content.round().astype(np.uint16))
    else:
        write_picture(path, content)


def write_walls(folder, shifts):
    """A plain folder of stereo samples."""
    for shift in shifts:
        files = zip(
            ("left.png", "right.png", "disparity.pfm"), (*shifted_pair(shift), np.full((272, 480), shift)), strict=True
        )
        for name, content in files:
            write(folder / f"wall{shift}" / name, content)


def drifted(view, offset, degrees):
    """Moved down, and turned clockwise about its middle."""
    height, width = view.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2 - 0.5, height / 2 - 0.5), -degrees, 1) + np.array(
        [[0, 0, 0], [0, 0, offset]]
    )
    return cv2.warpAffine(view, move, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def tilted(panorama, roll, pitch, yaw=0, interpolation=cv2.INTER_LINEAR):
    """As a camera turned by these degrees sees it, and that turn."""
    camera, turn = Equirectangular(*panorama.shape[1::-1]), Rotation.from_euler("xyz", [roll, pitch, yaw], degrees=True)
    column, row = camera.project(pixel_rays(camera) @ turn.as_matrix().astype(np.float32).T)
    return cv2.remap(panorama, column, row.clip(0, camera.height - 1), interpolation, borderMode=cv2.BORDER_WRAP), turn


def imu_message(build, turn, oriented=True):
    """Of an IMU at rest."""
    force = dict(zip("xyz", turn.inv().apply([0, 0, 9.81]).tolist(), strict=True))
    quaternion = dict(zip("xyzw", turn.as_quat().tolist() if oriented else [0.0] * 4, strict=True))
    return build.make(
        "sensor_msgs/Imu",
        header=build.header,
        orientation=build.make("geometry_msgs/Quaternion", **quaternion),
        linear_acceleration=build.make("geometry_msgs/Vector3", **force),
    )
