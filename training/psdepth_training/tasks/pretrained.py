"""The published backbones. pano-lite's is packed by GPTQ quantisation (Frantar et al., 2023)."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from depth_core.errors import InputError
from pano_depth_ros.networks.pano_lite.backbone import BITS, COLUMNS, OVERLAP, ROWS, WIDTH, Backbone, PackedLinear
from pano_depth_ros.networks.pano_resnet50 import ResNet50

DINO, RESNET = "facebook/dinov2-small", "microsoft/resnet-50"
LEVELS = 2**BITS - 1
LINEAR_SOURCES = {
    "qkv": ["attention.attention.query", "attention.attention.key", "attention.attention.value"],
    "project": ["attention.output.dense"],
    "expand": ["mlp.fc1"],
    "shrink": ["mlp.fc2"],
}


@torch.no_grad()
def published_backbone() -> Backbone:
    """The backbone with the published weights at full precision, not yet packed."""
    published, backbone = _download(DINO), Backbone()
    positions = published["embeddings.position_embeddings"]
    side = round((positions.shape[1] - 1) ** 0.5)
    grid = positions[:, 1:].view(1, side, side, WIDTH).permute(0, 3, 1, 2)
    backbone.positions.copy_(
        F.interpolate(grid, (ROWS, COLUMNS + 2 * OVERLAP), mode="bicubic").flatten(2).transpose(1, 2)
    )
    backbone.class_token.copy_(published["embeddings.cls_token"] + positions[:, :1])
    backbone.embed.load_state_dict(
        {part: published[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias")}
    )
    for index, block in enumerate(backbone.blocks):
        prefix = f"encoder.layer.{index}."
        for number in "12":
            block.get_parameter(f"gain{number}").copy_(published[f"{prefix}layer_scale{number}.lambda1"])
            block.get_submodule(f"norm{number}").load_state_dict(
                {part: published[f"{prefix}norm{number}.{part}"] for part in ("weight", "bias")}
            )
        for name, sources in LINEAR_SOURCES.items():
            for part in ("weight", "bias"):
                block.get_buffer(f"{name}.{part}").copy_(
                    torch.cat([published[f"{prefix}{source}.{part}"] for source in sources])
                )
    return backbone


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
    backbone.load_state_dict(
        {
            name: tensor.half() if tensor.is_floating_point() else tensor
            for name, tensor in backbone.state_dict().items()
        }
    )


def _pack(layer: PackedLinear, inputs: Tensor) -> None:
    mean = inputs.mean(0)
    covariance = inputs.T.cov().double()
    order = covariance.diag().argsort(descending=True)
    damped = covariance[order][:, order] + 0.01 * covariance.diag().mean() * torch.eye(len(order))
    spill = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    original, (step, minimum) = layer.weight, _grid(layer.weight, covariance.diag().float())

    columns = original.T[order].contiguous()
    codes = torch.empty(columns.shape, dtype=torch.uint8)
    for index, column in enumerate(columns):
        code = ((column - minimum) / step).round().clamp(0, LEVELS)
        codes[order[index]] = code.to(torch.uint8)
        error = (column - code * step - minimum) / spill[index, index]
        columns[index + 1 :].addr_(spill[index, index + 1 :], error, alpha=-1)
    layer.pack(codes.T.contiguous(), step, minimum)
    layer.bias += (original - layer.weight) @ mean


def _grid(weight: Tensor, importance: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's step and minimum. Clipping a few outliers makes the steps finer for the rest."""
    shrink = torch.linspace(0.7, 1, 7)[:, None]
    minima = (shrink * weight.amin(1)).half().float()
    steps = ((shrink * weight.amax(1) - minima) / LEVELS).clamp(min=1e-6).half().float()
    rounded = ((weight - minima[..., None]) / steps[..., None]).round().clamp(0, LEVELS) * steps[..., None] + minima[
        ..., None
    ]
    best = ((rounded - weight).square() @ importance).argmin(0, keepdim=True)
    return steps.gather(0, best)[0], minima.gather(0, best)[0]


def load_published_resnet(backbone: ResNet50) -> None:
    """ImageNet's ResNet-50."""
    renames = {
        "embedder.embedder": "stem",
        "encoder.": "",
        ".layers.": ".",
        "convolution": "conv",
        "normalization": "norm",
    }
    tensors = {}
    for name, tensor in _download(RESNET).items():
        for old, new in renames.items():
            name = name.replace(old, new)
        if name.startswith("resnet."):
            tensors[name.removeprefix("resnet.")] = tensor
    backbone.load_state_dict(tensors)


def _download(repository: str) -> dict[str, Tensor]:
    try:
        return load_file(hf_hub_download(repository, "model.safetensors"))
    except OSError as error:
        raise InputError(
            f"cannot get {repository}: run `hf download {repository} model.safetensors` while online ({error})"
        ) from error
