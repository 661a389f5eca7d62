"""pano-lite: depth, normal-class and plane heads on a frozen backbone. Every trained layer wraps at the seam."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling, imagenet_normalised

from ..heads import HEAD_STRIDE, Heads, PanoNetwork
from ..layers import RingConv, enlarged
from .anchors import Anchors
from .backbone import FEATURES, Backbone, attend
from .grid import EVEN_GRID, HORIZON_GRID, Grid, Resampling
from .trust import with_scaled_tolerance, without_carrier
from .zenith import Zenith

INPUT_SIZE = PanoNetwork.input_size
HEAD_ROWS = INPUT_SIZE[0] // HEAD_STRIDE
CONTEXT = 128  # channels at the backbone's size
ATTENTION_HEADS = 4

# The log range is a blend of guesses, each exact for a common surface. These are their channels.
GUESSES = 6
FLOOR, LEVEL, CEILING, UPRIGHT, WALL_BY_FOOT, WALL_BY_TOP = range(GUESSES)
COMPARED_GUESSES = (
    (FLOOR, UPRIGHT),
    (LEVEL, CEILING),
    (LEVEL, UPRIGHT),
    (CEILING, UPRIGHT),
    (UPRIGHT, WALL_BY_FOOT),
    (UPRIGHT, WALL_BY_TOP),
    (WALL_BY_FOOT, WALL_BY_TOP),
)
DISAGREEMENTS = 2 * (len(COMPARED_GUESSES) + 1)
DIRECT_CHANNELS = 2  # what is regressed for `LEVEL` and `UPRIGHT`: a height, and a horizontal distance
# The blend's logits, a correction to it, and the rest of `Heads`.
HEAD_CHANNELS = (GUESSES, 1, 1, 1, 3, 1, 3)

# Fixed gains, which the trained weights assume.
IMAGE_CONTEXT_GAIN = 0.3  # on the image's own features, beside the backbone's
SMALL_GAP_GAIN = 5  # on the gaps between guesses, so that small ones show
BLEND_GAIN = 2
CORRECTION_GAIN = 0.1

INITIAL_HEAD_GAIN = 0.05
INITIAL_ROW_DEVIATION = 0.5
INITIAL_LOG_MARGIN = -3


def joined(*maps: Tensor) -> Tensor:
    """Along the channels, and channels-last whatever the parts' layouts, which spares the convolutions a copy."""
    return torch.cat([part.permute(0, 2, 3, 1) for part in maps], 3).permute(0, 3, 1, 2)


class Attention(nn.Module):
    """Within each column, where a wall's foot tells the distance of its top, or over the whole sphere."""

    def __init__(self, by_column: bool) -> None:
        super().__init__()
        self.by_column = by_column
        self.qkv = nn.Sequential(nn.LayerNorm(CONTEXT), nn.Linear(CONTEXT, 3 * CONTEXT))
        self.project = nn.Linear(CONTEXT, CONTEXT)
        self.mlp = nn.Sequential(
            nn.LayerNorm(CONTEXT), nn.Linear(CONTEXT, 2 * CONTEXT), nn.ReLU(), nn.Linear(2 * CONTEXT, CONTEXT)
        )

    def forward(self, maps: Tensor) -> Tensor:
        columns = maps.permute(0, 3, 2, 1)
        tokens = columns.flatten(0, 1) if self.by_column else columns.flatten(1, 2)
        change = self.project(attend(self.qkv(tokens), ATTENTION_HEADS))
        return (change + self.mlp(tokens + change)).reshape(columns.shape).permute(0, 3, 2, 1)


