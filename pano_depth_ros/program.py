"""From an 8-bit panorama to full-size maps, as one module that a back end compiles."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.backends import Shapes
from depth_core.layers import spread, wrapped

from .lite import HEAD_SIZE, INPUT_SIZE, PanoLite, enlarged

OUTPUT_SIZE = (512, 1024)
EDGE_STEP = 0.2  # A 3×3 patch whose log ranges differ by more spans an edge: its middle may lie between surfaces.


@dataclass(frozen=True)
class PanoVariant:
    def program(self, network: PanoLite) -> nn.Module:
        return PanoProgram(network)

    def example_shapes(self) -> Shapes:
        return ((*INPUT_SIZE, 3),)


class PanoProgram(nn.Module):
    def __init__(self, network: PanoLite) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor) -> tuple[Tensor, ...]:
        """Range over height, confidence and normal class at `OUTPUT_SIZE`; centres and offsets at `HEAD_SIZE`."""
        if rgb.shape[:2] != INPUT_SIZE:
            rgb = F.interpolate(rgb.permute(2, 0, 1)[None].float(), INPUT_SIZE, mode="area")[0].permute(1, 2, 0)
        heads = self.network(rgb[None])
        fine, coarse = OUTPUT_SIZE[0] // INPUT_SIZE[0], OUTPUT_SIZE[0] // HEAD_SIZE[0]
        sky = enlarged(heads.sky, coarse).sigmoid()
        on_surface = enlarged((spread(wrapped(heads.log_range, 1))[..., 1:-1] < EDGE_STEP).float(), fine) > 0.6
        confidence = torch.where(
            sky > 0.5, 2 * sky - 1, enlarged(heads.certainty.sigmoid(), coarse) * on_surface * (1 - 2 * sky)
        )
        ratio = enlarged(heads.log_range, fine).exp().masked_fill(sky > 0.5, torch.inf)
        horizontal, vertical, other = enlarged(heads.normal_class, coarse)[0].unbind()
        is_other = (other > torch.maximum(horizontal, vertical)) | (sky[0, 0] > 0.5)
        normal_class = torch.where(is_other, 2, (vertical > horizontal).int()).to(torch.uint8)
        return (
            ratio[0, 0],
            confidence[0, 0],
            normal_class,
            heads.centres[0, 0].sigmoid(),
            heads.offsets[0].permute(1, 2, 0),
        )
