"""The published backbones."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from depth_core.errors import InputError
from pano_depth_ros.networks.pano_lite.backbone import STORED_POSITIONS, WIDTH, Backbone
from pano_depth_ros.networks.pano_resnet50 import ResNet50

DINO = "facebook/dinov2-small"
RESNET = "microsoft/resnet-50"
# The published layers that each of the backbone's linear layers joins.
LINEAR_SOURCES = {
    "qkv": ["attention.attention.query", "attention.attention.key", "attention.attention.value"],
    "project": ["attention.output.dense"],
    "expand": ["mlp.fc1"],
    "shrink": ["mlp.fc2"],
}


@torch.no_grad()
def published_backbone() -> Backbone:
    """The backbone with the published weights at full precision, not yet packed."""
    published = _download(DINO)
    backbone = Backbone()
    positions = published["embeddings.position_embeddings"]
    side = round((positions.shape[1] - 1) ** 0.5)
    grid = positions[:, 1:].view(1, side, side, WIDTH).permute(0, 3, 1, 2)
    backbone.positions.copy_(F.interpolate(grid, STORED_POSITIONS, mode="bicubic").flatten(2).transpose(1, 2))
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
