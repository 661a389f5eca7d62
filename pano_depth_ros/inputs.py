"""Gives each panorama what other sensors know: its zenith, its height, where it is, and the stereo node's depth."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.geometry.rotations import as_pose, rotation_from_degrees
from depth_core.messages.decoding import Passthrough, decode
from depth_core.messages.types import Message, stamp_of
from depth_core.runtime.inputs import Capture, Inputs
from depth_core.runtime.status import Status

from .levelling.gravity import LONGEST_GAP, Gravity
from .panorama import Panorama, StereoDepth
from .settings import PanoNodeSettings
from .stereo_feed import StereoFeed
from .stereo_ground import StereoGround

IMAGE_TOPIC, IMU_TOPIC, STEREO_PLANES_TOPIC = "image", "imu", "stereo_planes"
STEREO_DEPTH_TOPIC, STEREO_INFO_TOPIC = "stereo_depth", "stereo_camera_info"
OPTICAL_ENDINGS = ("_optical", "_optical_frame")
MOSTLY_DOWN = 0.8
NO_IMU_SAMPLE = (
    f"the IMU does not level the panorama, since no usable IMU sample is within {LONGEST_GAP} s of it: "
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
        self._stereo = StereoFeed()
        self._status = Status()

    def add(self, topic: str, message: Message, settings: PanoNodeSettings) -> None:
        if topic == IMU_TOPIC:
            self._gravity.add(message)
        elif topic == STEREO_PLANES_TOPIC:
            self._ground.add(message, settings)
        elif topic == STEREO_DEPTH_TOPIC:
            self._stereo.add(message)
        elif topic == STEREO_INFO_TOPIC:
            self._stereo.info = message

    def capture(self, images: Sequence[Message], settings: PanoNodeSettings) -> Capture[PanoNodeSettings, Panorama]:
        (image,) = images
        pose = self.transforms.mounting(image, settings.base_frame)
        settings = settings.replaced(optical_frame=settings.optical_frame or _is_optical(image, pose))
        up, up_status = self._up_for(image, pose, settings)
        height, height_status = self._camera_height(settings)
        to_body = as_pose(OPTICAL_TO_BODY if settings.optical_frame else np.eye(3))
        stereo = self._stereo.decoder_for(image, self.transforms, to_body)
        self._status = up_status | height_status | Status.of({"stereo depth": self._stereo.reading})
        odometry = self.transforms.odometry(image, to_body if pose is None else pose)  # or as if over the base
        decoded = partial(_decoded, image, up, None if odometry is None else odometry @ to_body.T, stereo)
        return Capture(image, settings.replaced(camera_height=height), decoded)

    def status(self) -> Status:
        return self._status

    def _up_for(
        self, image: Message, pose: np.ndarray | None, settings: PanoNodeSettings
    ) -> tuple[np.ndarray | None, Status]:
        """From the IMU, or else from TF, or else it is left to the picture."""
        to_body = OPTICAL_TO_BODY if settings.optical_frame else np.eye(3)
        if (up := self._gravity.up_at(stamp_of(image))) is not None:
            return self._imu_axes(image, to_body, settings) @ up, Status.of({"levelled by": "IMU"})
        warning = "" if self._gravity.newest is None else NO_IMU_SAMPLE
        if pose is not None:
            return to_body @ pose[2, :3], Status.of({"levelled by": "TF"}, warning)
        return None, Status.of({"levelled by": "picture"}, warning)

    def _imu_axes(self, image: Message, to_body: np.ndarray, settings: PanoNodeSettings) -> np.ndarray:
        """To the picture's: by the parameters, or else by TF, which also knows that one frame is itself."""
        angles = settings.imu_roll_degrees, settings.imu_pitch_degrees, settings.imu_yaw_degrees
        joining = None if any(angles) else self.transforms.joining(self._gravity.newest, image)
        return rotation_from_degrees(angles) if joining is None else to_body @ joining[:3, :3]

    def _camera_height(self, settings: PanoNodeSettings) -> tuple[float, Status]:
        measured = self._ground.camera_height(settings) if settings.height_from_stereo else settings.camera_height
        height = measured or settings.camera_height
        return height, Status.of({"camera height (m)": f"{height:.3f}"}, "" if measured else NO_GROUND)


def stereo_topics(settings: PanoNodeSettings) -> dict[str, str]:
    """The inputs that come from the stereo node, each with the name that it has there."""
    topics = {STEREO_PLANES_TOPIC: "planes"} if settings.height_from_stereo else {}
    if settings.use_stereo and settings.use_motion:
        topics |= {STEREO_INFO_TOPIC: "depth/camera_info", STEREO_DEPTH_TOPIC: "depth/image"}
    return topics


def _is_optical(image: Message, pose: np.ndarray | None) -> bool:
    """By its name, or since TF has its y pointing down."""
    return image.header.frame_id.endswith(OPTICAL_ENDINGS) or (pose is not None and pose[2, 1] < -MOSTLY_DOWN)


def _decoded(
    image: Message,
    up: np.ndarray | None,
    odometry: np.ndarray | None,
    stereo: Callable[[], StereoDepth | None],
    passthrough: Passthrough,
) -> Panorama:
    panorama = Panorama.checked(decode(image, passthrough), up, stamp_of(image))
    return replace(panorama, odometry=odometry, stereo=stereo())
