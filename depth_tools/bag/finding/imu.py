"""Tries the IMUs that are not beside the panorama. One may be another device's, with other axes."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.errors import InputError
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.inputs import OPTICAL_ENDINGS, PanoInputs
from pano_depth_ros.settings import PanoNodeSettings, PanoSettings

from ..frames import BagFrame, FrameReader, Span
from ..recording import Recording
from .camera import RecordedCamera
from .survey import IMU, first_messages, shared_namespace

AGREEMENT = 3  # degrees between the IMU's zenith and the picture's
TRIED_FRAMES = 5
TRIED_SECONDS = 20  # over which they are spread


def with_imu(bag: Recording, camera: RecordedCamera, settings: PanoNodeSettings) -> tuple[RecordedCamera, list[str]]:
    """The camera with its own IMU, or else the first that agrees with its pictures, and a line for each unused one."""
    frame_id = _frame_of(bag, camera.images[0])

    def nearness(topic: str) -> tuple[bool, int]:
        return _frame_of(bag, topic) == frame_id, len(shared_namespace([topic, camera.images[0]]))

    reasons = {}
    for topic in [camera.imu] if camera.imu else sorted(bag.of_type(IMU), key=nearness, reverse=True):
        ways = [replace(camera, imu=topic)]
        if frame_id.endswith(OPTICAL_ENDINGS) and _frame_of(bag, topic) == frame_id:
            ways.append(replace(camera, imu=topic, imu_frame_is_wrong=True))  # Drivers reuse the image's frame id.
        elif camera.imu:
            break
        angles = [np.median(list(_disagreements(bag, way, settings)) or math.inf) for way in ways]
        if camera.imu or min(angles) <= AGREEMENT:
            camera = ways[np.argmin(angles)]
            break
        reasons[topic] = _reason(topic, min(angles))
    unused = (topic for topic in bag.of_type(IMU) if topic != camera.imu)
    return camera, [f"The IMU {topic} is not used, since {reasons.get(topic, f'{camera.imu} is')}." for topic in unused]


def _frame_of(bag: Recording, topic: str) -> str:
    return next((message.header.frame_id for message in first_messages(bag, topic)), "")


def _reason(topic: str, angle: float) -> str:
    if angle == math.inf:
        return f"none of its samples could be checked against a picture. If it is the camera's, give --imu {topic}"
    return (
        f"its zenith is {angle:.0f}° from the pictures'. If it is the camera's, give --imu {topic}, "
        "and its turn as --imu-roll-degrees, --imu-pitch-degrees and --imu-yaw-degrees"
    )


def _disagreements(bag: Recording, camera: RecordedCamera, settings: PanoNodeSettings) -> Iterator[float]:
    """In degrees, for each of a few frames."""
    share = min(TRIED_SECONDS * 1e9 / max(bag.end - bag.start, 1), 1)
    stride = math.ceil(share * bag.topics[camera.images[0]].count / TRIED_FRAMES)
    inputs, estimator = PanoInputs(), PanoEstimator(**settings.only(PanoSettings))
    for frame in FrameReader(bag, [camera], StereoNodeSettings.checked(), Span(0, TRIED_SECONDS, stride)):
        if not isinstance(frame, BagFrame):
            continue
        inputs.transforms = frame.transforms
        with suppress(InputError):
            for topic, message in frame.other_inputs:
                inputs.add(topic, message, settings)
            panorama = inputs.capture(frame.images, settings).decode(image_to_cvimage)
            if inputs.status().readings["levelled by"] == "IMU" and not (seen := estimator(panorama.rgb)).fault:
                yield float(np.degrees(np.arccos(np.clip(seen.up @ panorama.up, -1, 1))))
