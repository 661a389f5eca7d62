"""The settings that both estimators have."""

from pydantic import Field, field_validator

from ..settings import AT_START, Settings, Text
from .backends.registry import BACKENDS


class ModelSettings(Settings):
    checkpoint: Text = Field(
        "",
        description="A checkpoint of any of this sensor's networks; empty for the shipped weights.",
        json_schema_extra=AT_START,
    )
    device: Text = Field(
        "auto", description="`cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if present.", json_schema_extra=AT_START
    )
    backend: str = Field(
        "auto",
        description="`auto` is OpenVINO with 8-bit integers on a CPU, and half precision on CUDA; `float32` does "
        "without both; `torch` is plain float32 PyTorch.",
        json_schema_extra=AT_START | {"enum": [*BACKENDS]},
    )
    threads: int = Field(
        0, ge=0, le=256, description="CPU threads for OpenVINO; 0 for all.", json_schema_extra=AT_START
    )
    min_confidence: float = Field(
        0.71,
        ge=0,
        le=1,
        description="Confidence is the chance of being within a pixel, or two in a pair above 1.8 megapixels. "
        "Pixels with less are not `valid`, and are published as unknown.",
    )

    @field_validator("backend")
    @classmethod
    def _backend_exists(cls, name: str) -> str:
        if name not in BACKENDS:
            raise ValueError(f"it must be one of {', '.join(BACKENDS)}")
        return name
