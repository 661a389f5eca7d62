"""Builds a recipe from plain values, and finds each key that would have no effect on it."""

from collections.abc import Callable, Iterable, Mapping
from typing import get_args

from pydantic_core import to_jsonable_python

from depth_core.errors import InputError
from depth_core.settings import Group, Settings

from ..augment.choices import Augmentation
from ..datasets.source import RENDERED, RENDERING_KEYS, Source
from ..tasks.interface import Phase, SomeTask
from ..tasks.registry import architecture_named, architectures
from .recipe import RUN_BEFORE, Recipe

Values = dict[str, object]
# The first release's names, which stay accepted.
RENAMED_KEYS = {"caution": "overshoot_penalty", "slack": "smooth_l1_beta", "intruders": "near_occluders"}


def with_current_names(values: Mapping[str, object]) -> Values:
    renamed: Values = {}
    for key, value in values.items():
        name = RENAMED_KEYS.get(key, str(key))
        if name in renamed:
            raise InputError(f"{name} is given under its earlier name too: keep one of them")
        if name == "phases" and isinstance(value, list):
            value = [with_current_names(phase) if isinstance(phase, dict) else phase for phase in value]
        renamed[name] = value
    return renamed


class RecipeChecker:
    """Keys that would have no effect are left out of the recipe, and each is named among the errors or the warnings.

    A changed option of another architecture is an error. The rest were always allowed, and so are only warned of.
    """

    def __init__(self, values: Values) -> None:
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self._values = values
        self._architecture = architecture_named(values.get("architecture"))
        self._task = self._architecture.task

    def recipe(self) -> Recipe:
        values = self._own_keys("", self._values, lambda task: task.options_type)
        if "options" in values:
            raise InputError("options is not a key: write the architecture's options beside the other keys")
        for key in values.keys() & self._task.phase_type.model_fields.keys():
            raise InputError(f"{key} is a key of a phase: write it in one, as in phases.0.{key}")
        options: Values = {key: values.pop(key) for key in self._task.options_type.model_fields if key in values}
        values["options"] = _built(self._task.options_type, "", options)
        self._chain(values)
        self._build_list(values, "phases", self._phase)
        self._build_list(values, "data", self._training_source)
        self._build_list(values, "validation", self._validation_source)
        return self._with_possible_start(self._with_own_augmentations(Recipe.checked(**values)))

    def _chain(self, values: Values) -> None:
        if values.get("start_from", RUN_BEFORE) != RUN_BEFORE:
            values.pop("earlier_runs", None)
        if values.get("earlier_runs"):
            self._build_list(values, "earlier_runs", self._earlier_run)
            values["start_from"] = RUN_BEFORE

    def _earlier_run(self, place: str, values: Values) -> Recipe:
        start = {} if place == "earlier_runs.0." else {"start_from": RUN_BEFORE}
        if values.get("earlier_runs"):
            raise InputError(f"{place}earlier_runs: list all the runs in the last one's earlier_runs")
        if values.get("precision", "auto") != "auto":
            self.warnings.append(f"{place}precision has no effect, since the last run's holds for all")
        checker = RecipeChecker({"architecture": self._name} | with_current_names(values) | start)
        recipe = checker.recipe()
        self.errors += [f"{place}{error}" for error in checker.errors]
        self.warnings += [f"{place}{warning}" for warning in checker.warnings]
        return recipe

    def _build_list(self, values: Values, key: str, build: Callable[[str, Values], Settings]) -> None:
        entries = values.get(key)
        if entries is None:
            return
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InputError(f"{key} must be a list of mappings")
        values[key] = [build(f"{key}.{index}.", entry) for index, entry in enumerate(entries)]

    def _phase(self, place: str, values: Values) -> Phase:
        return _built(self._task.phase_type, place, self._own_keys(place, values, lambda task: task.phase_type))

    def _training_source(self, place: str, values: Values) -> Source:
        return self._source(self._task.source_type, place, values)

    def _validation_source(self, place: str, values: Values) -> Source:
        own_keys = [key for key in self._task.source_type.model_fields if key not in Source.model_fields]
        values = self._without(place, values, ["weight", *own_keys], "on a validation set")
        return self._source(Source, place, values)

    def _source(self, source_type: type[Source], place: str, values: Values) -> Source:
        values = self._own_keys(place, values, lambda task: task.source_type)
        if values.get("kind") == RENDERED:
            values = self._without(place, values, ["split"], "on a rendered set")
        else:
            values = self._without(place, values, RENDERING_KEYS, "on a set that is not rendered")
        return _built(source_type, place, values)

    def _own_keys(self, place: str, values: Values, group_of: Callable[[type[SomeTask]], type[Settings]]) -> Values:
        """Without the keys that only other architectures have in this group."""
        own = {}
        for key, value in values.items():
            if value is None:
                continue
            owners = {
                name: field
                for name, architecture in architectures().items()
                if (field := group_of(architecture.task).model_fields.get(key))
            }
            if not owners or self._architecture.name in owners:
                own[key] = value
                continue
            problem = f"{_spelled(place, key)} is for {' and '.join(owners)}, and has no effect on {self._name}"
            if any(value == to_jsonable_python(field.default, serialize_unknown=True) for field in owners.values()):
                self.warnings.append(problem)
            else:
                self.errors.append(f"{problem}: remove it")
        return own

    def _without(self, place: str, values: Values, keys: Iterable[str], where: str) -> Values:
        unused = [key for key in keys if key in values]
        self.warnings += [f"{place}{key} has no effect {where}" for key in unused]
        return {key: value for key, value in values.items() if key not in unused}

    def _with_own_augmentations(self, recipe: Recipe) -> Recipe:
        own = self._task.augmentations
        for name in get_args(Augmentation):
            if name in recipe.without and name not in own:
                self.warnings.append(f"without: {name} has no effect, since {self._name} has only {', '.join(own)}")
        return recipe.replaced(without=tuple(name for name in recipe.without if name in own))

    def _with_possible_start(self, recipe: Recipe) -> Recipe:
        if recipe.start_from == "published" and not self._task.has_published_backbone:
            if self._values.get("start_from"):
                self.warnings.append(f"start_from: {self._name} has no published backbone, and so starts at random")
            recipe = recipe.replaced(start_from="random")
        if recipe.start_from == "random" and self._task.has_frozen_backbone:
            self.errors.append(f"{self._name}'s backbone is frozen, and cannot start from random weights")
        if recipe.grow and recipe.start_from in ("published", "random"):
            self.warnings.append("grow has no effect unless start_from is a checkpoint")
            recipe = recipe.replaced(grow=False)
        return recipe

    @property
    def _name(self) -> str:
        return self._architecture.name


def _built(group: type[Group], place: str, values: Values) -> Group:
    try:
        return group.checked(**{str(key): value for key, value in values.items()})
    except InputError as error:
        raise InputError(f"{place}{error}") from None


def _spelled(place: str, key: str) -> str:
    """With the earlier name too, which may be the one that was written."""
    earlier = [old for old, new in RENAMED_KEYS.items() if new == key]
    return f"{place}{key} (or {earlier[0]})" if earlier else f"{place}{key}"
