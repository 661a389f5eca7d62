"""What a training run does, as read from a YAML file."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import Field

from depth_core.errors import InputError
from depth_core.settings import Settings
from hsm_stereo_ros.lite import SIZE_STEP

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
Side = Annotated[int, Field(gt=0, multiple_of=SIZE_STEP)]


class Phase(Settings):
    steps: int = Field(gt=0, description="Optimiser steps.")
    batch: int = Field(gt=0, description="Samples in each step, on each rank.")
    crop: tuple[Side, Side] = Field((128, 320), description="Height and width of stereo crops; multiples of 32.")
    freeze_norm: bool = Field(False, description="Hold the batch-norm statistics, so that training matches inference.")


class Recipe(Settings):
    architecture: Literal["hsm-lite", "pano-lite"] = Field(description="The network to train.")
    seed: int = Field(0, ge=0, description="Decides the first weights, the order of samples and their augmentation.")
    scenes: int = Field(gt=0, description="Scenes to render for training, with up to four views of each.")
    phases: tuple[Phase, ...] = Field(min_length=1, description="Run one after another.")
    learning_rate: float = Field(gt=0, description="Held after the warm-up, then decayed linearly to zero.")
    warmup_steps: int = Field(100, ge=0, description="Steps over which the learning rate rises.")
    decay_steps: int = Field(gt=0, description="Last steps, over which it falls.")
    weight_decay: float = Field(0.05, ge=0, description="Decoupled, on weight matrices.")
    save_every: int = Field(200, gt=0, description="Steps between saves.")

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
        return self.learning_rate * min((step + 1) / (self.warmup_steps + 1), (self.steps - step) / self.decay_steps, 1)


def read_recipe(name: str) -> Recipe:
    """A shipped recipe by its name, or a YAML file."""
    shipped = {path.stem: path for path in SHIPPED_RECIPES.glob("*.yaml")}
    try:
        values = yaml.safe_load(shipped.get(name, Path(name)).read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"{name} is not {', '.join(sorted(shipped))} or a readable YAML file: {' '.join(str(error).split())}"
        ) from error
    if not isinstance(values, dict):
        raise InputError(f"the recipe {name} must be a mapping, such as those in {SHIPPED_RECIPES}")
    return Recipe.checked(**{str(key): value for key, value in values.items()})
