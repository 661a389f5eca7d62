"""A *program* is a module that wraps a network in its pre- and post-processing.

It takes 8-bit images and returns finished maps, so that all of the work is compiled, or stays on the GPU.
"""

from collections.abc import Callable
from typing import ClassVar, Protocol, TypeVar

import numpy as np
from torch import nn

Shapes = tuple[tuple[int, ...], ...]
Runner = Callable[..., tuple[np.ndarray, ...]]  # a compiled program, from images to maps


class Network(nn.Module):
    """What a checkpoint holds. The keywords of its constructor are the checkpoint's settings."""

    architecture: ClassVar[str]  # its name in checkpoints and recipes


WrappedNetwork = TypeVar("WrappedNetwork", bound=Network, contravariant=True)


class Variant(Protocol[WrappedNetwork]):
    """A frozen dataclass with all that decides a program's graph, except the weights and the image size."""

    def program(self, network: WrappedNetwork) -> nn.Module: ...

    def example_shapes(self) -> Shapes:
        """Of inputs that are quick to trace."""

    def __hash__(self) -> int: ...
