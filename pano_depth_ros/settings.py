"""The panorama estimator's and node's settings."""

from pydantic import Field

from depth_core.inference.settings import ModelSettings
from depth_core.runtime.settings import CheckSettings, NodeSettings
from depth_core.settings import AT_START, Text


class PanoSettings(CheckSettings, ModelSettings):
    camera_height: float = Field(
        ge=0.05,
        le=10,
        description="Metres from the floor straight up to the centre of the lenses. "
        "Measure it with a tape: every distance scales with it.",
    )
    min_confidence: float = Field(
        0.6,
        ge=0,
        le=1,
        description="Confidence is the chance of being within 10%, or within 30% far away. "
        "Pixels with less are not `valid`, and are published as unknown.",
    )
    mask: Text = Field(
        "",
        description="A 2:1 picture, black or transparent where the robot or a logo hides the scene; empty for none.",
        json_schema_extra=AT_START,
    )


class PanoNodeSettings(NodeSettings, PanoSettings):
    use_motion: bool = Field(
        True,
        description="Measure range from the camera's own motion. Otherwise each picture stands alone.",
        json_schema_extra=AT_START,
    )
    use_stereo: bool = Field(
        True,
        description="With `use_motion`, merge the depth in `stereo_depth` too, where TF joins the two cameras.",
        json_schema_extra=AT_START,
    )
    optical_frame: bool = Field(
        False, description="The image's frame is optical (z forward, y down), although neither its name nor TF says so."
    )
    imu_roll_degrees: float = Field(
        0.0,
        ge=-360,
        le=360,
        description="How the IMU is turned within the panorama's axes (x to the centre column, z up): about x, first.",
    )
    imu_pitch_degrees: float = Field(0.0, ge=-360, le=360, description="The IMU's turn about y, after that about x.")
    imu_yaw_degrees: float = Field(0.0, ge=-360, le=360, description="The IMU's turn about z, last.")
    height_from_stereo: bool = Field(
        False, description="Take the height from the ground in `stereo_planes`.", json_schema_extra=AT_START
    )
    height_above_stereo: float = Field(
        0.0, ge=-10, le=10, description="Metres by which the 360° camera is higher than the left lens."
    )
    height_tolerance: float = Field(
        0.15,
        ge=0,
        le=0.9,
        description="The share of `camera_height` by which that height may differ from it. "
        "Keep it small enough that a table top cannot pass for the floor.",
    )
