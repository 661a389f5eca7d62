"""The parts that hsm-lite is made of."""

from torch import Tensor, nn
from torch.nn import functional as F


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """A strided kernel has an even width, so that each output cell is centred on the cells that it replaces."""
    padding = dilation * (kernel - stride) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def conv3d(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """Dilation is across the image only, not along the shifts."""
    reach, margin = (1, dilation, dilation), (kernel - 1) // 2
    convolution = nn.Conv3d(
        inputs, outputs, kernel, stride, (margin, margin * dilation, margin * dilation), reach, bias=False
    )
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


def enlarged(maps: tuple[Tensor, Tensor], factor: int, mode: str = "bilinear") -> tuple[Tensor, Tensor]:
    """A disparity and its confidence, `factor` times larger."""
    if factor == 1:
        return maps
    disparity = factor * F.interpolate(maps[0], scale_factor=float(factor), mode=mode)
    return disparity, F.interpolate(maps[1], scale_factor=float(factor), mode="nearest")


def unit_length(features: Tensor, axis: int) -> Tensor:
    return F.normalize(features, dim=axis, eps=1e-3)
