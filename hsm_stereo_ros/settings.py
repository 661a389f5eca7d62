from typing import Literal

from pydantic import Field, model_validator

from depth_core.settings import ModelSettings

Level = Literal["coarse", "medium", "fine"]
MAX_SHIFT = 4096


class StereoSettings(ModelSettings):
    level: Level = Field("fine", description="How far to refine. Each coarser level halves the detail, and is faster.")
    min_disparity: int = Field(0, ge=-MAX_SHIFT, le=MAX_SHIFT, description="The least shift xL − xR searched, in pixels. A calibration that allows negative shifts lowers it.")
    max_disparity: int = Field(0, ge=0, le=MAX_SHIFT, description="The greatest shift xL − xR searched; 0 for a quarter of the width.")

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> "StereoSettings":
        if 0 < self.max_disparity <= self.min_disparity:
            raise ValueError(f"max_disparity {self.max_disparity} must be above min_disparity {self.min_disparity}")
        return self