class Regridding(nn.Module):
    """Takes features from a grid of its own to the decoder's at 1/16, and what that would lose straight to 1/8."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.to_context = Resampling(grid, EVEN_GRID)
        self.to_middle = Resampling(grid, Grid(2 * EVEN_GRID.rows, 2 * EVEN_GRID.columns))
        self.mix = RingConv(CONTEXT, 64)
        self.detail = nn.Conv2d(64, 64, 1)
        self.detail.weight.data *= INITIAL_HEAD_GAIN

    def forward(self, entered: Tensor) -> tuple[Tensor, Tensor]:
        return self.to_context(entered), self.to_middle(self.detail(self.mix(entered)))


class Doubt(nn.Module):
    """Corrects the certainty, and gives the margin. It stands apart so that it alone can be calibrated."""

    def __init__(self) -> None:
        super().__init__()
        self.from_context = nn.Conv2d(CONTEXT, 16, 1)
        self.enter = RingConv(32 + DISAGREEMENTS + 2, 16, 1)
        self.mix = RingConv(16, 16, dilation=2)
        self.heads = nn.Conv2d(16, 2, 1)
        self.heads.weight.data *= INITIAL_HEAD_GAIN
        self.heads.bias = nn.Parameter(torch.tensor([0.0, INITIAL_LOG_MARGIN]))

    def forward(self, heads: Heads, fine: Tensor, disagreements: Tensor, context: Tensor) -> Heads:
        log_range = F.avg_pool2d(heads.log_range.detach(), HEAD_STRIDE)
        hidden = self.enter(joined(fine, disagreements, log_range, heads.certainty.detach()))
        hidden = hidden + enlarged(self.from_context(context), HEAD_STRIDE)
        correction, log_margin = self.heads(hidden + self.mix(hidden)).float().split(1, 1)
        return heads._replace(certainty=heads.certainty + correction, margin=F.softplus(log_margin))


class Decoder(nn.Module):
    latitude: Tensor

    def __init__(self, grid: Grid, margin_head: bool) -> None:
        super().__init__()
        self.enter = nn.Conv2d(FEATURES, CONTEXT, 1)  # takes in the backbone's features
        self.rows = nn.Parameter(INITIAL_ROW_DEVIATION * torch.randn(CONTEXT, EVEN_GRID.rows, 1))  # position embeddings
        self.context = nn.ModuleList(
            [
                RingConv(CONTEXT, CONTEXT),
                Attention(by_column=True),
                Attention(by_column=False),
                RingConv(CONTEXT, CONTEXT),
                Attention(by_column=True),
                Attention(by_column=False),
            ]
        )
        self.stem = nn.Sequential(RingConv(3, 8, 4, 2), RingConv(8, 24, 4, 2))
        self.down = RingConv(24, 48, 4, 2)
        self.into_context = RingConv(48, CONTEXT, 2, 2, activated=False)
        self.spread = RingConv(CONTEXT, 4 * 48, 1)  # for a pixel shuffle from 1/16 to 1/8
        self.middle = nn.ModuleList([RingConv(48 + 48 + 2, 64), RingConv(64, 64)])  # at 1/8
        self.narrow = nn.Conv2d(64, 32, 1)
        self.fine = nn.ModuleList([RingConv(32 + 24 + 2, 32, 1), RingConv(32, 32)])  # at 1/4
        self.anchors = Anchors(32, CONTEXT, HEAD_ROWS)
        self.from_guesses = nn.Conv2d(DISAGREEMENTS, 32, 1)
        self.last = RingConv(32, 32)
        # What `coarse_heads` gives at 1/16 is added to what `direct` and `heads` give at 1/4.
        self.coarse_heads = nn.Conv2d(CONTEXT, DIRECT_CHANNELS + sum(HEAD_CHANNELS), 1)
        self.direct = nn.Conv2d(32, DIRECT_CHANNELS, 1)
        self.heads = nn.Conv2d(32, sum(HEAD_CHANNELS), 1)
        for head in (self.coarse_heads, self.direct, self.heads):
            head.weight.data *= INITIAL_HEAD_GAIN
        self.upsample = ConvexUpsampling(32, HEAD_STRIDE, wrap=True)
        self.regridding = Regridding(grid) if grid != EVEN_GRID else None
        self.doubt = Doubt() if margin_head else None
        latitude = (0.5 - (torch.arange(HEAD_ROWS) + 0.5) / HEAD_ROWS) * torch.pi
        self.register_buffer("latitude", latitude.view(1, 1, -1, 1), persistent=False)

    def forward(self, image: Tensor, features: Tensor) -> tuple[Heads, Tensor]:
        """The heads, and the guesses that their range blends."""
        context, fine = self._context_and_detail(image, features)
        coarse = enlarged(self.coarse_heads(context).float(), HEAD_STRIDE)
        guesses = self._guesses(self.direct(fine).float() + coarse[:, :DIRECT_CHANNELS], fine, context)
        disagreements = _disagreements(guesses)
        fine = fine + self.last(fine + self.from_guesses(disagreements))
        outputs = self.heads(fine).float() + coarse[:, DIRECT_CHANNELS:]
        blend, correction, *other_heads = outputs.split(HEAD_CHANNELS, 1)
        log_range = (guesses * (BLEND_GAIN * blend).softmax(1)).sum(1, keepdim=True) + CORRECTION_GAIN * correction
        heads = Heads(self.upsample(log_range, fine), *other_heads)
        return self.doubt(heads, fine, disagreements, context) if self.doubt else heads, guesses

    def _context_and_detail(self, image: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """A U-Net over the image, which the backbone's features join at the bottom: its maps at 1/16 and at 1/4."""
        quarter = self.stem(image)
        eighth = self.down(quarter)
        entered = self.enter(features)
        entered, detail = self.regridding(entered) if self.regridding else (entered, 0)
        context = entered + IMAGE_CONTEXT_GAIN * self.into_context(eighth) + self.rows
        for layer in self.context:
            context = context + layer(context)
        latitudes = torch.cat([self.latitude.sin(), self.latitude.cos()], 1)
        latitudes = latitudes.expand(quarter.shape[0], -1, -1, quarter.shape[3])
        middle = self.middle[0](joined(F.pixel_shuffle(self.spread(context), 2), eighth, F.avg_pool2d(latitudes, 2)))
        middle = middle + detail
        middle = middle + self.middle[1](middle)
        fine = self.fine[0](joined(enlarged(self.narrow(middle), 2), quarter, latitudes))
        return context, fine + self.fine[1](fine)

    def _guesses(self, direct: Tensor, fine: Tensor, context: Tensor) -> Tensor:
        """Log ranges: a level surface's from its height, and an upright one's from its horizontal distance."""
        height, distance = direct.split(1, 1)
        room = self.anchors(fine, context, self.latitude, distance)
        floor_height = torch.zeros_like(height)  # the logarithm of one camera height
        level = torch.cat([floor_height, height, room.ceiling_height], 1) - self.latitude.sin().abs().log()
        upright = torch.cat([distance, room.distance_by_foot, room.distance_by_top], 1) - self.latitude.cos().log()
        return torch.cat([level, upright], 1)


