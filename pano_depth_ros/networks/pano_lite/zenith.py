"""Which way is up in a panorama at any tilt."""

import numpy as np
import torch
from torch import Tensor, nn

from ..layers import RingConv
from .backbone import FEATURES
from .grid import Grid

CHANNELS = 64


class Zenith(nn.Module):
    """Each patch says which way is up in its own view, and so need not know where it lies. The votes are averaged."""

    axes: Tensor

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.enter = RingConv(FEATURES, CHANNELS, 1)
        self.rows = nn.Parameter(torch.zeros(CHANNELS, grid.rows, 1))  # The picture is stretched towards the poles.
        self.blocks = nn.ModuleList([RingConv(CHANNELS, CHANNELS), RingConv(CHANNELS, CHANNELS, dilation=2)])
        self.vote = nn.Conv2d(CHANNELS, 4, 1)  # a direction, and the logarithm of its weight
        self.register_buffer("axes", _local_axes(grid), persistent=False)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """B×3 means, which are shorter the more the patches doubt or disagree, and the B×N×3 votes."""
        hidden = self.enter(features) + self.rows
        for block in self.blocks:
            hidden = hidden + block(hidden)
        local, weight = self.vote(hidden).float().flatten(2).transpose(1, 2).split([3, 1], 2)
        votes = (local.unsqueeze(3) * self.axes).sum(2)
        return (weight.softmax(1) * votes).sum(1), votes


def _local_axes(grid: Grid) -> Tensor:
    """N×3×3: each patch's ray, its left and its up."""
    longitude, latitude = np.meshgrid(
        np.pi - (np.arange(grid.columns) + 0.5) * 2 * np.pi / grid.columns, -grid.heights(grid.rows) * np.pi / 2
    )
    ray = np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], 2)
    left = np.stack([-np.sin(longitude), np.cos(longitude), np.zeros_like(longitude)], 2)
    return torch.from_numpy(np.stack([ray, left, np.cross(ray, left)], 2)).float().flatten(0, 1)
