"""Finds a bag's cameras, and their ground truth."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.errors import InputError
from depth_core.messages.decoding import decode
from hsm_stereo_ros.inputs import INFO_TOPICS
from pano_depth_ros.inputs import IMU_TOPIC

from .recording import Recording

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO, CLOUD = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/PointCloud2"
IMU = "sensor_msgs/msg/Imu"
TYPES_BY_ENDING = {"info": (INFO,), "truth": (IMAGES[0], CLOUD), "imu": (IMU,)}  # of an option's name
PARTNERS = {"left": "right", "Left": "Right", "infra1": "infra2", "cam0": "cam1"}
DERIVED = re.compile("depth|disparity|range|truth|confidence|preview|label|class|mask", re.IGNORECASE)


@dataclass(frozen=True)
class CameraTopics:
    images: tuple[str, ...]  # left and right, or the panorama
    infos: tuple[str, ...]
    truth: str | None = None
    truth_info: str | None = None
    imu: str | None = None

    @property
    def other_inputs(self) -> dict[str, str]:
        """The bag's topics, by the names of the node's inputs other than its images."""
        topics = dict(zip(INFO_TOPICS, self.infos, strict=False))
        return topics | {IMU_TOPIC: self.imu} if self.imu else topics


def find_cameras(bag: Recording, given: Mapping[str, str | None], only: str | None) -> dict[str, CameraTopics]:
    """`given` holds the options that name topics."""
    for option, topic in given.items():
        kinds = TYPES_BY_ENDING.get(option.rpartition("_")[2], IMAGES)
        if topic and (topic not in bag.topics or bag.topics[topic].type_name not in kinds):
            raise InputError(
                f"--{option.replace('_', '-')} {topic} is not a {' or '.join(kinds)} topic. The bag has:{bag.listing()}"
            )
    images = [name for name, info in bag.topics.items() if info.type_name in IMAGES and not DERIVED.search(name)]
    finders = {"stereo": _stereo, "pano": _panorama}
    cameras = {}
    for sensor in [only] if only else finders:
        if found := finders[sensor](bag, images, given):
            truth = given.get(f"{sensor}_truth") or _truth_beside(bag, found.images[0])
            imu = (given.get("imu") or _beside(bag, found.images[0], IMU, "imu")) if sensor == "pano" else None
            cameras[sensor] = CameraTopics(found.images, found.infos, truth, truth and _info_of(bag, truth), imu)
    if not cameras:
        raise InputError(
            "found no rectified stereo pair with CameraInfo, and no 2:1 panorama. If there is one, name it with "
            f"--left and --right, or --panorama. The bag has:{bag.listing()}"
        )
    return cameras


def _stereo(bag: Recording, images: list[str], given: Mapping[str, str | None]) -> CameraTopics | None:
    named, candidates = given.get("left") or given.get("right"), []
    for left in [given["left"]] if given.get("left") else images:
        partners = {str(left).replace(word, partner) for word, partner in PARTNERS.items()} - {left}
        rights = (
            [given["right"]]
            if given.get("left") and given.get("right")
            else [name for name in partners & set(bag.topics) if given.get("right") in (None, name)]
        )
        for right in rights:
            views = str(left), str(right)
            infos = tuple(
                given.get(f"{side}_info") or _info_of(bag, view) or ""
                for side, view in zip(("left", "right"), views, strict=True)
            )
            if all(infos) and (named or _is_rectified(bag, views[0], infos[0])):
                candidates.append(CameraTopics(views, infos))
    if named and not candidates:
        raise InputError(
            f"give --left, --right, --left-info and --right-info: they cannot all be told from {named}. "
            f"The bag has:{bag.listing()}"
        )
    return _the_one(candidates, "stereo pair", "--left and --right")


def _panorama(bag: Recording, images: list[str], given: Mapping[str, str | None]) -> CameraTopics | None:
    if topic := given.get("panorama"):
        return CameraTopics((topic,), ())
    lone = [
        name
        for name in images
        if not any(word in name for pair in PARTNERS.items() for word in pair) and not _info_of(bag, name)
    ]
    return _the_one([CameraTopics((name,), ()) for name in lone if _is_two_to_one(bag, name)], "panorama", "--panorama")


def _the_one(candidates: list[CameraTopics], what: str, options: str) -> CameraTopics | None:
    if len(candidates) > 1:
        listing = "".join(f"\n  {'  '.join(candidate.images)}" for candidate in candidates)
        raise InputError(
            f"the bag has more than one {what}: choose with {options}, or leave it out with --only:{listing}"
        )
    return candidates[0] if candidates else None


def _info_of(bag: Recording, image: str) -> str | None:
    return _beside(bag, image, INFO, "camera_info_rect", "camera_info")


def _beside(bag: Recording, image: str, type_name: str, *names: str) -> str | None:
    folder = PurePosixPath(image.removesuffix("/compressed")).parent
    topics = (str(folder / name) for name in names)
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
        and np.allclose(info.k[:6], info.p[[0, 1, 2, 4, 5, 6]])
    )


def _is_two_to_one(bag: Recording, topic: str) -> bool:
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
        if name.startswith(namespace) and "truth" in name and info.type_name in (IMAGES[0], CLOUD)
    ]
    return names[0] if len(names) == 1 else None
