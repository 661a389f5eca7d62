"""Where the backbone's patches lie on the sphere, and how maps get from there to evenly spaced rows."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Grid:
    rows: int
    columns: int
    bend: float = 0  # the share by which the rows at the horizon are closer together than even ones

    def heights(self, count: int) -> np.ndarray:
        """The middles of so many rows, from −1 at the top of the panorama to 1 at its bottom."""
        even = (2 * np.arange(count) + 1) / count - 1
        return (1 - self.bend) * even + self.bend * even**3


EVEN_GRID = Grid(16, 32)
HORIZON_GRID = Grid(14, 40, bend=0.3)  # At the horizon a patch spans 9°, and not 11¼°.


def row_weights(sources: np.ndarray, targets: np.ndarray) -> Tensor:
    """The matrix that takes rows at some heights to rows at others."""
    places = np.interp(targets, sources, np.arange(len(sources)))
    return _tents(places[:, None] - np.arange(len(sources)), np.gradient(places)[:, None])


def column_weights(sources: int, targets: int) -> Tensor:
    """The same for columns, which wrap at the seam."""
    step = sources / targets
    offsets = (np.arange(targets)[:, None] + 0.5) * step - 0.5 - np.arange(sources)
    return _tents((offsets + sources / 2) % sources - sources / 2, np.array(step))


def _tents(offsets: np.ndarray, steps: np.ndarray) -> Tensor:
    """Linear interpolation, which widens into an average where the targets are sparser."""
    weights = (1 - np.abs(offsets) / np.maximum(steps, 1)).clip(0)
    return torch.from_numpy(weights / weights.sum(1, keepdims=True)).float()


class Resampling(nn.Module):
    rows: Tensor
    columns: Tensor

    def __init__(self, source: Grid, target: Grid) -> None:
        super().__init__()
        rows = row_weights(source.heights(source.rows), target.heights(target.rows))
        self.register_buffer("rows", rows, persistent=False)
        self.register_buffer("columns", column_weights(source.columns, target.columns), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        by_row = self.columns @ maps.permute(0, 2, 3, 1)  # channels-last, as the convolutions keep them
        return (self.rows @ by_row.flatten(2)).unflatten(2, (len(self.columns), -1)).permute(0, 3, 1, 2)
