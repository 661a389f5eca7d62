"""hsm-lite: search the whole range once, on a small copy of the pair, then refine octave by octave.

The search never sees more than `WIDEST_SEARCH` pixels of range. A wider range halves the pair
first, and the last refiner runs once more for each halving, so cost follows the pixel count.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.layers import ConvexUpsampling, spread

from .layers import conv, conv3d, doubled, enlarged, unit_length
from .settings import LEVELS, Level

SEARCH_STRIDE = 8
SIZE_STEP = 32  # Image sides and the range are multiples of this, times 2 ** halvings.
WIDEST_SEARCH = 256
EDGE_STEP = 2.0  # A 3×3 patch whose disparities differ by more spans an edge: its middle may lie between surfaces.
GROUPS = 8
DESCRIPTOR = 16
CANDIDATES = 7


class Pair(NamedTuple):
    left: Tensor
    right: Tensor


class Estimate(NamedTuple):
    """One stage's answer, at twice the resolution at which it matched."""

    disparity: Tensor  # B×1×H×W, in its own pixels
    certainty: Tensor  # B×1×H/2×W/2 logits that the error is under a pixel of `disparity`
    scores: Tensor  # B×K×H/2×W/2 logits of the candidates that it chose among
    candidates: Tensor  # their disparities, in pixels of H/2×W/2


class Pyramid(nn.Module):
    """Features at 1/4 and 1/8, from those at 1/2, with context from as far as 1/32."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(conv(16, 24, 2, 2), conv(24, 24))
        self.down8 = nn.Sequential(conv(24, 48, 2, 2), conv(48, 48))
        self.down16 = nn.Sequential(conv(48, 64, 2, 2), conv(64, 64))
        self.down32 = nn.Sequential(conv(64, 96, 2, 2), conv(96, 96), conv(96, 64, 1))
        self.up16 = conv(64, 48)
        self.up8 = conv(48, 48)
        self.up4 = nn.Conv2d(48, 24, 1)

    def forward(self, half: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        quarter = self.down4(half)
        eighth = self.down8(quarter)
        sixteenth = self.down16(eighth)
        sixteenth = self.up16(sixteenth + doubled(self.down32(sixteenth)))
        eighth = self.up8(eighth + doubled(sixteenth))
        return quarter + doubled(self.up4(eighth)), eighth, sixteenth


class Search(nn.Module):
    """Correlates every shift at 1/8 size, and lets a 3-D hourglass, gated by the left view, pick one."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Conv2d(48, 4 * GROUPS, 1)
        self.gate8, self.gate16 = nn.Conv2d(48, 8, 1), nn.Conv2d(48, 16, 1)
        self.down16 = nn.Sequential(conv3d(GROUPS, 16, 2, 2), conv3d(16, 16))
        self.down32 = nn.Sequential(conv3d(16, 32, 2, 2), conv3d(32, 32))
        self.widen32 = nn.Sequential(conv3d(32, 32, dilation=2), conv3d(32, 32))
        self.up16, self.up8 = nn.ConvTranspose3d(32, 16, 2, 2), nn.ConvTranspose3d(16, 8, 2, 2)
        self.mix16 = conv3d(16, 16)
        self.direct = nn.Conv3d(GROUPS, 8, (1, 3, 3), padding=(0, 1, 1))
        self.score = nn.Conv3d(8, 1, 1)
        self.context = conv(48 + 8, 24)
        self.certainty = nn.Conv2d(24, 1, 1)
        self.upsample = ConvexUpsampling(24)

    def forward(self, eighth: Pair, guide16: Tensor, bins: int) -> Estimate:
        left, right = (unit_length(self.describe(view), 1) for view in eighth)
        guide8 = eighth.left
        volume = correlation_volume(left, right, bins)
        middle = self.down16(volume) * self.gate16(guide16).sigmoid().unsqueeze(2)
        bottom = self.down32(middle)
        middle = self.mix16(middle + self.up16(bottom + self.widen32(bottom)))
        merged = F.relu(self.up8(middle) + self.direct(volume)) * self.gate8(guide8).sigmoid().unsqueeze(2)
        scores = 4 * self.score(merged).squeeze(1).float()

        # Only the bins beside the best one are averaged: a mean of two peaks would be neither.
        shifts = torch.arange(bins, device=scores.device, dtype=scores.dtype).view(1, -1, 1, 1)
        best = scores.max(1, keepdim=True)[1]
        peak = scores.softmax(1) * ((shifts - best).abs() < 1.5)
        mass = peak.sum(1, keepdim=True)
        disparity = (peak * shifts).sum(1, keepdim=True) / mass
        context = self.context(
            torch.cat([guide8, cues(disparity.detach(), mass.detach(), *extremes(disparity.detach()))], 1)
        )
        return Estimate(2 * self.upsample(disparity, context), self.certainty(context).float(), scores, shifts)