def _disagreements(guesses: Tensor) -> Tensor:
    """Where guesses disagree, the last layer has to choose, and has reason to doubt."""
    guess = guesses.detach().split(1, 1)
    differences = [guess[first] - guess[second] for first, second in COMPARED_GUESSES]
    gaps = torch.cat([*differences, guess[UPRIGHT]], 1)
    return joined(gaps.tanh(), (SMALL_GAP_GAIN * gaps.abs()).tanh())


class TrainingOutputs(NamedTuple):
    heads: Heads
    guesses: Tensor  # that the range blends
    zenith: tuple[Tensor, Tensor] | None  # of the tilted panoramas


class PanoLite(PanoNetwork):
    architecture = "pano-lite"

    def __init__(
        self,
        dense_horizon: bool = False,
        margin_head: bool = False,
        zenith_head: bool = False,
        scaled_tolerance: bool = False,
        hides_carrier: bool = False,
    ) -> None:
        super().__init__()
        self.scaled_tolerance = scaled_tolerance
        self.hides_carrier = hides_carrier
        grid = HORIZON_GRID if dense_horizon else EVEN_GRID
        self.backbone = Backbone(grid)
        self.decoder = Decoder(grid, margin_head)
        self.zenith = Zenith(grid) if zenith_head else None

    def forward(
        self, rgb: Tensor, features: Tensor | None = None, tilted_features: Tensor | None = None
    ) -> Heads | TrainingOutputs:
        """Training passes the backbone's features from a cache: those of `rgb`, and of other panoramas at a tilt."""
        image = imagenet_normalised(rgb.permute(0, 3, 1, 2).float())
        if features is not None:
            zenith = self.zenith(tilted_features) if self.zenith and tilted_features is not None else None
            heads, guesses = self.decoder(image, features)
            return TrainingOutputs(heads, guesses, zenith)
        features = self.backbone(image)
        heads, _ = self.decoder(image, features)
        if self.hides_carrier:
            heads = without_carrier(heads, INPUT_SIZE[0])
        if self.scaled_tolerance:
            heads = with_scaled_tolerance(heads)
        return heads._replace(zenith=self.zenith(features)[0]) if self.zenith else heads
