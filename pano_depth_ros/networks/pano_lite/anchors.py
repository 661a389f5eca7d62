"""Distances that follow from geometry alone, once attention has found where walls meet the floor and the ceiling.

A wall's foot, seen at a known angle from a known height, gives its distance. Its top then gives the
ceiling's height, and that gives the distance of walls whose foot is hidden. Only finding the edges is
learned, which carries over from rendered rooms to real ones better than the distances themselves do.
All values are logarithms of camera heights.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import wrapped

from ..heads import HEAD_STRIDE
from ..layers import enlarged

LOOKUP_KEY_CHANNELS = 12
POOLING_KEY_CHANNELS = 24
LEAST_EDGE_ANGLE = 0.02  # radians from the horizon, and from the poles
INITIAL_WEIGHT_GAIN = 0.1


class RoomGeometry(NamedTuple):
    """B×1×H×W each. The distances are horizontal."""

    distance_by_foot: Tensor
    ceiling_height: Tensor  # above the camera
    distance_by_top: Tensor


class ColumnLookup(nn.Module):
    """Each pixel reads a value from the lower or the upper half of its column."""

    def __init__(self, channels: int, half: slice) -> None:
        super().__init__()
        self.half_rows = half
        self.query = nn.Linear(channels, LOOKUP_KEY_CHANNELS)
        self.key = nn.Linear(channels, LOOKUP_KEY_CHANNELS)

    def forward(self, features: Tensor, values: Tensor) -> Tensor:
        """From B×H×W×C features and B×1×H×W values."""
        queries = self.query(features).transpose(1, 2)  # B×W×H×K
        keys = self.key(features[:, self.half_rows]).permute(0, 2, 3, 1)  # B×W×K×H/2
        attention = ((queries @ keys).float() / LOOKUP_KEY_CHANNELS**0.5).softmax(3)
        column_values = values[:, 0, self.half_rows].transpose(1, 2).unsqueeze(2)  # B×W×1×H/2
        return (attention * column_values).sum(3).transpose(1, 2).unsqueeze(1)


class Anchors(nn.Module):
    def __init__(self, channels: int, context: int, rows: int) -> None:
        super().__init__()
        upper, lower = slice(rows // 2), slice(rows // 2, None)
        self.row_angle = torch.pi / rows
        self.rows = nn.Parameter(torch.randn(rows, channels))  # each row's position embedding
        # Where an edge lies within its row, and how far to trust the distance by the foot.
        self.terms = nn.Conv2d(channels, 2, 3, padding=(1, 0))
        self.terms.weight.data *= INITIAL_WEIGHT_GAIN
        self.foot = ColumnLookup(channels, lower)  # reads a wall's distance at its foot
        self.top = ColumnLookup(channels, upper)  # reads the ceiling's height at a wall's top
        self.hang = ColumnLookup(channels, upper)  # reads a wall's distance at its top
        self.pool = nn.Linear(context + channels, 2 * POOLING_KEY_CHANNELS)  # queries and keys for `_pooled`

    def forward(self, fine: Tensor, context: Tensor, latitude: Tensor, distance: Tensor) -> RoomGeometry:
        """`distance` is the decoder's own guess, for walls whose foot is not to be trusted."""
        within_row, trust = self.terms(wrapped(fine, 1)).float().unbind(1)
        edge_angle = (latitude + self.row_angle * within_row[:, None].tanh()).abs()
        # An edge's height over its distance, so its distance is its height less this.
        log_slope = edge_angle.clamp(LEAST_EDGE_ANGLE, torch.pi / 2 - LEAST_EDGE_ANGLE).tan().log()
        features = fine.permute(0, 2, 3, 1) + self.rows[:, None]
        by_foot = self.foot(features, -log_slope)
        wall_distance = torch.lerp(distance, by_foot, (2 * trust[:, None]).sigmoid())
        ceiling = self._pooled(self.top(features, wall_distance + log_slope), fine, context)
        by_top = self.hang(features, ceiling - log_slope)
        return RoomGeometry(by_foot, ceiling, by_top)

    def _pooled(self, heights: Tensor, fine: Tensor, context: Tensor) -> Tensor:
        """Columns that look at the same ceiling share what they found."""
        tokens = torch.cat([context, F.avg_pool2d(fine, HEAD_STRIDE)], 1).flatten(2).transpose(1, 2)
        queries, keys = self.pool(tokens).chunk(2, 2)
        above_horizon = tokens.shape[1] // 2
        scores = (queries @ keys[:, :above_horizon].transpose(1, 2)).float()
        attention = (scores / POOLING_KEY_CHANNELS**0.5).softmax(2)
        values = F.avg_pool2d(heights, HEAD_STRIDE).flatten(2)[..., :above_horizon]
        pooled = (attention * values).sum(2)
        return enlarged(pooled.view(-1, 1, *context.shape[2:]), HEAD_STRIDE)