def correlation_volume(left: Tensor, right: Tensor, bins: int) -> Tensor:
    """B×GROUPS×bins×H×W group-wise dot products at each whole shift."""
    padded, width = F.pad(right, (bins - 1, 0)), left.shape[3]
    products = [left * padded[..., bins - 1 - shift : bins - 1 - shift + width] for shift in range(bins)]
    return GROUPS * torch.stack([product.unflatten(1, (GROUPS, 4)).sum(2) for product in products], 2)


def extremes(disparity: Tensor, reach: int = 2) -> tuple[Tensor, Tensor]:
    """The least and the greatest disparity near each pixel."""
    both = torch.cat([-disparity, disparity], 1)
    both = F.max_pool2d(both, (1, 2 * reach + 1), 1, (0, reach))
    both = F.max_pool2d(both, (2 * reach + 1, 1), 1, (reach, 0))
    return -both[:, :1], both[:, 1:]


def cues(disparity: Tensor, confidence: Tensor, least: Tensor, greatest: Tensor) -> Tensor:
    """Eight channels on an estimate's local shape. None tells the disparity itself, so any range works."""
    mean = F.avg_pool2d(F.pad(disparity, (2, 2, 2, 2), mode="replicate"), 5, 1)
    column = torch.arange(disparity.shape[3], device=disparity.device)
    steps = torch.cat([least, greatest, mean], 1) - disparity
    return torch.cat([steps.clamp(-1, 1), (steps / 8).clamp(-2, 2), confidence, (column - disparity).clamp(-1, 1)], 1)


