"""Distances that follow from geometry alone, once attention has found where walls meet the floor and the ceiling.

A wall's foot, seen at a known angle from a known height, gives its distance. Its top then gives the
ceiling's height, and that gives the distance of walls whose foot is hidden. Only finding the edges is
learned, which carries over from rendered rooms to real ones better than the distances themselves do.
All values are logarithms of camera heights.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import wrapped

from ..heads import HEAD_STRIDE, enlarged

KEY = 12
POOLING_KEY = 24
FLATTEST = 0.02  # radians from the horizon, and from the poles


class ColumnLookup(nn.Module):
    """Each pixel reads a value from the lower or the upper half of its column."""

    def __init__(self, channels: int, half: slice) -> None:
        super().__init__()
        self.half_rows = half
        self.query, self.key = nn.Linear(channels, KEY), nn.Linear(channels, KEY)

    def forward(self, columns: Tensor, values: Tensor) -> Tensor:
        """From B×H×W×C features and B×1×H×W values."""
        scores = self.query(columns).transpose(1, 2) @ self.key(columns[:, self.half_rows]).permute(0, 2, 3, 1)
        shares = (scores.float() / KEY**0.5).softmax(3)
        return (shares * values[:, 0, self.half_rows].transpose(1, 2).unsqueeze(2)).sum(3).transpose(1, 2).unsqueeze(1)


class Anchors(nn.Module):
    def __init__(self, channels: int, context: int, rows: int) -> None:
        super().__init__()
        self.row_angle, upper, lower = torch.pi / rows, slice(rows // 2), slice(rows // 2, None)
        self.rows = nn.Parameter(torch.randn(rows, channels))
        self.terms = nn.Conv2d(channels, 2, 3, padding=(1, 0))
        self.terms.weight.data *= 0.1
        self.foot, self.top, self.hang = (ColumnLookup(channels, half) for half in (lower, upper, upper))
        self.pool = nn.Linear(context + channels, 2 * POOLING_KEY)

    def forward(
        self, fine: Tensor, context: Tensor, latitude: Tensor, distance: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Horizontal distance by the foot, the height of the ceiling, and horizontal distance by the top."""
        within_row, trust = self.terms(wrapped(fine, 1)).float().unbind(1)
        edge = (latitude + self.row_angle * within_row[:, None].tanh()).abs()
        slope = edge.clamp(FLATTEST, torch.pi / 2 - FLATTEST).tan().log()
        columns = fine.permute(0, 2, 3, 1) + self.rows[:, None]
        by_foot = self.foot(columns, -slope)
        wall = torch.lerp(distance, by_foot, (2 * trust[:, None]).sigmoid())
        ceiling = self._pooled(self.top(columns, wall + slope), fine, context)
        return by_foot, ceiling, self.hang(columns, ceiling - slope)

    def _pooled(self, heights: Tensor, fine: Tensor, context: Tensor) -> Tensor:
        """Columns that look at the same ceiling share what they found."""
        tokens = torch.cat([context, F.avg_pool2d(fine, HEAD_STRIDE)], 1).flatten(2).transpose(1, 2)
        queries, keys = self.pool(tokens).chunk(2, 2)
        upper = tokens.shape[1] // 2
        shares = ((queries @ keys[:, :upper].transpose(1, 2)).float() / POOLING_KEY**0.5).softmax(2)
        pooled = (shares * F.avg_pool2d(heights, HEAD_STRIDE).flatten(2)[..., :upper]).sum(2)
        return enlarged(pooled.view(-1, 1, *context.shape[2:]), HEAD_STRIDE)
