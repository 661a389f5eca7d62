"""Finds a bag's cameras, and their ground truth."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.errors import InputError
from depth_core.messages.decoding import decode
from depth_core.runtime.sensor import SomeSensor
from hsm_stereo_ros.inputs import INFO_TOPICS
from pano_depth_ros.inputs import IMU_TOPIC

from ..arguments.settings import option_for
from ..sensors import PANO, STEREO
from .recording import Recording

RAW_IMAGE = "sensor_msgs/msg/Image"
INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
IMAGE_TYPES = (RAW_IMAGE, "sensor_msgs/msg/CompressedImage")
TRUTH_TYPES = (RAW_IMAGE, "sensor_msgs/msg/PointCloud2")
TYPES_BY_ENDING = {"info": (INFO,), "truth": TRUTH_TYPES, "imu": (IMU,)}  # of an option's name
# What drivers call the left view, and then the right.
PARTNERS = {"left": "right", "Left": "Right", "infra1": "infra2", "cam0": "cam1"}
NOT_A_CAMERA = re.compile("depth|disparity|range|truth|confidence|preview|label|class|mask", re.IGNORECASE)

NamedTopics = Mapping[str, str]  # those that the user gave, by option: "left", "left_info", "stereo_truth" and so on


@dataclass(frozen=True)
class RecordedCamera:
    """A sensor, and the bag's topics for it."""

    sensor: SomeSensor
    images: tuple[str, ...]  # left and right, or the panorama
    infos: tuple[str, ...] = ()
    imu: str | None = None
    truth: str | None = None
    truth_info: str | None = None

    @property
    def other_inputs(self) -> dict[str, str]:
        """The bag's topics, by the names of the node's inputs other than its images."""
        topics = dict(zip(INFO_TOPICS, self.infos, strict=False))
        if self.imu:
            topics[IMU_TOPIC] = self.imu
        return topics


def find_cameras(bag: Recording, named: NamedTopics, only: str | None = None) -> list[RecordedCamera]:
    """`only` is the name of the one sensor to look for."""
    _check_types(bag, named)
    images = [name for name, info in bag.topics.items() if info.type_name in IMAGE_TYPES]
    images = [name for name in images if not NOT_A_CAMERA.search(name)]
    cameras = []
    for sensor, find in ((STEREO, _stereo_pair), (PANO, _panorama)):
        if only in (None, sensor.name) and (camera := find(bag, images, named)):
            truth = named.get(f"{sensor.name}_truth") or _truth_beside(bag, camera.images[0])
            cameras.append(replace(camera, truth=truth, truth_info=truth and _info_of(bag, truth)))
    if not cameras:
        raise InputError(
            "found no rectified stereo pair with CameraInfo, and no 2:1 panorama. If there is one, name it with "
            f"--left and --right, or --panorama. The bag has:{bag.listing()}"
        )
    return cameras


def _check_types(bag: Recording, named: NamedTopics) -> None:
    for option, topic in named.items():
        types = TYPES_BY_ENDING.get(option.rpartition("_")[2], IMAGE_TYPES)
        if topic not in bag.topics or bag.topics[topic].type_name not in types:
            raise InputError(
                f"{option_for(option)} {topic} is not a {' or '.join(types)} topic. The bag has:{bag.listing()}"
            )


def _stereo_pair(bag: Recording, images: list[str], named: NamedTopics) -> RecordedCamera | None:
    named_view = named.get("left") or named.get("right")
    candidates = []
    for left, right in _view_pairs(bag, images, named):
        left_info = named.get("left_info") or _info_of(bag, left)
        right_info = named.get("right_info") or _info_of(bag, right)
        if left_info and right_info and (named_view or _is_rectified(bag, left, left_info)):
            candidates.append(RecordedCamera(STEREO, (left, right), (left_info, right_info)))
    if named_view and not candidates:
        raise InputError(
            f"give --left, --right, --left-info and --right-info: they cannot all be told from {named_view}. "
            f"The bag has:{bag.listing()}"
        )
    return _the_one(candidates, "stereo pair", "--left and --right")


def _view_pairs(bag: Recording, images: list[str], named: NamedTopics) -> list[tuple[str, str]]:
    """The left and right topics that fit what the user named."""
    if "left" in named and "right" in named:
        return [(named["left"], named["right"])]
    pairs = []
    for left in [named["left"]] if "left" in named else images:
        for word, partner in PARTNERS.items():
            right = left.replace(word, partner)
            if right != left and right in bag.topics and named.get("right", right) == right:
                pairs.append((left, right))
    return pairs


def _panorama(bag: Recording, images: list[str], named: NamedTopics) -> RecordedCamera | None:
    topics = [named["panorama"]] if "panorama" in named else [name for name in images if _is_panorama(bag, name)]
    candidates = [
        RecordedCamera(PANO, (topic,), imu=named.get("imu") or _beside(bag, topic, IMU, "imu")) for topic in topics
    ]
    return _the_one(candidates, "panorama", "--panorama")


def _the_one(candidates: list[RecordedCamera], what: str, options: str) -> RecordedCamera | None:
    if len(candidates) > 1:
        listing = "".join(f"\n  {'  '.join(candidate.images)}" for candidate in candidates)
        raise InputError(
            f"the bag has more than one {what}: choose with {options}, or leave it out with --only:{listing}"
        )
    return candidates[0] if candidates else None


def _info_of(bag: Recording, image: str) -> str | None:
    return _beside(bag, image, INFO, "camera_info_rect", "camera_info")


def _beside(bag: Recording, image: str, type_name: str, *names: str) -> str | None:
    """The first of these names that is a topic of that type, in the image's namespace."""
    namespace = PurePosixPath(image.removesuffix("/compressed")).parent
    topics = (str(namespace / name) for name in names)
    return next((topic for topic in topics if topic in bag.topics and bag.topics[topic].type_name == type_name), None)


def _is_rectified(bag: Recording, image: str, info_topic: str) -> bool:
    """A raw picture passes only if rectifying would leave it as it is."""
    if "rect" in image:
        return True
    info = bag.first(info_topic)
    return (
        info is not None
        and not np.any(info.d)
        and np.allclose(info.r, np.eye(3).ravel(), atol=1e-5)
        and np.allclose(info.k.reshape(3, 3)[:2], info.p.reshape(3, 4)[:2, :3])
    )


def _is_panorama(bag: Recording, topic: str) -> bool:
    if any(word in topic for word in (*PARTNERS, *PARTNERS.values())) or _info_of(bag, topic):
        return False
    with suppress(InputError):
        if (image := bag.first(topic)) is not None:
            height, width = decode(image, image_to_cvimage).shape[:2]
            return width == 2 * height
    return False


def _truth_beside(bag: Recording, image: str) -> str | None:
    """Only a topic that calls itself the truth: a camera's own depth is not."""
    namespace = "/".join(image.split("/")[:2]) + "/"
    names = [
        name
        for name, info in bag.topics.items()
        if name.startswith(namespace) and "truth" in name and info.type_name in TRUTH_TYPES
    ]
    return names[0] if len(names) == 1 else None
