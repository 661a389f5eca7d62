"""Settings as command options."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection

from depth_core.settings import Settings


def option_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_settings(parser: ArgumentParser, group: type[Settings], without: Collection[str] = ()) -> None:
    for setting in group.declared():
        if setting.name in without:
            continue
        default = "" if setting.default in (None, "") else f" Default: {setting.default}."
        text = (setting.description + default).replace("%", "%%")
        if setting.kind is bool:
            parser.add_argument(option_for(setting.name), action=BooleanOptionalAction, help=text)
        else:
            parser.add_argument(option_for(setting.name), type=setting.kind, choices=setting.choices, help=text)


def given_settings(options: Namespace, group: type[Settings]) -> dict[str, object]:
    """Those of the group's settings that the user gave."""
    return {name: value for name, value in vars(options).items() if name in group.model_fields and value is not None}
