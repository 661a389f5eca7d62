"""Input channels that describe a disparity map's local shape. None tells the disparity itself, so any range works."""

import torch
from torch import Tensor
from torch.nn import functional as F

STEP_CUES = 2  # channels from `step_cues`
SHAPE_CUES = 3 + 2 * STEP_CUES  # channels from `shape_cues`
LARGE_STEP = 8  # cells of disparity, the unit of the coarser step cue


def extremes(disparity: Tensor, reach: int) -> tuple[Tensor, Tensor]:
    """The least and the greatest disparity within `reach` cells of each."""
    both = torch.cat([-disparity, disparity], 1)
    both = F.max_pool2d(both, (1, 2 * reach + 1), stride=1, padding=(0, reach))
    both = F.max_pool2d(both, (2 * reach + 1, 1), stride=1, padding=(reach, 0))
    return -both[:, :1], both[:, 1:]


def shape_cues(disparity: Tensor, confidence: Tensor, least: Tensor, greatest: Tensor) -> list[Tensor]:
    local_mean = F.avg_pool2d(F.pad(disparity, (2, 2, 2, 2), mode="replicate"), kernel_size=5, stride=1)
    column = torch.arange(disparity.shape[3], device=disparity.device)
    return [
        (local_mean - disparity).clamp(-1, 1),
        *step_cues(least - disparity),
        *step_cues(greatest - disparity),
        confidence,
        (column - disparity).clamp(-1, 1),  # negative where the match lies outside the right view
    ]


def step_cues(step: Tensor) -> list[Tensor]:
    """A difference of disparities, on a fine scale and a coarse one."""
    return [step.clamp(-1, 1), (step / LARGE_STEP).clamp(-2, 2)]
