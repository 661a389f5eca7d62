"""pano-lite: depth, normal-class and plane heads on a frozen backbone. Every trained layer wraps at the seam."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.layers import ConvexUpsampling, imagenet_normalised

from .backbone import ROWS, TAPS, WIDTH, Backbone, attend
from .heads import HEAD_STRIDE, Heads, PanoNetwork, RingConv, enlarged

INPUT_SIZE = PanoNetwork.input_size
HEAD_ROWS = INPUT_SIZE[0] // HEAD_STRIDE
CONTEXT = 128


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
        self.spread = RingConv(CONTEXT, 4 * 48, 1)
        self.middle = nn.ModuleList([RingConv(48 + 48 + 2, 64), RingConv(64, 64)])
        self.narrow = nn.Conv2d(64, 32, 1)
        self.fine = nn.ModuleList([RingConv(32 + 24 + 2, 32, 1), RingConv(32, 32), RingConv(32, 32)])
        self.coarse_heads, self.heads = nn.Conv2d(CONTEXT, 14, 1), nn.Conv2d(32, 14, 1)
        for head in (self.coarse_heads, self.heads):
            head.weight.data *= 0.05
        self.upsample = ConvexUpsampling(32, 4, wrap=True)
        latitude = (0.5 - (torch.arange(HEAD_ROWS) + 0.5) / HEAD_ROWS) * torch.pi
        self.register_buffer("latitude", latitude.view(1, 1, -1, 1), persistent=False)

    def forward(self, image: Tensor, features: Tensor) -> Heads:
        context = self.enter(features) + self.rows
        for layer in self.context:
            context = context + layer(context)
        edges = self.stem(image)
        rows = torch.cat([self.latitude.sin(), self.latitude.cos()], 1).expand(edges.shape[0], -1, -1, edges.shape[3])
        middle = self.middle[0](
            torch.cat([F.pixel_shuffle(self.spread(context), 2), self.down(edges), F.avg_pool2d(rows, 2)], 1)
        )
        middle = middle + self.middle[1](middle)
        fine = self.fine[0](torch.cat([enlarged(self.narrow(middle), 2), edges, rows], 1))
        for layer in self.fine[1:]:
            fine = fine + layer(fine)
        outputs = self.heads(fine).float() + enlarged(self.coarse_heads(context).float(), 4)
        blend, height, distance, *others = outputs.split([3, 1, 1, 1, 1, 3, 1, 3], 1)

        # Range blends three guesses that are each exact for a common surface: the floor, a level one, an upright one.
        floor = -self.latitude.sin().abs().log().expand_as(height)
        guesses = torch.cat([floor, floor + height, distance - self.latitude.cos().log()], 1)
        log_range = (guesses * (2 * blend).softmax(1)).sum(1, keepdim=True)
        return Heads(self.upsample(log_range, fine), *others)


class PanoLite(PanoNetwork):
    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.decoder = Backbone(), Decoder()

    def forward(self, rgb: Tensor, features: Tensor | None = None) -> Heads:
        """Training passes the backbone's `features` from a cache."""
        image = imagenet_normalised(rgb.permute(0, 3, 1, 2).float())
        return self.decoder(image, self.backbone(image) if features is None else features)
