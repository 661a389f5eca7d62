"""The stereo estimator's and node's settings."""

from typing import Literal

from pydantic import Field, model_validator

from depth_core.settings import AT_START, ModelSettings, NodeSettings

Level = Literal["coarse", "medium", "fine"]
MAX_SHIFT = 4096


class StereoSettings(ModelSettings):
    level: Level = Field("fine", description="How far to refine. Each coarser level halves the detail, and is faster.")
    min_disparity: int = Field(
        0,
        ge=-MAX_SHIFT,
        le=MAX_SHIFT,
        description="The least shift xL − xR searched, in pixels. A calibration that allows negative shifts lowers it.",
    )
    max_disparity: int = Field(
        0, ge=0, le=MAX_SHIFT, description="The greatest shift xL − xR searched; 0 for a quarter of the width."
    )

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> "StereoSettings":
        if 0 < self.max_disparity <= self.min_disparity:
            raise ValueError(f"max_disparity {self.max_disparity} must be above min_disparity {self.min_disparity}")
        return self


class StereoNodeSettings(NodeSettings, StereoSettings):
    queue_size: int = Field(
        5, ge=1, le=100, description="Images of each camera that wait for their partner.", json_schema_extra=AT_START
    )
    approximate_sync: bool = Field(
        False, description="Pair images whose stamps differ a little.", json_schema_extra=AT_START
    )
    approximate_sync_tolerance_seconds: float = Field(
        0.01,
        ge=0,
        le=1,
        description="How much they may differ. Keep it under half the frame period.",
        json_schema_extra=AT_START,
    )
