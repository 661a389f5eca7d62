"""What hsm-lite's stages hand to one another."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

CUES = 7


class Pair(NamedTuple):
    left: Tensor
    right: Tensor


class Estimate(NamedTuple):
    """One stage's answer. It matched on H×W cells."""

    disparity: Tensor  # B×1×2H×2W, in its own pixels
    chosen: Tensor  # B×1×H×W, the same before upsampling, in cells
    certainty: Tensor  # B×1×H×W logits that the error is under a pixel of `disparity`
    scores: Tensor  # B×K×H×W logits of the candidates that it chose among
    candidates: Tensor  # their disparities, in cells
    hidden: Tensor  # B×C×H×W features, for the next stage


def extremes(disparity: Tensor, reach: int) -> tuple[Tensor, Tensor]:
    """The least and the greatest disparity near each pixel."""
    both = torch.cat([-disparity, disparity], 1)
    both = F.max_pool2d(both, (1, 2 * reach + 1), 1, (0, reach))
    both = F.max_pool2d(both, (2 * reach + 1, 1), 1, (reach, 0))
    return -both[:, :1], both[:, 1:]


def cues(disparity: Tensor, confidence: Tensor, least: Tensor, greatest: Tensor) -> list[Tensor]:
    """`CUES` channels on an estimate's local shape. None tells the disparity itself, so any range works."""
    mean = F.avg_pool2d(F.pad(disparity, (2, 2, 2, 2), mode="replicate"), 5, 1)
    column = torch.arange(disparity.shape[3], device=disparity.device)
    steps = [(mean - disparity).clamp(-1, 1), *step_cues(least - disparity), *step_cues(greatest - disparity)]
    return [*steps, confidence, (column - disparity).clamp(-1, 1)]


def step_cues(step: Tensor) -> list[Tensor]:
    return [step.clamp(-1, 1), (step / 8).clamp(-2, 2)]


def travel_cost(terms: Tensor) -> Tensor:
    """From B×2×H×W learned terms, the B×H×W×W resistance on the way to each cell from each other of its row."""
    # The two directions differ: what is occluded belongs to the surface on its left.
    resistance = (2 * terms).clamp(max=3).exp() + 0.02
    travelled = resistance.cumsum(3)
    forward, backward = travelled[:, 0], travelled[:, 1] - resistance[:, 1]
    return torch.maximum(forward[..., None] - forward[..., None, :], backward[..., None, :] - backward[..., None])
