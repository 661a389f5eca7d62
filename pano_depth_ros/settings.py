"""The panorama estimator's and node's settings."""

from pydantic import Field

from depth_core.settings import AT_START, ModelSettings, NodeSettings, Text


class PanoSettings(ModelSettings):
    camera_height: float = Field(
        ge=0.05,
        le=10,
        description="Metres from the floor straight up to the centre of the lenses. "
        "Measure it with a tape: every distance scales with it.",
    )
    min_confidence: float = Field(
        0.3,
        ge=0,
        le=1,
        description="Confidence is the chance of being within 10%. "
        "Pixels with less are not `valid`, and are published as unknown.",
    )
    mask: Text = Field(
        "",
        description="A 2:1 picture that is black where the robot's body or a logo hides the scene; empty for none.",
        json_schema_extra=AT_START,
    )


class PanoNodeSettings(NodeSettings, PanoSettings):
    optical_frame: bool = Field(
        False, description="The image's frame is optical (z forward, y down), rather than x forward and z up."
    )
