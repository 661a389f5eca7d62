"""What every panorama network gives, and the wrap-around layers that they are made of."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import wrapped
from depth_core.inference.programs import Network

HEAD_STRIDE = 4


class Heads(NamedTuple):
    """Each is B×C×H×W. The first has the size of the network's input, and the others a quarter of it."""

    log_range: Tensor  # of range over camera height, or of metres if the network is not `normalised`
    certainty: Tensor  # logit that the range is within 10%
    sky: Tensor  # logit
    normal_class: Tensor  # logits: horizontal, vertical, other
    centres: Tensor  # logit of a heat map of the planes' centres
    offsets: Tensor  # from a pixel's ray to its plane's centre, in a frame that is turned to the pixel's longitude


class PanoNetwork(Network):
    """Called on B×`input_size`×3 RGB from 0 to 255, it returns `Heads`."""

    input_size = (256, 512)
    normalised = True
    normal_head = True
    plane_head = True


def enlarged(maps: Tensor, factor: int) -> Tensor:
    if factor == 1:
        return maps
    return F.interpolate(wrapped(maps, 1), scale_factor=float(factor), mode="bilinear")[..., factor:-factor]


class RingConv(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1, activated: bool = True
    ) -> None:
        super().__init__()
        self.margin, self.activated = dilation * ((kernel - 1) // 2), activated
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, (self.margin, 0), dilation, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.norm(self.conv(wrapped(maps, self.margin) if self.margin else maps))
        return F.relu(maps) if self.activated else maps
