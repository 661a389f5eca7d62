"""Reads recipes from YAML files, `--set` and checkpoints."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from depth_core.errors import InputError

from .checking import RENAMED_KEYS, RecipeChecker, with_current_names
from .recipe import Recipe

SHIPPED_RECIPES = Path(__file__).parent


def read_recipe(name: str, changes: Sequence[str] = ()) -> Recipe:
    """A shipped recipe by its name, or a YAML file. Each change is `key=value`, such as `phases.0.steps=100`."""
    values = with_current_names(_read_mapping(name))
    for change in changes:
        try:
            path, text = change.split("=", 1)
            keys = [RENAMED_KEYS.get(key, key) for key in path.strip().split(".")]
            _assign(values, keys, yaml.safe_load(text))
        except (ValueError, LookupError, TypeError, yaml.YAMLError) as error:
            raise InputError(
                f"cannot apply --set {change}: write a key of the recipe and a value, as in phases.0.steps=100"
            ) from error
        values = with_current_names(values)
    checker = RecipeChecker(values)
    recipe = checker.recipe()
    if checker.errors:
        raise InputError("; ".join(checker.errors))
    for warning in checker.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return recipe


def stored_recipe(values: Mapping[str, object]) -> Recipe:
    """From a checkpoint or a training state. An older one holds every architecture's keys, which had no effect."""
    return RecipeChecker(with_current_names(values)).recipe()


def _read_mapping(name: str) -> dict[str, object]:
    shipped = {path.stem: path for path in SHIPPED_RECIPES.glob("*.yaml")}
    try:
        values = yaml.safe_load(shipped.get(name, Path(name)).read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"{name} is not a readable YAML file, or one of {', '.join(sorted(shipped))}: "
            f"{' '.join(str(error).split())}"
        ) from error
    if not isinstance(values, dict):
        raise InputError(f"the recipe {name} must be a mapping, such as those in {SHIPPED_RECIPES}")
    if isinstance(runs := values.get("earlier_runs"), list):
        values["earlier_runs"] = [
            _read_mapping(run) if isinstance(run, str) and run in shipped else run for run in runs
        ]
    return values


def _assign(container: object, keys: list[str], value: object) -> None:
    key, *inner_keys = keys
    if isinstance(container, list) and inner_keys:
        _assign(container[int(key)], inner_keys, value)
    elif isinstance(container, list):
        container[int(key)] = value
    elif isinstance(container, dict) and inner_keys:
        _assign(container.setdefault(key, {}), inner_keys, value)
    elif isinstance(container, dict):
        container[key] = value
    else:
        raise TypeError(f"{container!r} has no keys")
