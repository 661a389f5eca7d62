"""Brings views to sizes that a network accepts, and its maps back to full size."""

from torch import Tensor
from torch.nn import functional as F


def rounded_up(size: int, step: int) -> int:
    return (size + step - 1) // step * step


def shortfall(size: int, step: int) -> int:
    """The padding that makes `size` a multiple of `step`."""
    return (step - size % step) % step


def enlarged(maps: tuple[Tensor, Tensor], factor: int, mode: str = "bilinear") -> tuple[Tensor, Tensor]:
    """A disparity and its confidence, `factor` times larger."""
    if factor == 1:
        return maps
    disparity, confidence = maps
    disparity = factor * F.interpolate(disparity, scale_factor=float(factor), mode=mode)
    return disparity, F.interpolate(confidence, scale_factor=float(factor), mode="nearest")
