"""What is found."""

from collections.abc import Mapping
from dataclasses import dataclass

from depth_core.runtime.sensor import SomeSensor
from hsm_stereo_ros.inputs import INFO_TOPICS
from pano_depth_ros.inputs import IMU_TOPIC

NamedTopics = Mapping[str, str]  # those that the user gave, by option: "left", "left_info", "stereo_truth" and so on


@dataclass(frozen=True)
class RecordedCamera:
    """A sensor, and the bag's topics for it."""

    sensor: SomeSensor
    images: tuple[str, ...]  # left and right, one with both side by side, or the panorama
    infos: tuple[str, ...] = ()
    imu: str | None = None
    imu_frame_is_wrong: bool = False  # It names the image's optical frame, but has x forward and z up.
    odometry: str | None = None
    truth: str | None = None
    truth_info: str | None = None

    @property
    def other_inputs(self) -> dict[str, str]:
        """The bag's topics, by the names of the node's inputs other than its images."""
        topics = dict(zip(INFO_TOPICS, self.infos, strict=False))
        return topics | ({IMU_TOPIC: self.imu} if self.imu else {})