class Refiner(nn.Module):
    """Chooses, per pixel, among small offsets and the least and greatest disparity nearby."""

    offsets: Tensor

    def __init__(self, features: int, width: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.describe = nn.Conv2d(features, DESCRIPTOR, 1)
        self.register_buffer("offsets", torch.tensor([-2.0, -1, 0, 1, 2]).view(1, -1, 1, 1), persistent=False)
        self.enter = conv(features + 16, width, 1)
        self.blocks = nn.ModuleList(conv(width, width, dilation=dilation) for dilation in dilations)
        self.choose = nn.Conv2d(width, CANDIDATES + 1, 1)
        self.upsample = ConvexUpsampling(width)

    def forward(self, features: Pair, previous: Estimate) -> Estimate:
        left, right = (unit_length(self.describe(view).permute(0, 2, 3, 1), 3) for view in features)
        disparity, confidence = previous.disparity.detach(), doubled(previous.certainty.detach().sigmoid())
        least, greatest = extremes(disparity, 3)
        # Whole-pixel candidates need no interpolation; the network is told the fraction left over.
        whole = disparity.round()
        similarity = similarity_at(left, right, torch.cat([whole + self.offsets, least.round(), greatest.round()], 1))
        evidence = [features.left, 2 * similarity, whole - disparity, cues(disparity, confidence, least, greatest)]
        hidden = self.enter(torch.cat(evidence, 1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        scores, certainty = self.choose(hidden).float().split([CANDIDATES, 1], 1)
        candidates = torch.cat([disparity + self.offsets, least, greatest], 1)
        refined = (scores.softmax(1) * candidates).sum(1, keepdim=True)
        return Estimate(2 * self.upsample(refined, hidden), certainty, scores, candidates)


def similarity_at(left: Tensor, right: Tensor, shifts: Tensor) -> Tensor:
    """Dot products of B×H×W×C features at B×K×H×W whole shifts."""
    batch, height, width, channels = left.shape
    column = torch.arange(width, device=left.device).view(1, 1, -1, 1)
    row_start = torch.arange(batch * height, device=left.device).view(batch, height, 1, 1) * width
    index = row_start + (column - shifts.permute(0, 2, 3, 1).long()).clamp(min=0).minimum(column.max())
    matched = right.reshape(-1, channels).index_select(0, index.flatten()).view(batch, height, width, -1, channels)
    return (matched * left.unsqueeze(3)).sum(4).permute(0, 3, 1, 2)


@dataclass(frozen=True)
class LitePlan:
    search: int
    halvings: int
    level: Level
    example_size: tuple[int, int] = (67, 67)  # Any size will do for tracing.


class HsmLite(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(3, 16, 4, 2), conv(16, 16))
        self.pyramid = Pyramid()
        self.search = Search()
        self.refine_quarter = Refiner(24, 32, (1, 2, 4, 8, 1))
        self.refine_half = Refiner(16, 24, (1, 3, 1))

    def forward(self, left: Tensor, right: Tensor, search: int, halvings: int = 0, stages: int = 3) -> list[Estimate]:
        """The first `stages` of 3 + `halvings` estimates, coarsest first.

        The views are B×3×H×W, from 0 to 255, and `search` is in their pixels.
        """
        pairs = [Pair(left / 64 - 2, right / 64 - 2)]
        for _ in range(halvings):
            pairs.append(Pair(*(F.avg_pool2d(view, 2) for view in pairs[-1])))
        (half,) = self._both(lambda view: [self.stem(view)], pairs.pop())
        quarter, eighth, sixteenth = self._both(self.pyramid, half)
        estimates = [self.search(eighth, sixteenth.left, search // (SEARCH_STRIDE << halvings))]
        if stages > 1:
            estimates.append(self.refine_quarter(quarter, estimates[-1]))
        while len(estimates) < stages:
            if len(estimates) > 2:
                (half,) = self._both(lambda view: [self.stem(view)], pairs.pop())
            estimates.append(self.refine_half(half, estimates[-1]))
        return estimates

    def plan(self, span: int, level: Level, size: tuple[int, int]) -> LitePlan:
        halvings = 0
        while span > WIDEST_SEARCH << halvings:
            halvings += 1
        # The last bin lies one stride short of the end of the search.
        step, needed = SIZE_STEP << halvings, span + (SEARCH_STRIDE << halvings)
        return LitePlan(-(-needed // step) * step, halvings, level)

    def match(self, left: Tensor, right: Tensor, plan: LitePlan) -> tuple[Tensor, Tensor]:
        """Disparity and confidence for views of any size, padded at the bottom and right."""
        step, level = SIZE_STEP << plan.halvings, LEVELS.index(plan.level)
        padding = (0, (step - left.shape[3] % step) % step, 0, (step - left.shape[2] % step) % step)
        left, right = (F.pad(view, padding, mode="replicate") for view in (left, right))
        estimate = self(left, right, plan.search, plan.halvings, 1 + plan.halvings + level)[-1]
        confidence = doubled(estimate.certainty.sigmoid()) * (spread(estimate.disparity) < EDGE_STEP)
        return enlarged((estimate.disparity, confidence), 4 >> level)

    def _both(self, layer: Callable[[Tensor], Sequence[Tensor]], pair: Pair) -> list[Pair]:
        # Training needs one batch, for shared statistics. Inference is faster with nothing to join or split.
        if self.training:
            return [Pair(*maps.chunk(2)) for maps in layer(torch.cat(pair))]
        return [Pair(*maps) for maps in zip(layer(pair.left), layer(pair.right), strict=True)]
