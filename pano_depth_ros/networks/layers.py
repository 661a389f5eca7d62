"""Layers that wrap around at a panorama's seam."""

from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import wrapped


def enlarged(maps: Tensor, factor: int) -> Tensor:
    if factor == 1:
        return maps
    return F.interpolate(wrapped(maps, 1), scale_factor=float(factor), mode="bilinear")[..., factor:-factor]


class RingConv(nn.Module):
    """Convolution, batch norm and ReLU, padded with zeros at the poles and with the other side at the seam."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1, activated: bool = True
    ) -> None:
        super().__init__()
        self.margin = dilation * ((kernel - 1) // 2)
        self.activated = activated
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, (self.margin, 0), dilation, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.norm(self.conv(wrapped(maps, self.margin) if self.margin else maps))
        return F.relu(maps) if self.activated else maps
