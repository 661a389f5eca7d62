"""From a pair of 8-bit images to full-size disparity and confidence, as one module that a back end compiles."""

from collections.abc import Hashable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.programs import Shapes

from ..levels import Level
from .interface import SomeStereoNetwork
from .resizing import enlarged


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
        return cls(least, reduction, network.plan(-((least - greatest) // reduction), level, size))

    def program(self, network: SomeStereoNetwork) -> nn.Module:
        return StereoProgram(network, self)

    def example_shapes(self) -> Shapes:
        return ((67, 67, 3),) * 2  # Any size will do for tracing.


class StereoProgram(nn.Module):
    def __init__(self, network: SomeStereoNetwork, variant: StereoVariant) -> None:
        super().__init__()
        self.network, self.variant = network, variant

    def forward(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        least, reduction, (height, width) = self.variant.least, self.variant.reduction, left.shape[:2]
        views = [view.float()[None].permute(0, 3, 1, 2) for view in (left, right)]
        margin = max(-least, 0)
        if least:  # The networks search from zero, so one view is moved right by the least shift.
            views = [
                F.pad(view, (moved, abs(least) - moved, 0, 0), mode="replicate")
                for view, moved in zip(views, (margin, margin + least), strict=True)
            ]
        if reduction > 1:
            views = [
                F.avg_pool2d(F.pad(view, (0, reduction - 1, 0, reduction - 1), mode="replicate"), reduction)
                for view in views
            ]
        disparity, confidence = enlarged(self.network.match(views[0], views[1], self.variant.plan), reduction)
        disparity = disparity[0, 0, :height, margin : margin + width] + least
        matched_column = torch.arange(width, device=left.device) - disparity
        seen_by_both = (matched_column > -1) & (matched_column < width)
        return disparity, confidence[0, 0, :height, margin : margin + width] * seen_by_both
