"""A *program* is a module that wraps a network in its pre- and post-processing.

It takes 8-bit images and returns finished maps, so that all of the work is compiled, or stays on the GPU.
"""

from collections.abc import Callable, Mapping
from typing import ClassVar, Protocol, TypeVar

import numpy as np
from torch import nn

from .integers import InputRange

Shapes = tuple[tuple[int, ...], ...]
Runner = Callable[..., tuple[np.ndarray, ...]]  # a compiled program, from images to maps


class IntegerLayer(nn.Module):
    """Marks a kind of layer that may run on 8-bit integers wherever it stands."""


class Network(nn.Module):
    """What a checkpoint holds. The keywords of its constructor are the checkpoint's settings."""

    architecture: ClassVar[str]  # its name in checkpoints and recipes
    ranges: Mapping[str, InputRange] = {}  # by layer. They hold only for the weights that they were measured with.

    def integer_layers(self) -> list[str]:
        """The convolutions and linear layers that gain by 8-bit integers, and lose no accuracy."""
        return [name for name, layer in self.named_modules() if isinstance(layer, IntegerLayer)]

    def set_ranges(self, ranges: Mapping[str, InputRange]) -> None:
        layers = dict(self.named_modules())
        for name, inputs in ranges.items():
            weight = getattr(layers.get(name), "weight", None)
            if weight is None or any(weight.shape[1:2] != (len(values),) for _, values in inputs):
                raise TypeError(f"the range of {name} suits no layer")
        self.ranges = ranges


WrappedNetwork = TypeVar("WrappedNetwork", bound=Network, contravariant=True)


class Variant(Protocol[WrappedNetwork]):
    """A frozen dataclass with all that decides a program's graph, except the weights and the image size."""

    def program(self, network: WrappedNetwork) -> nn.Module: ...

    def example_shapes(self) -> Shapes:
        """Of inputs that are quick to trace."""

    def __hash__(self) -> int: ...
