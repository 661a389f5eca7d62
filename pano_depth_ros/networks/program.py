"""From an 8-bit panorama to full-size maps, as one module that a back end compiles."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import spread, wrapped
from depth_core.inference.programs import Shapes

from .heads import HEAD_STRIDE, Heads, PanoNetwork
from .layers import enlarged
from .output_format import MAP_HEIGHT, PLANE_MAP_HEIGHT, PLANE_MAP_WIDTH, NormalClass

EDGE_STEP = 0.2  # A 3×3 patch whose log ranges differ by more spans an edge: its middle may lie between surfaces.
LEAST_SURFACE_SHARE = 0.6  # of an enlarged pixel, that must come from pixels that are off any edge
SKY_PROBABILITY = 0.5  # above which a pixel is sky


@dataclass(frozen=True)
class PanoVariant:
    input_size: tuple[int, int]

    def program(self, network: PanoNetwork) -> nn.Module:
        return PanoProgram(network)

    def example_shapes(self) -> Shapes:
        return ((*self.input_size, 3),)


class PanoProgram(nn.Module):
    def __init__(self, network: PanoNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor) -> tuple[Tensor, ...]:
        """Range, confidence, normal class, the planes' centres and offsets, the nearest range and the zenith."""
        heads: Heads = self.network(rgb.float()[None])
        range_factor = MAP_HEIGHT // self.network.input_size[0]
        head_factor = range_factor * HEAD_STRIDE

        sky = enlarged(heads.sky, head_factor).sigmoid()
        off_edges = spread(wrapped(heads.log_range, 1))[..., 1:-1] < EDGE_STEP
        on_surface = enlarged(off_edges.float(), range_factor) > LEAST_SURFACE_SHARE
        # Both confidences fall to zero where sky and surface are equally likely.
        is_sky = sky > SKY_PROBABILITY
        sky_confidence = 2 * sky - 1
        surface_confidence = enlarged(heads.certainty.sigmoid(), head_factor) * on_surface * (1 - 2 * sky)
        confidence = torch.where(is_sky, sky_confidence, surface_confidence)
        log_range = enlarged(heads.log_range, range_factor)
        margin = 0 if heads.margin is None else enlarged(heads.margin, head_factor)
        distance = log_range.exp().masked_fill(is_sky, torch.inf)
        nearest = (log_range - margin).exp().masked_fill(is_sky, torch.inf)

        horizontal, vertical, other = enlarged(heads.normal_class, head_factor)[0].unbind()
        is_other = (other > torch.maximum(horizontal, vertical)) | (sky[0, 0] > SKY_PROBABILITY)
        horizontal_or_vertical = (vertical > horizontal).float()  # TensorRT casts only floats.
        normal_class = torch.where(is_other, NormalClass.OTHER.value, horizontal_or_vertical).to(torch.uint8)

        plane_maps = torch.cat([heads.centres, heads.offsets], 1)
        plane_maps = F.interpolate(plane_maps, (PLANE_MAP_HEIGHT, PLANE_MAP_WIDTH), mode="bilinear")[0]
        centres, offsets = plane_maps[0].sigmoid(), plane_maps[1:].permute(1, 2, 0)
        zenith = centres[0, :3] * 0 if heads.zenith is None else heads.zenith[0]
        return distance[0, 0], confidence[0, 0], normal_class, centres, offsets, nearest[0, 0], zenith
