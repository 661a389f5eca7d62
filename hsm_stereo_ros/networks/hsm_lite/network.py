"""hsm-lite's features, and the order of its stages.

A wide range or a large picture halves the pair before the search, and the last refiner runs once
more for each halving, so cost follows the pixel count.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import spread
from hsm_stereo_ros.levels import LEVELS, Level

from ..interface import StereoNetwork
from ..layers import conv, doubled, enlarged
from .refiner import Descriptors, Refiner
from .search import CONTEXT, SEARCH_STRIDE, Search
from .stages import Estimate, Pair
from .surfaces import PLANES, Surfaces

SIZE_STEP = 32  # Image sides and the range are multiples of this, times 2 ** halvings.
WIDEST_SEARCH = 384
LARGEST_SEARCH = 1_800_000  # pixels
LONGEST_SEARCH = 2048  # pixels on a side
EDGE_STEP = 2.0  # A 3×3 patch whose disparities differ by more spans an edge: its middle may lie between surfaces.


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


@dataclass(frozen=True)
class LitePlan:
    search: int
    halvings: int
    level: Level


class HsmLite(StereoNetwork[LitePlan]):
    architecture = "hsm-lite"

    def __init__(self, surfaces: bool = True) -> None:
        """`surfaces` is left out only in the first part of training, when there are no good matches to continue."""
        super().__init__()
        self.stem = nn.Sequential(conv(3, 16, 4, 2), conv(16, 16))
        self.pyramid = Pyramid()
        self.search = Search()
        self.describe_quarter, self.describe_half = Descriptors(24, 16), Descriptors(16, 8)
        self.from_search, self.from_quarter = nn.Conv2d(CONTEXT, 32, 1), nn.Conv2d(24, 32, 1)
        self.refine_quarter = Refiner(32, (1, 3, 1), radius=2, reach=3, rival=True)
        self.refine_again = Refiner(32, (1, 2, 5, 11, 1), radius=1, reach=5, rival=True, proposals=PLANES * surfaces)
        self.refine_half = Refiner(16, (1, 2, 1), radius=1, reach=2, rival=False)
        self.from_half = nn.Conv2d(16, 16, 1)
        self.surfaces = Surfaces(32) if surfaces else None

    def forward(self, left: Tensor, right: Tensor, search: int, halvings: int = 0, octaves: int = 2) -> list[Estimate]:
        """Estimates, coarsest first, up to `octaves` finer than the search's. Full size is 2 + `halvings`.

        The views are B×3×H×W, from 0 to 255, and `search` is in their pixels.
        """
        pairs = [Pair(left / 64 - 2, right / 64 - 2)]
        for _ in range(halvings):
            pairs.append(Pair(*(F.avg_pool2d(view, 2) for view in pairs[-1])))
        (half,) = self._both(lambda view: [self.stem(view)], pairs.pop())
        quarter, eighth, sixteenth = self._both(self.pyramid, half)
        found, rival = self.search(eighth, sixteenth.left, search // (SEARCH_STRIDE << halvings))
        estimates = [found]
        if octaves > 0:
            descriptors, rival = self.describe_quarter(quarter), Pair(*enlarged(rival, 2, "nearest"))
            context = self.from_quarter(quarter.left) + doubled(self.from_search(found.hidden))
            first = self.refine_quarter(descriptors, context, *_start_from(found), rival)
            estimates.append(first)
        if octaves > 1:
            start = first.chosen.detach(), first.certainty.detach().sigmoid()
            proposals: Sequence[Tensor] = ()
            context = first.hidden
            if self.surfaces is not None:
                planes, judgement = self.surfaces(eighth.left, first)
                proposals, context = planes.split(1, 1), context + judgement
            estimates.append(self.refine_again(descriptors, context, *start, rival, proposals))
        for octave in range(1, octaves):
            if octave > 1:
                (half,) = self._both(lambda view: [self.stem(view)], pairs.pop())
            descriptors, context = self.describe_half(half), self.from_half(half.left)
            estimates.append(self.refine_half(descriptors, context, *_start_from(estimates[-1])))
        return estimates

    def plan(self, span: int, level: Level, size: tuple[int, int]) -> LitePlan:
        halvings = 0
        while (
            span > WIDEST_SEARCH << halvings
            or size[0] * size[1] > LARGEST_SEARCH << 2 * halvings
            or max(size) > LONGEST_SEARCH << halvings
        ):
            halvings += 1
        # The last bin lies one stride short of the end of the search.
        step, needed = SIZE_STEP << halvings, span + (SEARCH_STRIDE << halvings)
        return LitePlan(-(-needed // step) * step, halvings, level)

    def match(self, left: Tensor, right: Tensor, plan: LitePlan) -> tuple[Tensor, Tensor]:
        """Disparity and confidence for views of any size, padded at the bottom and right."""
        step, level = SIZE_STEP << plan.halvings, LEVELS.index(plan.level)
        below, beside = ((step - side % step) % step for side in left.shape[2:])
        left = F.pad(left, (0, beside, 0, below), mode="replicate")
        # Padded alike, the views would match there at a shift of zero, and draw their edges to infinity.
        right = F.pad(F.pad(right, (0, 0, 0, below), mode="replicate"), (0, beside), value=128)
        estimate = self(left, right, plan.search, plan.halvings, plan.halvings + level)[-1]
        certainty = F.interpolate(estimate.certainty.sigmoid(), scale_factor=2.0)
        confidence = certainty * (spread(estimate.disparity) < EDGE_STEP)
        return enlarged((estimate.disparity, confidence), 4 >> level)

    def _both(self, layer: Callable[[Tensor], Sequence[Tensor]], pair: Pair) -> list[Pair]:
        # Training needs one batch, for shared statistics. Inference is faster with nothing to join or split.
        if self.training:
            return [Pair(*maps.chunk(2)) for maps in layer(torch.cat(pair))]
        return [Pair(*maps) for maps in zip(layer(pair.left), layer(pair.right), strict=True)]


def _start_from(coarser: Estimate) -> tuple[Tensor, Tensor]:
    return coarser.disparity.detach(), doubled(coarser.certainty.detach().sigmoid())
