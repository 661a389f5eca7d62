"""What a training run does, as read from a YAML file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import yaml
from pydantic import Field, model_validator

from depth_core.errors import InputError
from depth_core.settings import Settings
from hsm_stereo_ros.networks import hsm
from hsm_stereo_ros.networks import hsm_lite as lite

from ..datasets.samples import SceneStyle

SHIPPED_RECIPES = Path(__file__).parent
Side = Annotated[int, Field(gt=0, multiple_of=lite.SIZE_STEP)]
Positive = Annotated[float, Field(gt=0)]
Augmentation = Literal["colour", "y_disparity", "masking", "scale", "crop", "yaw", "flip"]


class Source(Settings):
    kind: str = Field(description="A kind of data set, or `rendered`.")
    path: str = Field(
        ".", description="Its folder, relative to `--data`. Rendered scenes are made there if they are missing."
    )
    split: str = Field(
        "all", description="A split's name, several joined by `+`, or a `.txt` list in the set's folder."
    )
    weight: Positive = Field(1, description="Its share of the samples, relative to the other sets'.")
    scale: tuple[Positive, Positive] = Field((0.9, 2.4), description="The range of `hsm`'s scale augmentation.")
    scenes: int = Field(100, gt=0, description="For `rendered`: how many scenes, with up to four views of each.")
    seed: int = Field(0, ge=0, description="For `rendered`: which scenes. Validation needs another than training.")
    style: SceneStyle = Field(
        "plain", description="For `rendered`: what the rooms hold. See [the renderer](training.md#the-renderer)."
    )


class Phase(Settings):
    steps: int = Field(gt=0, description="Optimiser steps.")
    batch: int = Field(gt=0, description="Samples in each step, shared out among the ranks.")
    crop: tuple[Side, Side] = Field(
        (128, 320), description="Height and width of stereo crops: multiples of 32, or 64 for `hsm`."
    )
    search: int = Field(768, gt=0, multiple_of=hsm.SIZE_STEP, description="`hsm`'s search range.")
    lens_flaws: bool = Field(
        False, description="For `hsm-lite`: add vignetting and borders, in the same place in both views."
    )
    intruders: bool = Field(
        False, description="For `hsm-lite`: add camouflaged things nearer than the range, to be doubted."
    )
    freeze_norm: bool = Field(False, description="Hold the batch-norm statistics, so that training matches inference.")


class Recipe(Settings):
    architecture: Literal["hsm-lite", "hsm", "pano-lite", "pano-resnet50"] = Field(description="The network to train.")
    settings: dict[str, bool | int] = Field({}, description="The network's switches.")
    start_from: str = Field(
        "published",
        description="A checkpoint; `shipped`; `published`, for a panorama network's backbone alone; or `random`.",
    )
    grow: bool = Field(False, description="Let `start_from` be a smaller network. What it lacks starts at random.")
    seed: int = Field(0, ge=0, description="Decides the first weights, the order of samples and their augmentation.")
    data: tuple[Source, ...] = Field(min_length=1, description="The sets to train on.")
    validation: tuple[Source, ...] = Field((), description="The sets to score during training.")
    without: tuple[Augmentation, ...] = Field(
        (), description=f"Augmentations to leave out: {', '.join(get_args(Augmentation))}."
    )
    phases: tuple[Phase, ...] = Field(min_length=1, description="Run one after another.")
    caution: float = Field(
        0, ge=0, description="For `pano-lite`: how much more a range that is too far costs than one that is too near."
    )
    slack: float = Field(
        0, ge=0, description="For `hsm-lite`: errors below this many pixels cost less, so that gross ones count more."
    )
    optimiser: Literal["muon", "adam", "sgd"] = Field("muon", description="`sgd` has a momentum of 0.9.")
    learning_rate: Positive = Field(description="Held after the warm-up, until the decay.")
    warmup_steps: int = Field(100, ge=0, description="Steps over which the learning rate rises.")
    decay: Literal["linear", "polynomial", "tenth"] = Field(
        "linear", description="`polynomial` has the power 0.9; `tenth` is one drop."
    )
    decay_steps: int = Field(0, ge=0, description="The last steps, over which it decays; 0 for all.")
    weight_decay: float = Field(0.05, ge=0, description="With `muon`, decoupled and on weight matrices only.")
    gradient_limit: float = Field(2, ge=0, description="The gradient's norm is clipped to this; 0 for no limit.")
    precision: Literal["auto", "no", "fp16", "bf16"] = Field(
        "auto", description="Mixed precision. `auto` uses it on CUDA only."
    )
    save_every: int = Field(200, gt=0, description="Steps between saves.")
    validate_every: int = Field(2000, gt=0, description="Steps between validations. The last step is always validated.")

    @model_validator(mode="after")
    def _crops_fit(self) -> "Recipe":
        if self.architecture == "hsm" and any(side % hsm.SIZE_STEP for phase in self.phases for side in phase.crop):
            raise ValueError(f"hsm's crops must be multiples of {hsm.SIZE_STEP}")
        return self

    @property
    def sensor(self) -> str:
        return "stereo" if self.architecture.startswith("hsm") else "pano"

    @property
    def steps(self) -> int:
        return sum(phase.steps for phase in self.phases)

    def phase_at(self, step: int) -> Phase:
        for phase in self.phases:
            if step < phase.steps:
                break
            step -= phase.steps
        return phase

    def rate_at(self, step: int) -> float:
        left = (self.steps - step) / (self.decay_steps or self.steps)
        decay = {"linear": left, "polynomial": left**0.9, "tenth": 0.1 if left <= 1 else 1}[self.decay]
        return self.learning_rate * min((step + 1) / (self.warmup_steps + 1), decay, 1)

    def continues(self, earlier: "Recipe", done: int) -> bool:
        """Whether this recipe's first `done` steps are the earlier one's. A run may be lengthened before its decay."""

        def history(recipe: Recipe) -> object:
            fixed = recipe.model_dump(exclude={"phases", "decay_steps", "save_every", "validate_every", "validation"})
            return fixed, [
                (recipe.rate_at(step), recipe.phase_at(step).model_dump(exclude={"steps"})) for step in range(done)
            ]

        return done <= self.steps and history(self) == history(earlier)


def read_recipe(name: str, changes: Sequence[str] = ()) -> Recipe:
    """A shipped recipe by its name, or a YAML file. Each change is `key=value`, such as `phases.0.steps=100`."""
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
    for change in changes:
        try:
            key, value = change.split("=", 1)
            _assign(values, key.strip().split("."), yaml.safe_load(value))
        except (ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError) as error:
            raise InputError(
                f"cannot apply --set {change}: write a key of the recipe and a value, as in phases.0.steps=100"
            ) from error
    return Recipe.checked(**{str(key): value for key, value in values.items()})


def _assign(container: Any, keys: list[str], value: object) -> None:
    key: Any = int(keys[0]) if isinstance(container, list) else keys[0]
    if len(keys) == 1:
        container[key] = value
    else:
        _assign(container[key] if isinstance(container, list) else container.setdefault(key, {}), keys[1:], value)
