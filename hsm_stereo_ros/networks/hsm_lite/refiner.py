"""hsm-lite's later stages, which improve a disparity map at a cost that does not depend on the range."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling

from .cues import SHAPE_CUES, STEP_CUES, extremes, shape_cues, step_cues
from .layers import conv, unit_length
from .stages import Estimate, Guess, Pair

PROPOSAL_HANDICAP = 3  # logits by which the proposals trail the other candidates when training begins
SIMILARITY_GAIN = 4  # on the dot products of unit-length descriptors


class Descriptors(nn.Module):
    """Unit-length B×H×W×C features of both views."""

    def __init__(self, features: int, length: int) -> None:
        super().__init__()
        self.describe = nn.Linear(features, length)

    def forward(self, features: Pair) -> Pair:
        return Pair(*(unit_length(self.describe(view.permute(0, 2, 3, 1)), 3) for view in features))


class Refiner(nn.Module):
    """Chooses among candidate disparities for each cell.

    In order, they are the whole offsets within `radius` of the start, the least and the greatest disparity within
    `reach` cells, the search's rival peak if `rival`, and so many `proposals`.
    """

    def __init__(
        self, width: int, dilations: Sequence[int], radius: int, reach: int, rival: bool, proposals: int = 0
    ) -> None:
        super().__init__()
        self.radius = radius
        self.reach = reach
        offsets = 2 * radius + 1
        candidates = offsets + 2 + proposals  # with the two extremes
        cues = 1 + SHAPE_CUES  # with the fraction of a cell
        if rival:
            candidates += 1
            cues += STEP_CUES + 1
        self.from_similarity = nn.Linear(candidates, width, bias=False)
        self.from_cues = nn.Conv2d(cues, width, 1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        self.blocks = nn.ModuleList(conv(width, width, dilation=dilation) for dilation in dilations)
        self.choose = nn.Conv2d(width, candidates, 1)
        self.choose.get_parameter("bias").data[candidates - proposals :] -= PROPOSAL_HANDICAP
        self.certainty = nn.Conv2d(width, 1, 1)
        self.upsample = ConvexUpsampling(width)

    def forward(
        self,
        descriptors: Pair,
        context: Tensor,
        start: Guess,
        rival: Guess | None = None,
        proposals: Sequence[Tensor] = (),
    ) -> Estimate:
        disparity = start.disparity
        least, greatest = extremes(disparity, self.reach)
        alternatives = [least, greatest]
        # Whole-pixel candidates need no interpolation; the network is told the fraction left over.
        fraction = disparity.round() - disparity
        cues = [fraction, *shape_cues(disparity, start.confidence, least, greatest)]
        if rival is not None:
            alternatives.append(rival.disparity)
            cues += [*step_cues(rival.disparity - disparity), rival.confidence.sqrt()]
        alternatives += proposals

        hidden = context + self.from_cues(torch.cat(cues, 1)) + self._similarities(descriptors, disparity, alternatives)
        hidden = F.relu(self.norm(hidden))
        for block in self.blocks:
            hidden = hidden + block(hidden)

        scores = self.choose(hidden).float()
        offsets = torch.arange(self.radius, -self.radius - 1, -1, device=scores.device).view(1, -1, 1, 1)
        candidates = torch.cat([disparity + offsets, *alternatives], 1)
        chosen = (scores.softmax(1) * candidates).sum(1, keepdim=True)
        certainty = self.certainty(hidden).float()
        return Estimate(2 * self.upsample(chosen, hidden), chosen, certainty, scores, candidates, hidden)

    def _similarities(self, descriptors: Pair, disparity: Tensor, alternatives: list[Tensor]) -> Tensor:
        """`from_similarity` of the dot products between the views' descriptors, at each candidate."""
        left, right = descriptors
        offsets = torch.arange(-self.radius, self.radius + 1, device=left.device, dtype=torch.int32)
        indices = [matched_index(disparity, margin=self.radius) + offsets]
        group_sizes = [2 * self.radius + 1]
        for alternative in alternatives:
            indices.append(matched_index(alternative, margin=0))
            group_sizes.append(1)
        weights = (SIMILARITY_GAIN * self.from_similarity.weight).split(group_sizes, 1)
        mixed = []
        for index, weight in zip(indices, weights, strict=True):
            matched = right.flatten(0, 2).index_select(0, index.flatten()).view(*left.shape[:3], weight.shape[1], -1)
            products = (matched * left.unsqueeze(3)).flatten(3)
            # One matrix product both sums each dot product and mixes them, which is faster than either alone.
            mixed.append(F.linear(products, weight.repeat_interleave(left.shape[3], 1)))
        return sum(mixed[1:], start=mixed[0]).permute(0, 3, 1, 2)


def matched_index(disparity: Tensor, margin: int) -> Tensor:
    """B×H×W×1 flat indices of the right view's pixels, at least `margin` from its sides."""
    batch, _, height, width = disparity.shape
    column = torch.arange(width, device=disparity.device, dtype=torch.int32)
    row_start = torch.arange(batch * height, device=disparity.device, dtype=torch.int32).view(batch, height, 1) * width
    matched = (column - disparity[:, 0].round().int()).clamp(min=margin).minimum(column.max() - margin)
    return (row_start + matched).unsqueeze(3)
