"""From a panorama's message to the panorama node's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from depth_core.cameras import OPTICAL_TO_BODY, UP
from depth_core.decoding import Passthrough, decode
from depth_core.messages import Builder, Message, MessageTypes, stamp_of
from depth_core.pipeline import SHARED_TOPICS, Makers, Pipeline, Topic
from depth_core.planes import Planes
from depth_core.scan import scan_of

from .estimator import PanoEstimator
from .frame import PanoFrame, as_panorama
from .geometry import CAMERA
from .gravity import LONGEST_GAP, Gravity, imu_to_panorama
from .ground import Ground
from .levelling import tilt_of, to_level
from .settings import PanoNodeSettings, PanoSettings

LEVEL_ENOUGH = 3  # degrees of tilt up to which the image's own frame can be the scan's


class DecodedPanorama(NamedTuple):
    rgb: np.ndarray
    up: np.ndarray


class PanoPipeline(Pipeline[PanoNodeSettings, DecodedPanorama, PanoFrame]):
    topics = {
        "range/image": Topic(
            "sensor_msgs/Image", "32FC1 metres from the camera's centre, 1024×512. NaN is unknown, and +Inf sky."
        ),
        "normal_class": Topic("sensor_msgs/Image", "mono8: 0 horizontal, 1 vertical, 2 other."),
        **SHARED_TOPICS,
        "plane_labels": Topic("sensor_msgs/Image", "16UC1: each pixel's plane id, or 0."),
    }

    def __init__(self, settings: PanoNodeSettings, make: MessageTypes, passthrough: Passthrough) -> None:
        super().__init__(settings, make, passthrough)
        self._estimator = PanoEstimator(**settings.only(PanoSettings))
        self.engine = self._estimator.engine
        self.warnings["device"] = self._estimator.device_warning
        self.gravity, self._ground = Gravity(), Ground()

    def add_stereo_planes(self, planes: Message) -> None:
        self._ground.add(planes, self.settings)

    def decode(self, *inputs: Message) -> DecodedPanorama:
        (image,) = inputs
        return DecodedPanorama(as_panorama(decode(image, self.passthrough)), self._up_for(image))

    def measure(self, decoded: DecodedPanorama) -> PanoFrame:
        settings = self.settings
        estimator = self._estimator.using(settings).changed(camera_height=self._camera_height())
        return PanoFrame.measure(
            estimator, decoded.rgb, decoded.up, OPTICAL_TO_BODY.T if settings.optical_frame else None
        )

    def own_makers(self, frame: PanoFrame, build: Builder, planes: Callable[[], Planes]) -> Makers:
        return {
            "range/image": lambda: build.image(frame.result.kept_range),
            "normal_class": lambda: build.image(frame.result.normal_class),
            "plane_labels": lambda: build.image(planes().instance_map),
            "scan": lambda: self._scan(frame, build),
        }

    def _up_for(self, image: Message) -> np.ndarray:
        settings, imu_frame = self.settings, self.gravity.frame_id
        self.warnings["imu"] = ""
        if imu_frame is None:
            return UP
        if (up := self.gravity.up_at(stamp_of(image))) is None:
            self.readings["tilt (degrees)"] = "unknown"
            self.warnings["imu"] = (
                f"the panorama is not levelled, since no usable IMU sample is within {LONGEST_GAP} s of it: "
                "check that the IMU runs, on the camera's clock"
            )
            return UP
        angles = settings.imu_roll_degrees, settings.imu_pitch_degrees, settings.imu_yaw_degrees
        up = imu_to_panorama(*angles, settings.optical_frame and imu_frame == image.header.frame_id) @ up
        self.readings["tilt (degrees)"] = f"{tilt_of(up):.1f}"
        return up

    def _camera_height(self) -> float:
        settings = self.settings
        measured = self._ground.camera_height(settings) if settings.height_from_stereo else settings.camera_height
        self.readings["camera height (m)"] = f"{measured or settings.camera_height:.3f}"
        self.warnings["ground"] = (
            ""
            if measured
            else "camera_height stands, since the stereo node has shown no ground near it: "
            "check stereo_planes, height_above_stereo and the stereo node's mounting_pitch_degrees"
        )
        return measured or settings.camera_height

    def _scan(self, frame: PanoFrame, build: Builder) -> Message | None:
        settings, result = self.settings, frame.result
        if not settings.scan_frame and (frame.rotation is not None or tilt_of(frame.up) > LEVEL_ENOUGH):
            self.warnings["scan"] = "there is no scan, since the image's frame is tilted or optical: set scan_frame"
            return None
        scan = scan_of(CAMERA, result.kept_range, to_level(frame.up), result.camera_height, settings)
        return build.scan(scan, settings.scan_frame or build.header.frame_id)
