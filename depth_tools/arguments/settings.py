"""Settings as command options."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection
from typing import Any

from depth_core.settings import Settings


def add_settings(command: ArgumentParser, group: type[Settings], without: Collection[str] = ()) -> None:
    for setting in (setting for setting in group.declared() if setting.name not in without):
        default = "" if setting.default in (None, "") else f" Default: {setting.default}."
        parsing: dict[str, Any] = (
            {"action": BooleanOptionalAction}
            if setting.kind is bool
            else {"type": setting.kind, "choices": setting.choices}
        )
        command.add_argument(
            f"--{setting.name.replace('_', '-')}", help=(setting.description + default).replace("%", "%%"), **parsing
        )


def given_settings(options: Namespace, group: type[Settings]) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in group.model_fields and value is not None}
