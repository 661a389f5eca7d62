"""From a pair of 8-bit images to full-size disparity and confidence, as one module that a back end compiles."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.programs import Shapes

from ..levels import Level
from .interface import SomeStereoNetwork
from .resizing import enlarged

EXAMPLE_SHAPE = (67, 67, 3)  # Any size will do for tracing.


@dataclass(frozen=True)
class StereoVariant:
    least: int  # the shift at which the search starts
    reduction: int  # by which the pair is shrunk before matching
    plan: Hashable  # the network's own

    @classmethod
    def covering(
        cls, network: SomeStereoNetwork, least: int, greatest: int, level: Level, scale: float, size: tuple[int, int]
    ) -> "StereoVariant":
        reduction = round(1 / scale)
        span = math.ceil((greatest - least) / reduction)
        return cls(least, reduction, network.plan(span, level, size))

    def program(self, network: SomeStereoNetwork) -> nn.Module:
        return StereoProgram(network, self)

    def example_shapes(self) -> Shapes:
        return EXAMPLE_SHAPE, EXAMPLE_SHAPE


class StereoProgram(nn.Module):
    def __init__(self, network: SomeStereoNetwork, variant: StereoVariant) -> None:
        super().__init__()
        self.network = network
        self.variant = variant

    def forward(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        """H×W maps from H×W×3 views."""
        height, width = left.shape[:2]
        least = self.variant.least
        reduction = self.variant.reduction
        left, right = (view.float()[None].permute(0, 3, 1, 2) for view in (left, right))

        # The networks search from zero, so one view is moved right by the least shift.
        left_margin = max(-least, 0)
        right_margin = max(least, 0)
        if least:
            left = F.pad(left, (left_margin, right_margin, 0, 0), mode="replicate")
            right = F.pad(right, (right_margin, left_margin, 0, 0), mode="replicate")
        if reduction > 1:
            left, right = _reduced(left, reduction), _reduced(right, reduction)

        disparity, confidence = enlarged(self.network.match(left, right, self.variant.plan), reduction)
        disparity = disparity[0, 0, :height, left_margin : left_margin + width] + least
        matched_column = torch.arange(width, device=left.device) - disparity
        seen_by_both = (matched_column > -1) & (matched_column < width)
        return disparity, confidence[0, 0, :height, left_margin : left_margin + width] * seen_by_both


def _reduced(view: Tensor, factor: int) -> Tensor:
    """It is padded first, so that no last row or column is lost."""
    return F.avg_pool2d(F.pad(view, (0, factor - 1, 0, factor - 1), mode="replicate"), factor)
