"""From an 8-bit panorama to full-size maps, as one module that a back end compiles."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import spread, wrapped
from depth_core.inference.programs import Shapes

from .conventions import CAMERA, HEAD_CAMERA
from .heads import HEAD_STRIDE, PanoNetwork, enlarged

EDGE_STEP = 0.2  # A 3×3 patch whose log ranges differ by more spans an edge: its middle may lie between surfaces.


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
        """Range, confidence and normal class as `CAMERA` sees them; centres and offsets as `HEAD_CAMERA` does."""
        size = self.network.input_size
        heads = self.network(rgb.float()[None])
        fine = CAMERA.height // size[0]
        coarse = fine * HEAD_STRIDE
        sky = enlarged(heads.sky, coarse).sigmoid()
        on_surface = enlarged((spread(wrapped(heads.log_range, 1))[..., 1:-1] < EDGE_STEP).float(), fine) > 0.6
        confidence = torch.where(
            sky > 0.5, 2 * sky - 1, enlarged(heads.certainty.sigmoid(), coarse) * on_surface * (1 - 2 * sky)
        )
        distance = enlarged(heads.log_range, fine).exp().masked_fill(sky > 0.5, torch.inf)
        horizontal, vertical, other = enlarged(heads.normal_class, coarse)[0].unbind()
        is_other = (other > torch.maximum(horizontal, vertical)) | (sky[0, 0] > 0.5)
        normal_class = torch.where(is_other, 2, (vertical > horizontal).float()).to(
            torch.uint8
        )  # TensorRT casts only floats
        plane = F.interpolate(
            torch.cat([heads.centres, heads.offsets], 1), (HEAD_CAMERA.height, HEAD_CAMERA.width), mode="bilinear"
        )[0]
        return distance[0, 0], confidence[0, 0], normal_class, plane[0].sigmoid(), plane[1:].permute(1, 2, 0)
