"""Operations on dense maps that both sensors' networks use."""

from collections.abc import Callable
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Plain numbers, since a captured CUDA graph cannot copy a table from the host.
IMAGENET_MEANS = (123.675, 116.28, 103.53)
IMAGENET_DEVIATIONS = (58.395, 57.12, 57.375)
NEIGHBOURS = 4  # the cells that `ConvexUpsampling` blends


def imagenet_normalised(images: Tensor) -> Tensor:
    """From B×3×H×W RGB, from 0 to 255."""
    channels = [
        (channel[:, 0] - mean) / deviation
        for channel, mean, deviation in zip(images.split(1, 1), IMAGENET_MEANS, IMAGENET_DEVIATIONS, strict=True)
    ]
    return torch.stack(channels, 3).permute(0, 3, 1, 2)  # channels-last in memory


def wrapped(maps: Tensor, columns: int) -> Tensor:
    """Continue a panorama across its seam, on both sides."""
    if maps.requires_grad and maps.shape[-1] > 2 * columns:  # A slice's gradient would lose channels-last.
        first, middle, last = maps.split([columns, maps.shape[-1] - 2 * columns, columns], -1)
        return torch.cat([last, first, middle, last, first], -1)
    return torch.cat([maps[..., -columns:], maps, maps[..., :columns]], -1)


class ConvexUpsampling(nn.Module):
    """Each new pixel is a learned blend of its four nearest cells, so edges stay sharp. It starts out bilinear."""

    def __init__(self, channels: int, factor: int = 2, wrap: bool = False) -> None:
        super().__init__()
        self.factor = factor
        self.wrap = wrap  # across a panorama's seam
        self.weights = nn.Conv2d(channels, NEIGHBOURS * factor**2, 2, padding=(1, 0 if wrap else 1))
        ramp = (torch.arange(factor) + 0.5) / factor
        linear = torch.stack([1 - ramp, ramp])
        nn.init.zeros_(self.weights.weight)
        self.weights.bias = nn.Parameter(torch.kron(linear, linear).log().flatten())

    def forward(self, values: Tensor, features: Tensor) -> Tensor:
        if self.wrap:
            padded = F.pad(wrapped(values, 1), (0, 0, 1, 1), mode="replicate")
            features = wrapped(features, 1)
        else:
            padded = F.pad(values, (1, 1, 1, 1), mode="replicate")
        logits = self.weights(features).float().unflatten(1, (NEIGHBOURS, self.factor**2)).unbind(1)
        cells = [padded[..., :-1, :-1], padded[..., :-1, 1:], padded[..., 1:, :-1], padded[..., 1:, 1:]]
        # The softmax is spelt out, so that a back end makes one pass of it and the blend.
        greatest = reduce(torch.maximum, logits).detach()
        weights = [(logit - greatest).exp() for logit in logits]
        blend = reduce(torch.add, map(torch.mul, weights, cells)) / reduce(torch.add, weights)
        margin = self.factor // 2
        return F.pixel_shuffle(blend, self.factor)[..., margin:-margin, margin:-margin]


def spread(maps: Tensor) -> Tensor:
    """The greatest less the least value in each 3×3 patch. Back ends pool a single channel slowly, so this slices."""
    padded = F.pad(maps, (1, 1, 1, 1), mode="replicate")
    return _over_patches(torch.maximum, padded) - _over_patches(torch.minimum, padded)


def _over_patches(pick: Callable[[Tensor, Tensor], Tensor], padded: Tensor) -> Tensor:
    rows = pick(pick(padded[..., :-2, :], padded[..., 1:-1, :]), padded[..., 2:, :])
    return pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])
