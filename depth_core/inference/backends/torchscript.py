"""Traces a program. Every private PyTorch interface in use is here, and pyproject.toml bounds PyTorch's version."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.jit._trace import trace  # PyTorch 2.16 no longer offers it as torch.jit.trace.


def traced(module: nn.Module, examples: Sequence[Tensor]) -> torch.ScriptFunction:
    module.requires_grad_(False)
    # As a function, its weights become constants, and no module has to be scripted.
    function = trace(lambda *images: module(*images), tuple(examples), check_trace=False)
    # Merging what the trace repeats shortens a first call; docs/speed.md has the gain.
    torch._C._jit_pass_constant_pooling(function.graph)  # type: ignore[attr-defined]
    torch._C._jit_pass_cse(function.graph)
    return function
