"""Muon (Jordan et al., 2024) for weight matrices, and AdamW for the rest.

Orthogonalised updates reach a given error in far fewer steps, which is what counts on a CPU.
"""

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
ADAM_BETAS = (0.9, 0.98)
ADAM_UPDATE_SIZE = 0.2  # the usual root mean square of AdamW's updates. Matching it lets one learning rate serve both.
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)  # Jordan's, which raise small singular values the fastest
SMALLEST_SIDE = 16  # Narrower matrices, such as output heads, do better with AdamW.


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.T
        wide = linear * wide + (cubic * gram + quintic * gram @ gram) @ wide
    return wide.T if tall else wide


def _is_matrix(name: str, weight: Tensor) -> bool:
    return name.endswith("weight") and weight.ndim > 1 and min(weight.flatten(1).shape) >= SMALLEST_SIDE


class Muon(torch.optim.AdamW):
    """`torch.optim.Muon` takes no convolutions, and works in bfloat16, which most CPUs emulate."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        matrices = [weight for name, weight in trained.items() if _is_matrix(name, weight)]
        others = [weight for name, weight in trained.items() if not _is_matrix(name, weight)]
        groups: list[dict[str, object]] = [{"params": matrices, "weight_decay": weight_decay}, {"params": others}]
        super().__init__(groups, betas=ADAM_BETAS, weight_decay=0)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        matrices = self.param_groups[0]
        for weight in matrices["params"]:
            state = self.state[weight]
            if not state:
                state["step"] = torch.zeros(())  # AdamW restores no state without one.
                state["momentum"] = torch.zeros_like(weight)
            state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalised(weight.grad.lerp(state["momentum"], MOMENTUM).flatten(1))
            weight.mul_(1 - matrices["lr"] * matrices["weight_decay"])
            weight.sub_(
                update.reshape(weight.shape), alpha=matrices["lr"] * ADAM_UPDATE_SIZE * max(update.shape) ** 0.5
            )
            weight.grad = None  # so that AdamW passes it over
        super().step()
