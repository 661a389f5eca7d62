"""hsm-lite's later stages, which improve a disparity map at a cost that does not depend on the range."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling

from ..layers import conv, unit_length
from .stages import CUES, Estimate, Pair, cues, extremes, step_cues


class Descriptors(nn.Module):
    """Unit-length B×H×W×C features of both views."""

    def __init__(self, features: int, length: int) -> None:
        super().__init__()
        self.describe = nn.Linear(features, length)

    def forward(self, features: Pair) -> Pair:
        return Pair(*(unit_length(self.describe(view.permute(0, 2, 3, 1)), 3) for view in features))


class Refiner(nn.Module):
    """Chooses, per pixel, among small offsets, the least and greatest disparity nearby, a rival and proposals."""

    def __init__(
        self, width: int, dilations: Sequence[int], radius: int, reach: int, rival: bool, proposals: int = 0
    ) -> None:
        super().__init__()
        self.radius, self.reach = radius, reach
        self.count = 2 * radius + 3 + rival + proposals
        self.from_similarity = nn.Linear(self.count, width, bias=False)
        self.from_cues = nn.Conv2d(CUES + 1 + 3 * rival, width, 1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        self.blocks = nn.ModuleList(conv(width, width, dilation=dilation) for dilation in dilations)
        self.choose, self.certainty = nn.Conv2d(width, self.count, 1), nn.Conv2d(width, 1, 1)
        self.choose.get_parameter("bias").data[self.count - proposals :] -= 3  # They have yet to earn their place.
        self.upsample = ConvexUpsampling(width)

    def forward(
        self,
        descriptors: Pair,
        context: Tensor,
        disparity: Tensor,
        confidence: Tensor,
        rival: Pair | None = None,
        proposals: Sequence[Tensor] = (),
    ) -> Estimate:
        others = list(extremes(disparity, self.reach))
        # Whole-pixel candidates need no interpolation; the network is told the fraction left over.
        shape = [disparity.round() - disparity, *cues(disparity, confidence, *others)]
        if rival is not None:
            others.append(rival.left)
            shape += [*step_cues(rival.left - disparity), rival.right.sqrt()]
        others += proposals
        hidden = context + self.from_cues(torch.cat(shape, 1)) + self._similarities(descriptors, disparity, others)
        hidden = F.relu(self.norm(hidden))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        scores = self.choose(hidden).float()
        offsets = torch.arange(self.radius, -self.radius - 1, -1, device=scores.device).view(1, -1, 1, 1)
        candidates = torch.cat([disparity + offsets, *others], 1)
        chosen = (scores.softmax(1) * candidates).sum(1, keepdim=True)
        certainty = self.certainty(hidden).float()
        return Estimate(2 * self.upsample(chosen, hidden), chosen, certainty, scores, candidates, hidden)

    def _similarities(self, descriptors: Pair, disparity: Tensor, others: list[Tensor]) -> Tensor:
        left, right = descriptors
        offsets = torch.arange(-self.radius, self.radius + 1, device=left.device, dtype=torch.int32)
        indices = [matched_index(disparity, self.radius) + offsets, *(matched_index(other, 0) for other in others)]
        weights = (4 * self.from_similarity.weight).split([2 * self.radius + 1, *[1] * len(others)], 1)
        mixed = []
        for index, weight in zip(indices, weights, strict=True):
            matched = right.flatten(0, 2).index_select(0, index.flatten()).view(*left.shape[:3], weight.shape[1], -1)
            # One matrix product both sums each dot product and mixes them, which is faster than either alone.
            mixed.append(F.linear((matched * left.unsqueeze(3)).flatten(3), weight.repeat_interleave(left.shape[3], 1)))
        return sum(mixed[1:], mixed[0]).permute(0, 3, 1, 2)


def matched_index(disparity: Tensor, margin: int) -> Tensor:
    """B×H×W×1 flat indices of the right view's pixels, at least `margin` from its sides."""
    batch, _, height, width = disparity.shape
    column = torch.arange(width, device=disparity.device, dtype=torch.int32)
    row_start = torch.arange(batch * height, device=disparity.device, dtype=torch.int32).view(batch, height, 1) * width
    matched = (column - disparity[:, 0].round().int()).clamp(min=margin).minimum(column.max() - margin)
    return (row_start + matched).unsqueeze(3)
