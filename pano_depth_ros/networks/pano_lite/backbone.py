"""The first ten blocks of DINOv2-small, frozen, with 5-bit weights so that they ship with the package."""

import math
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.integers import WeightGrid
from depth_core.inference.layers import wrapped
from depth_core.inference.programs import GridLinear

from ..heads import PanoNetwork
from .grid import EVEN_GRID, Grid, row_weights

WIDTH = 384  # channels of a token
ATTENTION_HEADS = 6
NORM_EPSILON = 1e-6
PATCH = 14  # pixels on a side
OVERLAP = 2  # Patches that are seen twice, on each side of the seam.
TAPS = (3, 6, 9)  # the blocks whose outputs are the features
FEATURES = len(TAPS) * WIDTH
STORED_POSITIONS = (EVEN_GRID.rows, EVEN_GRID.columns + 2 * OVERLAP)  # whichever grid is used
BITS = 5  # to a weight


class PackedLinear(GridLinear):
    """A frozen linear layer, stored as bit planes with a step and a minimum for each row."""

    planes: Tensor
    step: Tensor
    minimum: Tensor
    bias: Tensor
    weight: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("planes", torch.zeros(BITS, outputs, inputs // 8, dtype=torch.uint8))
        for name in ("step", "minimum", "bias"):
            self.register_buffer(name, torch.zeros(outputs))
        self.register_buffer("weight", torch.empty(outputs, inputs), persistent=False)
        self.register_load_state_dict_post_hook(lambda layer, _: layer.unpack())

    def pack(self, codes: Tensor, step: Tensor, minimum: Tensor) -> None:
        """Each weight is its row's `minimum` plus its code times the row's `step`."""
        bit_planes = [(codes.numpy() >> bit) & 1 for bit in range(BITS)]
        self.planes = torch.from_numpy(np.packbits(bit_planes, axis=-1))
        self.step = step
        self.minimum = minimum
        self.unpack()

    def unpack(self) -> None:
        self.weight = torch.as_tensor(self._codes()).to(self.step).mul_(self.step[:, None]).add_(self.minimum[:, None])

    def grid(self) -> WeightGrid:
        return WeightGrid(self._codes(), self.step.numpy(), self.minimum.numpy())

    def _codes(self) -> np.ndarray:
        planes = self.planes.cpu().numpy()
        return reduce(np.add, (np.unpackbits(plane, axis=-1) * np.uint8(2**bit) for bit, plane in enumerate(planes)))

    def forward(self, tokens: Tensor) -> Tensor:
        return F.linear(tokens, self.weight, self.bias)


def attend(queries_keys_values: Tensor, heads: int) -> Tensor:
    """Multi-head self-attention, from B×N×3C to B×N×C."""
    queries, keys, values = queries_keys_values.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4).unbind()
    return F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH, NORM_EPSILON)
        self.norm2 = nn.LayerNorm(WIDTH, NORM_EPSILON)
        self.qkv = PackedLinear(WIDTH, 3 * WIDTH)
        self.project = PackedLinear(WIDTH, WIDTH)
        self.expand = PackedLinear(WIDTH, 4 * WIDTH)  # `expand` and `shrink` are the MLP.
        self.shrink = PackedLinear(4 * WIDTH, WIDTH)
        self.gain1 = nn.Parameter(torch.ones(WIDTH))  # The gains are DINOv2's LayerScale.
        self.gain2 = nn.Parameter(torch.ones(WIDTH))

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.gain1 * self.project(attend(self.qkv(self.norm1(tokens)), ATTENTION_HEADS))
        return tokens + self.gain2 * self.shrink(F.gelu(self.expand(self.norm2(tokens))))


class Backbone(nn.Module):
    to_grid_rows: Tensor

    def __init__(self, grid: Grid = EVEN_GRID) -> None:
        super().__init__()
        self.grid = grid
        rows = row_weights(EVEN_GRID.heights(PanoNetwork.input_size[0]), grid.heights(grid.rows * PATCH))
        self.register_buffer("to_grid_rows", rows, persistent=False)
        self.embed = nn.Conv2d(3, WIDTH, PATCH, PATCH)
        self.class_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(1, math.prod(STORED_POSITIONS), WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(TAPS[-1] + 1))
        self.requires_grad_(False)

    def tokens(self, image: Tensor) -> Tensor:
        """From B×3×H×2H, normalised as for ImageNet."""
        rows, columns = self.grid.rows, self.grid.columns
        positions: Tensor = self.positions
        if self.grid != EVEN_GRID:
            image = self.to_grid_rows @ image
            stored = positions.transpose(1, 2).unflatten(2, STORED_POSITIONS)
            positions = F.interpolate(stored, (rows, columns + 2 * OVERLAP), mode="bicubic").flatten(2).transpose(1, 2)
        small = F.interpolate(image, (rows * PATCH, columns * PATCH), mode="bilinear")
        patches = self.embed(wrapped(small, OVERLAP * PATCH)).flatten(2).transpose(1, 2)
        return torch.cat([self.class_token.expand(patches.shape[0], -1, -1), patches + positions], 1)

    def forward(self, image: Tensor) -> Tensor:
        """B×C features for each patch of the grid, cross-faded at the seam."""
        tokens = self.tokens(image)
        taps = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in TAPS:
                taps.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))  # without the class token
        maps = torch.cat(taps, 2).unflatten(1, (self.grid.rows, -1)).permute(0, 3, 1, 2)
        fade = (torch.arange(2 * OVERLAP, device=maps.device) + 0.5) / (2 * OVERLAP)
        seam = fade * maps[..., : 2 * OVERLAP] + (1 - fade) * maps[..., -2 * OVERLAP :]
        return torch.cat([seam[..., OVERLAP:], maps[..., 2 * OVERLAP : -2 * OVERLAP], seam[..., :OVERLAP]], 3)
