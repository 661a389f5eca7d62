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
from pano_depth_ros.inputs import PanoInputs
from pano_depth_ros.settings import PanoNodeSettings, PanoSettings

from ..frames import BagFrame, FrameReader, Span
from ..recording import Recording
from .camera import RecordedCamera
from .survey import IMU, first_messages, shared_namespace

AGREEMENT = 3  # degrees between the IMU's zenith and the picture's
TRIED_FRAMES = 5
TRIED_SECONDS = 20  # over which they are spread


def with_imu(bag: Recording, camera: RecordedCamera, settings: PanoNodeSettings) -> tuple[RecordedCamera, list[str]]:
    """The camera with the first IMU that agrees with its pictures, and a line about each that is left unused."""
    reasons = {}
    for topic in [] if camera.imu else _likeliest_first(bag, camera):
        angles = list(_disagreements(bag, replace(camera, imu=topic), settings))
        if angles and np.median(angles) <= AGREEMENT:
            camera = replace(camera, imu=topic)
            break
        reasons[topic] = (
            f"its zenith is {np.median(angles):.0f}° from the pictures'. If it is the camera's, give --imu {topic} "
            "with --imu-roll-degrees, --imu-pitch-degrees and --imu-yaw-degrees"
            if angles
            else f"none of its samples could be checked against a picture. If it is the camera's, give --imu {topic}"
        )
    unused = (topic for topic in bag.of_type(IMU) if topic != camera.imu)
    return camera, [f"The IMU {topic} is not used, since {reasons.get(topic, f'{camera.imu} is')}." for topic in unused]


def _likeliest_first(bag: Recording, camera: RecordedCamera) -> list[str]:
    (panorama,) = camera.images
    frame_ids = [image.header.frame_id for image in first_messages(bag, panorama)]

    def merit(topic: str) -> tuple[bool, int]:
        is_in_frame = any(imu.header.frame_id in frame_ids for imu in first_messages(bag, topic))
        return is_in_frame, len(shared_namespace([topic, panorama]))

    return sorted(bag.of_type(IMU), key=merit, reverse=True)


def _disagreements(bag: Recording, camera: RecordedCamera, settings: PanoNodeSettings) -> Iterator[float]:
    """In degrees, for each of a few frames."""
    share = min(TRIED_SECONDS * 1e9 / max(bag.end - bag.start, 1), 1)
    stride = math.ceil(share * bag.topics[camera.images[0]].count / TRIED_FRAMES)
    inputs, estimator = PanoInputs(), PanoEstimator(**settings.only(PanoSettings))
    for frame in FrameReader(bag, [camera], StereoNodeSettings(), Span(0, TRIED_SECONDS, stride)):
        if not isinstance(frame, BagFrame):
            continue
        inputs.transforms = frame.transforms
        with suppress(InputError):
            for topic, message in frame.other_inputs:
                inputs.add(topic, message, settings)
            panorama = inputs.capture(frame.images, settings).decode(image_to_cvimage)
            if inputs.status().readings["levelled by"] == "IMU" and not (seen := estimator(panorama.rgb)).fault:
                yield float(np.degrees(np.arccos(np.clip(seen.up @ panorama.up, -1, 1))))
