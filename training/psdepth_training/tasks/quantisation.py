"""Packs pano-lite's backbone by GPTQ quantisation (Frantar et al., 2023)."""

import torch
from torch import Tensor

from pano_depth_ros.networks.pano_lite.backbone import BITS, Backbone, PackedLinear

LARGEST_CODE = 2**BITS - 1
DAMPING = 0.01  # of the inputs' mean variance, added to keep their covariance invertible
CLIPPINGS = torch.linspace(0.7, 1, 7)  # shares of a row's full range that are tried as its grid's


@torch.no_grad()
def quantise(backbone: Backbone, images: Tensor) -> None:
    """Pack each layer in turn, so that its output on these images changes as little as it can."""
    layers = [layer for layer in backbone.modules() if isinstance(layer, PackedLinear)]
    hooks = [
        layer.register_forward_pre_hook(lambda layer, inputs: _pack(layer, inputs[0].flatten(0, 1))) for layer in layers
    ]
    backbone(images)
    for hook in hooks:
        hook.remove()
    as_stored = {
        name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in backbone.state_dict().items()
    }
    backbone.load_state_dict(as_stored)


def _pack(layer: PackedLinear, inputs: Tensor) -> None:
    """Columns are rounded one by one, the most important first, and those still left make up for each error."""
    mean = inputs.mean(0)
    covariance = inputs.T.cov().double()
    order = covariance.diag().argsort(descending=True)
    damped = covariance[order][:, order] + DAMPING * covariance.diag().mean() * torch.eye(len(order))
    inverse_factor = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    original = layer.weight
    step, minimum = _grid(original, covariance.diag().float())

    columns = original.T[order].contiguous()
    codes = torch.empty(columns.shape, dtype=torch.uint8)
    for index, column in enumerate(columns):
        code = _codes(column, step, minimum)
        codes[order[index]] = code.to(torch.uint8)
        error = (column - code * step - minimum) / inverse_factor[index, index]
        columns[index + 1 :].addr_(inverse_factor[index, index + 1 :], error, alpha=-1)
    layer.pack(codes.T.contiguous(), step, minimum)
    layer.bias += (original - layer.weight) @ mean


def _grid(weight: Tensor, importance: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's step and minimum. Clipping a few outliers makes the steps finer for the rest."""
    minima = (CLIPPINGS[:, None] * weight.amin(1)).half().float()
    maxima = CLIPPINGS[:, None] * weight.amax(1)
    steps = ((maxima - minima) / LARGEST_CODE).clamp(min=1e-6).half().float()
    rounded = _codes(weight, steps[..., None], minima[..., None]) * steps[..., None] + minima[..., None]
    best = ((rounded - weight).square() @ importance).argmin(0, keepdim=True)
    return steps.gather(0, best)[0], minima.gather(0, best)[0]


def _codes(values: Tensor, step: Tensor, minimum: Tensor) -> Tensor:
    return ((values - minimum) / step).round().clamp(0, LARGEST_CODE)
