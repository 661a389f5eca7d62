"""hsm-lite's features, and the order of its stages.

A wide range or a large picture halves the pair before the search, and the last refiner runs once
more for each halving, so cost follows the pixel count.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.errors import InputError
from depth_core.inference.layers import spread
from hsm_stereo_ros.levels import Level, refinements

from ..interface import StereoNetwork
from ..resizing import enlarged, rounded_up, shortfall
from .layers import conv, doubled
from .refiner import Descriptors, Refiner
from .search import CONTEXT_CHANNELS, SEARCH_STRIDE, Search
from .second_opinion import ENLARGEMENT, Answer, enlarged_view, surer
from .stages import Estimate, Guess, Pair
from .surfaces import PLANES, Surfaces

SIZE_STEP = 32  # Image sides and the range are multiples of this, times 2 ** halvings.
# The pair is halved until it is within these three.
WIDEST_SEARCH = 384  # pixels of disparity
LARGEST_SEARCH = 1_800_000  # pixels
LONGEST_SEARCH = 2048  # pixels on a side
LARGEST_FINEST = 13_000_000  # pixels, which take about 10 GB
COARSE_STRIDE = SEARCH_STRIDE // 2  # pixels to one of the coarse level's; each finer level halves it
EDGE_STEP = 2.0  # A 3×3 patch whose disparities differ by more spans an edge: its middle may lie between surfaces.
MID_GREY = 128
PRECISE_LAYERS = {"stem", "upsample", "terms", "gather"}  # Rounding these would cost faint texture and subpixels.
TRAINED_OCTAVES = 2  # finer than the search's. They reach the full size of a pair that is not halved.


class Pyramid(nn.Module):
    """Features at 1/4, 1/8 and 1/16, from those at 1/2, with context from as far as 1/32."""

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
    search: int  # pixels of disparity
    halvings: int  # of the pair, before the search
    level: Level


class HsmLite(StereoNetwork[LitePlan]):
    architecture = "hsm-lite"

    def __init__(self, surfaces: bool = True, scaled_tolerance: bool = False) -> None:
        """`surfaces` is left out only in the first part of training, when there are no good matches to continue.

        With `scaled_tolerance`, a pair that is halved for the search need only be right to a pixel at that size.
        """
        super().__init__()
        self.scaled_tolerance = scaled_tolerance
        self.stem = nn.Sequential(conv(3, 16, 4, 2), conv(16, 16))
        self.pyramid = Pyramid()
        self.search = Search()
        self.describe_quarter = Descriptors(24, 16)
        self.describe_half = Descriptors(16, 8)
        # Each `from_` layer turns features into a refiner's context.
        self.from_search = nn.Conv2d(CONTEXT_CHANNELS, 32, 1)
        self.from_quarter = nn.Conv2d(24, 32, 1)
        self.refine_quarter = Refiner(32, dilations=(1, 3, 1), radius=2, reach=3, rival=True)
        self.refine_again = Refiner(  # the second pass at 1/4
            32, dilations=(1, 2, 5, 11, 1), radius=1, reach=5, rival=True, proposals=PLANES if surfaces else 0
        )
        self.refine_half = Refiner(16, dilations=(1, 2, 1), radius=1, reach=2, rival=False)
        self.from_half = nn.Conv2d(16, 16, 1)
        self.surfaces = Surfaces(32) if surfaces else None

    def forward(
        self, left: Tensor, right: Tensor, search: int, halvings: int = 0, octaves: int = TRAINED_OCTAVES
    ) -> list[Estimate]:
        """Estimates, coarsest first, up to `octaves` finer than the search's. Full size is 2 + `halvings`.

        The views are B×3×H×W, from 0 to 255, and `search` is in their pixels.
        """
        pairs = [Pair(_normalised(left), _normalised(right))]  # largest first
        for _ in range(halvings):
            pairs.append(Pair(*map(_halved, pairs[-1])))
        half = self._stem_features(pairs.pop())
        quarter, eighth, sixteenth = self._on_both_views(self.pyramid, half)
        coarse, rival = self.search(eighth, sixteenth.left, bins=search // (SEARCH_STRIDE * 2**halvings))
        if octaves == 0:
            return [coarse]

        descriptors = self.describe_quarter(quarter)
        rival = Guess(*enlarged(rival, 2, "nearest"))
        context = self.from_quarter(quarter.left) + doubled(self.from_search(coarse.hidden))
        medium = self.refine_quarter(descriptors, context, _start_from(coarse), rival)
        if octaves == 1:
            return [coarse, medium]

        estimates = [coarse, medium, self._second_pass(medium, descriptors, rival, eighth.left)]
        estimates.append(self._next_octave(estimates[-1], half))
        for _ in range(octaves - TRAINED_OCTAVES):
            estimates.append(self._next_octave(estimates[-1], self._stem_features(pairs.pop())))
        return estimates

    def integer_layers(self) -> list[str]:
        """1×1 convolutions would gain nothing."""
        return [
            name
            for name, layer in self.named_modules()
            if isinstance(layer, nn.Conv2d | nn.Conv3d)
            and layer.kernel_size[-1] > 1
            and PRECISE_LAYERS.isdisjoint(name.split("."))
        ]

    def plan(self, span: int, level: Level, size: tuple[int, int]) -> LitePlan:
        height, width = size
        if level == "finest" and height * width > LARGEST_FINEST:
            raise InputError(
                f"finest takes at most {LARGEST_FINEST / 1e6:g} megapixels, not {width}×{height}: use fine"
            )
        halvings = 0
        while (
            span > WIDEST_SEARCH * 2**halvings
            or height * width > LARGEST_SEARCH * 4**halvings
            or max(height, width) > LONGEST_SEARCH * 2**halvings
        ):
            halvings += 1
        needed = span + SEARCH_STRIDE * 2**halvings  # The last bin lies one stride short of the end of the search.
        return LitePlan(rounded_up(needed, SIZE_STEP * 2**halvings), halvings, level)

    def match(self, left: Tensor, right: Tensor, plan: LitePlan) -> Answer:
        """Disparity and confidence for views of any size, padded at the bottom and right."""
        answer = self._match_once(left, right, plan)
        if plan.level != "finest":
            return answer
        below, beside = (shortfall(side, 2) for side in left.shape[2:])
        left, right = (F.pad(view, (0, beside, 0, below), mode="replicate") for view in (left, right))
        large_left, large_right = enlarged_view(left), enlarged_view(right)
        search = rounded_up(math.ceil(ENLARGEMENT * plan.search), SIZE_STEP * 2**plan.halvings)
        large_answer = self._match_once(large_left, large_right, replace(plan, search=search))
        return surer(_cropped(answer, left), _cropped(large_answer, large_left))

    def _match_once(self, left: Tensor, right: Tensor, plan: LitePlan) -> Answer:
        level = refinements(plan.level)
        below, beside = (shortfall(side, SIZE_STEP * 2**plan.halvings) for side in left.shape[2:])
        left = F.pad(left, (0, beside, 0, below), mode="replicate")
        # Padded alike, the views would match there at a shift of zero, and draw their edges to infinity.
        right = F.pad(F.pad(right, (0, 0, 0, below), mode="replicate"), (0, beside), value=MID_GREY)
        octaves = plan.halvings + level
        estimates = self(left, right, plan.search, plan.halvings, octaves)
        estimate = estimates[-1]
        confidence = estimate.certainty.sigmoid()
        if self.scaled_tolerance and (extra_octaves := octaves - TRAINED_OCTAVES) > 0:
            at_search_size = estimates[-1 - extra_octaves]
            confidence = confidence.maximum(_confidence_from(at_search_size, estimate, extra_octaves))
        confidence = F.interpolate(confidence, scale_factor=2.0) * (spread(estimate.disparity) < EDGE_STEP)
        return enlarged((estimate.disparity, confidence), COARSE_STRIDE // 2**level)

    def _second_pass(self, first: Estimate, descriptors: Pair, rival: Guess, guide8: Tensor) -> Estimate:
        """At the size of the first, with the fitted planes among the candidates."""
        start = Guess(first.chosen.detach(), first.certainty.detach().sigmoid())
        if self.surfaces is None:
            return self.refine_again(descriptors, first.hidden, start, rival)
        planes, plane_context = self.surfaces(guide8, first)
        proposals = planes.split(1, 1)
        return self.refine_again(descriptors, first.hidden + plane_context, start, rival, proposals)

    def _next_octave(self, coarser: Estimate, half: Pair) -> Estimate:
        return self.refine_half(self.describe_half(half), self.from_half(half.left), _start_from(coarser))

    def _stem_features(self, views: Pair) -> Pair:
        """At half the size of `views`, which are B×H×W×3."""
        return self._on_both_views(lambda view: [self.stem(view.permute(0, 3, 1, 2))], views)[0]

    def _on_both_views(self, layer: Callable[[Tensor], Sequence[Tensor]], pair: Pair) -> list[Pair]:
        # Training needs one batch, for shared statistics. Inference is faster with nothing to join or split.
        if self.training:
            return [Pair(*maps.chunk(2)) for maps in layer(torch.cat(pair))]
        return [Pair(*maps) for maps in zip(layer(pair.left), layer(pair.right), strict=True)]


def _cropped(answer: Answer, view: Tensor) -> Answer:
    height, width = view.shape[2:]
    return answer[0][..., :height, :width], answer[1][..., :height, :width]


def _normalised(view: Tensor) -> Tensor:
    """From B×3×H×W and 0 to 255, to B×H×W×3 and about −2 to 2."""
    return view.permute(0, 2, 3, 1) / 64 - 2


def _halved(view: Tensor) -> Tensor:
    """The mean of each 2×2 pixels of B×H×W×3. Pooling would change the layout twice."""
    pixel_pairs = (view[:, ::2] + view[:, 1::2]).unflatten(2, (-1, 2)).flatten(3)
    channel = torch.arange(6, device=view.device)
    return F.linear(pixel_pairs, (channel % 3 == channel[:3, None]) / 4)


def _start_from(coarser: Estimate) -> Guess:
    return Guess(coarser.disparity.detach(), doubled(coarser.certainty.detach().sigmoid()))


def _confidence_from(coarser: Estimate, finer: Estimate, octaves: int) -> Tensor:
    """The coarser estimate's, for the finer one's cells, wherever they have stayed within one of its pixels."""
    cells_a_pixel = 2 ** (octaves - 1)
    confidence = F.interpolate(coarser.certainty.sigmoid(), scale_factor=2.0)
    start, confidence = enlarged((coarser.disparity, confidence), cells_a_pixel)
    return confidence * ((finer.chosen - start).abs() < cells_a_pixel)
