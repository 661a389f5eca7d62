"""Each setting is declared once, here or beside what it sets. Parameters, options and tables derive from that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from .errors import InputError

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Group = TypeVar("Group", bound="Settings")
Text = Annotated[str, BeforeValidator(str)]  # also takes a Path or a torch.device
AT_START: dict[str, Any] = {"at_start": True}  # marks what a running node cannot change


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type
    default: Any  # None where the user must give it
    description: str
    limits: tuple[float, float] | None
    choices: list[str] | None
    live: bool


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls: type[Group], **values: object) -> Group:
        """Build from users' values, where None means the default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise InputError("; ".join(cls._explain(problem) for problem in error.errors())) from None

    @classmethod
    def declared(cls) -> Iterator[Setting]:
        kinds = {"string": str, "integer": int, "number": float, "boolean": bool}
        for name, schema in cls.model_json_schema()["properties"].items():
            yield Setting(
                name=name,
                kind=kinds[schema["type"]],
                default=schema.get("default"),
                description=schema["description"],
                limits=(schema["minimum"], schema["maximum"]) if "minimum" in schema else None,
                choices=schema.get("enum"),
                live="at_start" not in schema,
            )

    def replaced(self: Group, **values: object) -> Group:
        """A copy with other values, which are known to be valid."""
        return self.model_copy(update=values)

    def only(self, group: type["Settings"]) -> dict[str, Any]:
        """The values that belong to one of the groups that this one is made of."""
        return {name: getattr(self, name) for name in group.model_fields}

    @classmethod
    def _explain(cls, problem: "ErrorDetails") -> str:
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing" and name in cls.model_fields:
            return f"{name} is required. {cls.model_fields[name].description}"
        message = problem["msg"].removeprefix("Value error, ")
        return f"{name} = {problem['input']!r}: {message}" if name else message


class CloudSettings(Settings):
    use_color: bool = Field(True, description="Give the cloud an `rgb` field.")
    cloud_stride: int = Field(1, ge=1, le=64, description="The cloud keeps every N-th pixel of every N-th row.")
    cloud_min_range: float = Field(0.0, ge=0, le=1000, description="The cloud leaves out what is nearer, in metres.")
    cloud_max_range: float = Field(
        0.0, ge=0, le=1000, description="The cloud leaves out what is farther, in metres; 0 for no limit."
    )

    @model_validator(mode="after")
    def _cloud_keeps_something(self) -> "CloudSettings":
        if 0 < self.cloud_max_range <= self.cloud_min_range:
            raise ValueError("cloud_max_range must be above cloud_min_range, or 0")
        return self


class ScanSettings(Settings):
    scan_frame: Text = Field(
        "",
        description="A frame of your own for the scan: level, with x ahead and z up, at the (left) lens or straight "
        "below it. If it is empty, the node supplies one.",
    )
    base_frame: Text = Field(
        "",
        description="The robot's level frame on the floor, to which TF gives the camera's mounting; "
        "empty for `base_footprint`, or else `base_link`.",
    )
    scan_min_height: float = Field(
        0.15, ge=0.01, le=10, description="Metres above the floor at which the scan's obstacles begin."
    )
    scan_max_height: float = Field(1.2, ge=0.02, le=10, description="Where they end: the robot's height.")
    scan_range_max: float = Field(5.0, ge=0.2, le=200, description="How far the scan reaches, in metres.")

    @model_validator(mode="after")
    def _band_has_height(self) -> "ScanSettings":
        if self.scan_max_height <= self.scan_min_height:
            raise ValueError("scan_max_height must be above scan_min_height")
        return self
