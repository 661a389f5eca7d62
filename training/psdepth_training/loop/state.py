"""All that a run needs to go on exactly where it stopped, in one safetensors file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from depth_core.errors import InputError
from depth_core.inference.checkpoints import Description, read_checkpoint, write_checkpoint

from ..recipes.recipe import Recipe


@dataclass(frozen=True)
class TrainingState:
    network: nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.GradScaler | None

    def save(self, path: Path, step: int, description: Description) -> None:
        tensors = {"run/step": torch.tensor(step)} | self.network.state_dict(prefix="network/")
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        if self.scaler is not None:
            tensors |= {f"scaler/{name}": torch.tensor(value) for name, value in self.scaler.state_dict().items()}
        write_checkpoint(path, tensors, description)

    def restore(self, path: Path, recipe: Recipe) -> int:
        """Returns the number of steps done."""
        tensors, description = read_checkpoint(path)
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            owner, _, name = key.rpartition("/")
            groups[owner][name] = tensor
        if "run" not in groups:
            raise InputError(f"{path} is not a training state: move it, or choose a new output folder")
        step = int(groups["run"]["step"])
        if not recipe.continues(Recipe(**description.recipe), step):
            raise InputError(f"{path.parent} holds a run of another recipe: choose a new output folder")
        self.network.load_state_dict(groups["network"])
        states = {
            int(owner.partition("/")[2]): state for owner, state in groups.items() if owner.startswith("optimiser/")
        }
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": states})
        if self.scaler is not None and "scaler" in groups:
            self.scaler.load_state_dict({name: tensor.item() for name, tensor in groups["scaler"].items()})
        return step
