"""A run's files. Only the recipe that made them may replace them."""

from pathlib import Path

import torch

from depth_core.errors import InputError
from depth_core.files.atomic import SCRATCH_PREFIX
from depth_core.inference.checkpoints import read_checkpoint

from ..recipes.reading import stored_recipe
from ..recipes.recipe import Recipe
from .state import STEP, TrainingState


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = path / "weights.safetensors"
        self.state = path / "state.safetensors"
        self.cache = path / "cache"

    def saved_state(self, recipe: Recipe) -> TrainingState | None:
        """What the recipe resumes from, or None for a new run."""
        state = self._read_state(recipe) if self.state.exists() else None
        if self.weights.exists() and not (state and self._weights_came_from(recipe, state)):
            raise InputError(
                f"{self.weights} is not of a run that this recipe resumes, or has changed since: "
                "move it, or choose a new folder"
            )
        return state

    def saved_settings(self) -> dict[str, object]:
        """The switches of the network in the saved state."""
        _, description = read_checkpoint(self.state)
        return description.settings

    def remove_unfinished_files(self) -> None:
        for path in self.path.glob(f"{SCRATCH_PREFIX}*"):
            path.unlink()

    def _read_state(self, recipe: Recipe) -> TrainingState:
        tensors, description = read_checkpoint(self.state)
        if STEP not in tensors:
            raise InputError(f"{self.state} is not a training state: move it, or choose a new output folder")
        state = TrainingState.from_tensors(tensors)
        if not recipe.continues(stored_recipe(description.recipe), state.step):
            raise InputError(f"{self.path} holds a run of another recipe: choose a new output folder")
        return state

    def _weights_came_from(self, recipe: Recipe, state: TrainingState) -> bool:
        """By their content, so that a run can be copied to another machine and resumed there."""
        tensors, description = read_checkpoint(self.weights)
        if not (description.recipe and recipe.continues(stored_recipe(description.recipe), 0)):
            return False
        if self.weights.stat().st_mtime_ns <= self.state.stat().st_mtime_ns:  # The run was killed between the two.
            return True
        return tensors.keys() == state.network.keys() and all(
            torch.equal(tensor, state.network[name].to(tensor.dtype)) for name, tensor in tensors.items()
        )
