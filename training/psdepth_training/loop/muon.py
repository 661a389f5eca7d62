"""Muon (Jordan et al., 2024) for weight matrices, and AdamW for the rest.

Orthogonalised updates reach a given error in far fewer steps, which is what counts on a CPU.
"""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
SMALLEST_SIDE = 16  # Narrower matrices, such as output heads, do better with AdamW.


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (-4.775 * gram + 2.0315 * gram @ gram) @ wide
    return wide.T if tall else wide


class Muon(torch.optim.AdamW):
    """`torch.optim.Muon` takes no convolutions, and works in bfloat16, which most CPUs emulate."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        matrices: list[nn.Parameter] = []
        others: list[nn.Parameter] = []
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                is_matrix = (
                    name.endswith("weight") and weight.ndim > 1 and min(weight.flatten(1).shape) >= SMALLEST_SIDE
                )
                (matrices if is_matrix else others).append(weight)
        groups: list[dict[str, Any]] = [{"params": matrices, "weight_decay": weight_decay}, {"params": others}]
        super().__init__(groups, betas=(0.9, 0.98), weight_decay=0)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        matrices = self.param_groups[0]
        for weight in matrices["params"]:
            state = self.state[weight]
            if not state:
                state |= {
                    "step": torch.zeros(()),
                    "momentum": torch.zeros_like(weight),
                }  # AdamW restores no state without a step.
            state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalised(weight.grad.lerp(state["momentum"], MOMENTUM).flatten(1))
            weight.mul_(1 - matrices["lr"] * matrices["weight_decay"])
            # This scale matches AdamW's, so that one learning rate serves both.
            weight.sub_(update.reshape(weight.shape), alpha=matrices["lr"] * 0.2 * max(update.shape) ** 0.5)
            weight.grad = None  # so that AdamW passes it over
        super().step()
