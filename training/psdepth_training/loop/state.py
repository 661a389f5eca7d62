"""All that a run needs to go on exactly where it stopped, as the tensors of one file."""

from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor, nn

STEP = "run/step"


@dataclass(frozen=True)
class TrainingState:
    step: int  # how many are done
    network: dict[str, Tensor]
    optimiser: dict[int, dict[str, Tensor]]  # by the index of the parameter
    scaler: dict[str, float]  # of the gradients in fp16, and otherwise empty

    @classmethod
    def of(
        cls, step: int, network: nn.Module, optimiser: torch.optim.Optimizer, scaler: torch.GradScaler | None
    ) -> "TrainingState":
        return cls(step, network.state_dict(), optimiser.state_dict()["state"], scaler.state_dict() if scaler else {})

    @classmethod
    def from_tensors(cls, tensors: dict[str, Tensor]) -> "TrainingState":
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            owner, _, name = key.rpartition("/")
            groups[owner][name] = tensor
        optimiser = {
            int(owner.removeprefix("optimiser/")): state
            for owner, state in groups.items()
            if owner.startswith("optimiser/")
        }
        scaler = {name: tensor.item() for name, tensor in groups["scaler"].items()}
        return cls(int(tensors[STEP]), groups["network"], optimiser, scaler)

    def tensors(self) -> dict[str, Tensor]:
        tensors = {STEP: torch.tensor(self.step)}
        tensors |= {f"network/{name}": tensor for name, tensor in self.network.items()}
        for index, state in self.optimiser.items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        return tensors | {f"scaler/{name}": torch.tensor(value) for name, value in self.scaler.items()}

    def restore_optimiser(self, optimiser: torch.optim.Optimizer, scaler: torch.GradScaler | None) -> None:
        optimiser.load_state_dict(optimiser.state_dict() | {"state": self.optimiser})
        if scaler and self.scaler:
            scaler.load_state_dict(self.scaler)
