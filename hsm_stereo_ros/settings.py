"""The stereo estimator's and node's settings."""

import math
from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from depth_core.inference.settings import ModelSettings
from depth_core.runtime.settings import NodeSettings
from depth_core.settings import AT_START, Settings, Text

from .levels import Level

SCALES = (1.0, 0.5, 0.25)
MAX_SHIFT = 4096


class StereoSettings(ModelSettings):
    level: Level = Field(
        "fine",
        description="How far to refine. Each level below `fine` halves the detail, and is faster. "
        "`finest` keeps thinner things, in up to four times as long.",
    )
    scale: float = Field(
        1.0,
        ge=0.25,
        le=1,
        description="Match at full (1), half (0.5) or quarter (0.25) size. Outputs keep the input's size.",
    )
    min_disparity: int = Field(
        0,
        ge=-MAX_SHIFT,
        le=MAX_SHIFT,
        description="The least shift xL − xR searched, in pixels. A calibration that allows negative shifts lowers it.",
    )
    max_disparity: int = Field(
        0, ge=0, le=MAX_SHIFT, description="The greatest shift xL − xR searched; 0 for a quarter of the width."
    )
    mask: Text = Field(
        "",
        description="A picture that is black or transparent where the robot hides the left view; empty for none.",
        json_schema_extra=AT_START,
    )

    @model_validator(mode="after")
    def _check(self) -> "StereoSettings":
        if self.scale not in SCALES:
            raise ValueError(f"scale must be 1, 0.5 or 0.25, not {self.scale}")
        if 0 < self.max_disparity <= self.min_disparity:
            raise ValueError(f"max_disparity {self.max_disparity} must be above min_disparity {self.min_disparity}")
        return self

    def shift_limits(self, width: int) -> tuple[int, int]:
        """The least and the greatest shift, for views of this width."""
        return self.min_disparity, self.max_disparity or max(width // 4, self.min_disparity + 1)


class DriftSettings(Settings):
    correct_drift: bool = Field(
        True, description="Undo the right view's measured vertical offset and roll, up to 0.5% of the width and 0.5°."
    )


class RigSettings(Settings):
    rectify: Literal["auto", "always", "never"] = Field(
        "auto", description="Whether the pictures are raw, and so must be rectified. With `auto`, their rows tell."
    )
    baseline: float = Field(
        0.0, ge=0, le=10, description="Metres between the lenses, in place of the calibration's; 0 to keep that."
    )
    check_calibration: bool = Field(
        True,
        description="Refuse a baseline outside 1 cm to 1.5 m, and a principal point that is for another picture size.",
    )


class StereoNodeSettings(DriftSettings, RigSettings, NodeSettings, StereoSettings):
    calibration: Text = Field(
        "",
        description="A calibration file, or two with a comma between, in place of CameraInfo; empty for none.",
        json_schema_extra=AT_START,
    )
    side_by_side: bool = Field(
        False, description="Take both views from one picture, on `image_raw`.", json_schema_extra=AT_START
    )
    disparity_range: int = Field(
        0,
        ge=0,
        le=MAX_SHIFT,
        description="How far above `min_disparity` the search ends, unless `max_disparity` is set; 0 for its default.",
    )
    latency_budget: float = Field(
        0.0,
        ge=0,
        le=60,
        description="Seconds from a pair's arrival to its outputs. The node goes below `level` and `scale` "
        "as far as that needs; 0 for never.",
    )
    mounting_height: float = Field(
        0.0,
        ge=0,
        le=100,
        description="Metres from the floor to the left lens, for the scan; 0 to take the mounting from TF.",
    )
    mounting_pitch_degrees: float = Field(
        0.0,
        ge=-90,
        le=90,
        description="How far the camera looks down, for the scan and the planes' kinds. It overrides TF.",
    )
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
        description="How much they may differ. Keep it under half the frame period. 0 pairs the nearest, however far.",
        json_schema_extra=AT_START,
    )

    @property
    def pairing_tolerance(self) -> float:
        return (self.approximate_sync_tolerance_seconds or math.inf) if self.approximate_sync else 0

    @property
    def calibration_paths(self) -> list[Path]:
        return [Path(name.strip()).expanduser() for name in self.calibration.split(",") if name.strip()]

    def searching_from(self, least_shift: int) -> "StereoNodeSettings":
        """With both ends of the search as the estimator takes them."""
        range_end = max(self.min_disparity + self.disparity_range, 1) if self.disparity_range else 0
        return self.replaced(min_disparity=least_shift, max_disparity=self.max_disparity or min(range_end, MAX_SHIFT))
