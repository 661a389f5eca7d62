"""From a pair of 8-bit images to full-size disparity and confidence, as one module that a back end compiles."""

from dataclasses import dataclass
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.backends import Shapes
from depth_core.layers import spread

from .lite import SEARCH_STRIDE, SIZE_STEP, WIDEST_SEARCH, HsmLite
from .settings import Level

EDGE_STEP = 2.0  # A 3×3 patch whose disparities differ by more spans an edge: its middle may lie between surfaces.


@dataclass(frozen=True)
class StereoVariant:
    level: Level
    least: int  # the shift at which the search starts
    search: int
    halvings: int

    @classmethod
    def covering(cls, least: int, greatest: int, level: Level) -> "StereoVariant":
        halvings = 0
        while greatest - least > WIDEST_SEARCH << halvings:
            halvings += 1
        # The last bin lies one stride short of the end of the search.
        step, needed = SIZE_STEP << halvings, greatest - least + (SEARCH_STRIDE << halvings)
        return cls(level, least, -(-needed // step) * step, halvings)

    def program(self, network: HsmLite) -> nn.Module:
        return StereoProgram(network, self)

    def example_shapes(self) -> Shapes:
        side = (SIZE_STEP << self.halvings) + 3
        return ((side, side, 3),) * 2


class StereoProgram(nn.Module):
    def __init__(self, network: HsmLite, variant: StereoVariant) -> None:
        super().__init__()
        self.network, self.variant = network, variant

    def forward(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        least, halvings = self.variant.least, self.variant.halvings
        height, width, step = left.shape[0], left.shape[1], SIZE_STEP << halvings
        # The network searches from zero, so one view is moved right by the least shift.
        left_margin, right_margin = max(-least, 0), max(least, 0)
        below, beside = (step - height % step) % step, (step - (width + abs(least)) % step) % step
        views = [
            F.pad(
                view[None].permute(0, 3, 1, 2).float(),
                (margin, abs(least) - margin + beside, 0, below),
                mode="replicate",
            )
            for view, margin in ((left, left_margin), (right, right_margin))
        ]
        level = get_args(Level).index(self.variant.level)
        estimate = self.network(*views, self.variant.search, halvings, 1 + halvings + level)[-1]

        disparity, scale = estimate.disparity, 4 >> level
        confidence = F.interpolate(estimate.certainty.sigmoid(), scale_factor=2.0, mode="bilinear")
        confidence = confidence * (spread(disparity) < EDGE_STEP)
        if scale > 1:
            disparity = scale * F.interpolate(disparity, scale_factor=float(scale), mode="bilinear")
            confidence = F.interpolate(confidence, scale_factor=float(scale), mode="nearest")
        disparity = disparity[0, 0, :height, left_margin : left_margin + width] + least
        matched_column = torch.arange(width, device=left.device) - disparity
        seen_by_both = (matched_column > -1) & (matched_column < width)
        return disparity, confidence[0, 0, :height, left_margin : left_margin + width] * seen_by_both
