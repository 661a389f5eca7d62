"""A *program* is a module that wraps a network in its pre- and post-processing.

It takes 8-bit images and returns finished maps, so that all of the work is compiled, or stays on the GPU.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Protocol, TypeVar

import numpy as np
from torch import nn

from .integers import InputRange, Ranges, WeightGrid

Shapes = tuple[tuple[int, ...], ...]
Runner = Callable[..., tuple[np.ndarray, ...]]  # a compiled program, from images to maps


class GridLinear(nn.Module, ABC):
    """A linear layer whose weights are small integers already, and so need no rounding."""

    @abstractmethod
    def grid(self) -> WeightGrid: ...


class Network(nn.Module):
    """What a checkpoint holds. The keywords of its constructor are the checkpoint's settings."""

    architecture: ClassVar[str]  # its name in checkpoints and recipes
    ranges: Ranges = {}  # They hold only for the weights that they were measured with.

    def integer_layers(self) -> list[str]:
        """The convolutions and linear layers that gain by 8-bit integers, and lose no accuracy."""
        return [name for name, layer in self.named_modules() if isinstance(layer, GridLinear)]

    def set_ranges(self, ranges: Ranges) -> None:
        layers = dict(self.named_modules())
        for name, inputs in ranges.items():
            if not _suits(layers.get(name), inputs):
                raise TypeError(f"the range of {name} suits no layer")
        self.ranges = ranges


def _suits(layer: nn.Module | None, inputs: InputRange | None) -> bool:
    if inputs is None:
        return isinstance(layer, GridLinear)
    return isinstance(layer, nn.Conv2d | nn.Conv3d) and all(len(values) == layer.in_channels for _, values in inputs)


WrappedNetwork = TypeVar("WrappedNetwork", bound=Network, contravariant=True)


class Variant(Protocol[WrappedNetwork]):
    """A frozen dataclass with all that decides a program's graph, except the weights and the image size."""

    def program(self, network: WrappedNetwork) -> nn.Module: ...

    def example_shapes(self) -> Shapes:
        """Of inputs that are quick to trace."""

    def __hash__(self) -> int: ...
