"""pano-lite: depth, normal-class and plane heads on a frozen backbone. Every trained layer wraps at the seam."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling, imagenet_normalised

from ..heads import HEAD_STRIDE, Heads, PanoNetwork, RingConv, enlarged
from .anchors import Anchors
from .backbone import ROWS, TAPS, WIDTH, Backbone, attend

INPUT_SIZE = PanoNetwork.input_size
HEAD_ROWS = INPUT_SIZE[0] // HEAD_STRIDE
CONTEXT = 128
COMPARED = ((0, 3), (1, 2), (1, 3), (2, 3), (3, 4), (3, 5), (4, 5))  # guesses
HEAD_WIDTHS = (6, 1, 1, 1, 3, 1, 3)  # the blend of guesses, a correction to it, and the rest of `Heads`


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
        change = self.project(attend(self.qkv(tokens), 4))
        return (change + self.mlp(tokens + change)).reshape(columns.shape).permute(0, 3, 2, 1)


class Decoder(nn.Module):
    latitude: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.enter = nn.Conv2d(len(TAPS) * WIDTH, CONTEXT, 1)
        self.rows = nn.Parameter(0.5 * torch.randn(CONTEXT, ROWS, 1))
        self.context = nn.ModuleList(
            [
                RingConv(CONTEXT, CONTEXT),
                Attention(True),
                Attention(False),
                RingConv(CONTEXT, CONTEXT),
                Attention(True),
                Attention(False),
            ]
        )
        self.stem = nn.Sequential(RingConv(3, 8, 4, 2), RingConv(8, 24, 4, 2))
        self.down = RingConv(24, 48, 4, 2)
        self.into_context = RingConv(48, CONTEXT, 2, 2, activated=False)
        self.spread = RingConv(CONTEXT, 4 * 48, 1)
        self.middle = nn.ModuleList([RingConv(48 + 48 + 2, 64), RingConv(64, 64)])
        self.narrow = nn.Conv2d(64, 32, 1)
        self.fine = nn.ModuleList([RingConv(32 + 24 + 2, 32, 1), RingConv(32, 32)])
        self.anchors = Anchors(32, CONTEXT, HEAD_ROWS)
        self.from_guesses, self.last = nn.Conv2d(2 * len(COMPARED) + 2, 32, 1), RingConv(32, 32)
        self.coarse_heads = nn.Conv2d(CONTEXT, 2 + sum(HEAD_WIDTHS), 1)
        self.direct, self.heads = nn.Conv2d(32, 2, 1), nn.Conv2d(32, sum(HEAD_WIDTHS), 1)
        for head in (self.coarse_heads, self.direct, self.heads):
            head.weight.data *= 0.05
        self.upsample = ConvexUpsampling(32, 4, wrap=True)
        latitude = (0.5 - (torch.arange(HEAD_ROWS) + 0.5) / HEAD_ROWS) * torch.pi
        self.register_buffer("latitude", latitude.view(1, 1, -1, 1), persistent=False)

    def forward(self, image: Tensor, features: Tensor) -> tuple[Heads, Tensor]:
        edges = self.stem(image)
        shapes = self.down(edges)
        context = self.enter(features) + 0.3 * self.into_context(shapes) + self.rows
        for layer in self.context:
            context = context + layer(context)
        rows = torch.cat([self.latitude.sin(), self.latitude.cos()], 1).expand(edges.shape[0], -1, -1, edges.shape[3])
        middle = self.middle[0](joined(F.pixel_shuffle(self.spread(context), 2), shapes, F.avg_pool2d(rows, 2)))
        middle = middle + self.middle[1](middle)
        fine = self.fine[0](joined(enlarged(self.narrow(middle), 2), edges, rows))
        for layer in self.fine[1:]:
            fine = fine + layer(fine)
        coarse = enlarged(self.coarse_heads(context).float(), HEAD_STRIDE)
        guesses = self._guesses(self.direct(fine).float() + coarse[:, :2], fine, context)

        # Where guesses disagree, the last layer has to choose, and has reason to doubt.
        known = guesses.detach().split(1, 1)
        gaps = torch.cat([*(known[first] - known[second] for first, second in COMPARED), known[3]], 1)
        fine = fine + self.last(fine + self.from_guesses(joined(gaps.tanh(), (5 * gaps.abs()).tanh())))
        blend, correction, *others = (self.heads(fine).float() + coarse[:, 2:]).split(HEAD_WIDTHS, 1)
        log_range = (guesses * (2 * blend).softmax(1)).sum(1, keepdim=True) + 0.1 * correction
        return Heads(self.upsample(log_range, fine), *others), guesses

    def _guesses(self, direct: Tensor, fine: Tensor, context: Tensor) -> Tensor:
        """Log ranges that are each exact for a common surface: the floor, two for level ones, three for upright."""
        height, distance = direct.split(1, 1)
        by_foot, ceiling, by_top = self.anchors(fine, context, self.latitude, distance)
        level = torch.cat([torch.zeros_like(height), height, ceiling], 1) - self.latitude.sin().abs().log()
        return torch.cat([level, torch.cat([distance, by_foot, by_top], 1) - self.latitude.cos().log()], 1)


class PanoLite(PanoNetwork):
    architecture = "pano-lite"

    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.decoder = Backbone(), Decoder()

    def forward(self, rgb: Tensor, features: Tensor | None = None) -> Heads | tuple[Heads, Tensor]:
        """Training passes the backbone's `features` from a cache, and also gets the guesses that range blends."""
        image = imagenet_normalised(rgb.permute(0, 3, 1, 2).float())
        return self.decoder(image, self.backbone(image))[0] if features is None else self.decoder(image, features)
