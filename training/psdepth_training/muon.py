"""Muon (Jordan et al., 2024) for weight matrices, and AdamW for the rest.

Orthogonalised updates reach a given error in far fewer steps, which is what counts on a CPU.
"""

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


class Muon(torch.optim.Optimizer):
    """`torch.optim.Muon` takes no convolutions, and works in bfloat16, which most CPUs emulate."""

    def __init__(self, parameters: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                update = orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                # This scale matches AdamW's, so that one learning rate serves both.
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5)


def muon_and_adamw(network: nn.Module, weight_decay: float) -> list[torch.optim.Optimizer]:
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            is_matrix = name.endswith("weight") and weight.ndim > 1 and min(weight.flatten(1).shape) >= SMALLEST_SIDE
            (matrices if is_matrix else others).append(weight)
    return [Muon(matrices, weight_decay), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0)]
