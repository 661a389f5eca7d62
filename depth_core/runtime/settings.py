"""The settings that both nodes have, beyond their estimators'."""

from typing import Literal

from pydantic import Field

from ..settings import AT_START, CloudSettings, ScanSettings, Settings


class CheckSettings(Settings):
    check_pictures: bool = Field(
        True,
        description="Refuse pictures that clearly show a camera set up wrongly, such as exchanged ones.",
    )


class NodeSettings(ScanSettings, CloudSettings, CheckSettings):
    image_transport: Literal["raw", "compressed"] = Field(
        "raw", description="`compressed` takes JPEG or PNG from `<topic>/compressed`.", json_schema_extra=AT_START
    )
    marker_lifetime: float = Field(
        2.0, ge=0.01, le=3600, description="Seconds for which RViz shows a plane that is not renewed."
    )
    stale_after: float = Field(
        2.0, ge=0.1, le=3600, description="Seconds without an image after which diagnostics go stale."
    )
