"""Gives each panorama its zenith, from an IMU, and its height, from the ground that the stereo node sees."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from depth_core.geometry.cameras import UP
from depth_core.messages.decoding import Passthrough, decode
from depth_core.messages.types import Message, stamp_of
from depth_core.runtime.inputs import Capture, Inputs
from depth_core.runtime.status import Status

from .levelling.gravity import LONGEST_GAP, Gravity, imu_to_panorama
from .levelling.turning import tilt_of
from .panorama import Panorama
from .settings import PanoNodeSettings
from .stereo_ground import StereoGround

IMAGE_TOPIC, IMU_TOPIC, STEREO_PLANES_TOPIC = "image", "imu", "stereo_planes"
NO_IMU_SAMPLE = (
    f"the panorama is not levelled, since no usable IMU sample is within {LONGEST_GAP} s of it: "
    "check that the IMU runs, on the camera's clock"
)
NO_GROUND = (
    "camera_height stands, since the stereo node has shown no ground near it: "
    "check stereo_planes, height_above_stereo and the stereo node's mounting_pitch_degrees"
)


class PanoInputs(Inputs[PanoNodeSettings, Panorama]):
    def __init__(self, full_name: Callable[[str], str] = str) -> None:
        super().__init__(full_name)
        self._gravity = Gravity()
        self._ground = StereoGround()
        self._status = Status()

    def add(self, topic: str, message: Message, settings: PanoNodeSettings) -> None:
        if topic == IMU_TOPIC:
            self._gravity.add(message)
        else:
            self._ground.add(message, settings)

    def capture(self, images: Sequence[Message], settings: PanoNodeSettings) -> Capture[PanoNodeSettings, Panorama]:
        (image,) = images
        up, up_status = self._up_for(image, settings)
        height, height_status = self._camera_height(settings)
        self._status = up_status | height_status
        return Capture(image, settings.replaced(camera_height=height), partial(_decoded, image, up))

    def status(self) -> Status:
        return self._status

    def _up_for(self, image: Message, settings: PanoNodeSettings) -> tuple[np.ndarray, Status]:
        if self._gravity.frame_id is None:
            return UP, Status()
        up = self._gravity.up_at(stamp_of(image))
        if up is None:
            return UP, Status.of({"tilt (degrees)": "unknown"}, NO_IMU_SAMPLE)
        angles = settings.imu_roll_degrees, settings.imu_pitch_degrees, settings.imu_yaw_degrees
        is_optical = settings.optical_frame and self._gravity.frame_id == image.header.frame_id
        up = imu_to_panorama(*angles, is_optical) @ up
        return up, Status.of({"tilt (degrees)": f"{tilt_of(up):.1f}"})

    def _camera_height(self, settings: PanoNodeSettings) -> tuple[float, Status]:
        measured = self._ground.camera_height(settings) if settings.height_from_stereo else settings.camera_height
        height = measured or settings.camera_height
        return height, Status.of({"camera height (m)": f"{height:.3f}"}, "" if measured else NO_GROUND)


def _decoded(image: Message, up: np.ndarray, passthrough: Passthrough) -> Panorama:
    return Panorama.checked(decode(image, passthrough), up)
