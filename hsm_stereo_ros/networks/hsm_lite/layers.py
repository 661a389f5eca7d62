"""The small parts that hsm-lite is made of."""

from torch import Tensor, nn
from torch.nn import functional as F

LEAST_NORM = 1e-3  # Shorter features are not stretched to unit length.


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """A strided kernel has an even width, so that each output cell is centred on the cells that it replaces."""
    padding = dilation * (kernel - stride) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def conv3d(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """Dilation is across the image only, not along the shifts."""
    margin = (kernel - 1) // 2
    padding = (margin, margin * dilation, margin * dilation)
    convolution = nn.Conv3d(inputs, outputs, kernel, stride, padding, dilation=(1, dilation, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


def unit_length(features: Tensor, axis: int) -> Tensor:
    return F.normalize(features, dim=axis, eps=LEAST_NORM)
