"""What one part of a sensor has to say in diagnostics."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Status:
    readings: Mapping[str, str] = field(default_factory=dict)  # what it has measured
    warnings: tuple[str, ...] = ()  # what needs attention

    @classmethod
    def of(cls, readings: Mapping[str, str] | None = None, warning: str = "") -> "Status":
        return cls(readings or {}, (warning,) if warning else ())

    def __or__(self, other: "Status") -> "Status":
        return Status({**self.readings, **other.readings}, self.warnings + other.warnings)
