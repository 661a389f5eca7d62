"""Batches and losses for pano-lite. Its backbone is frozen, so each panorama's features are computed once."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from depth_core.files import atomic_path
from pano_depth_ros.backbone import COLUMNS, Backbone
from pano_depth_ros.geometry import head_rays, normal_classes, turned_to_longitude
from pano_depth_ros.lite import HEAD_SIZE, INPUT_SIZE, Heads, PanoLite, normalised

from .losses import masked_mean
from .pano_augmentation import photographed
from .photometric import Response
from .pretrained import published_backbone, quantise
from .recipe import Phase
from .samples import PanoSample
from .trainer import Batch

CALIBRATION_PANORAMAS = 24
FARTHEST = 60.0  # camera heights
FEATURE_DROPOUT = 0.1
CENTRE_RADIUS = np.radians(6)
STRIDE = INPUT_SIZE[0] // HEAD_SIZE[0]


class PanoTask:
    normalisation = "range over camera height"
    stored_type = torch.float16

    def __init__(self, samples: list[Path], cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self._backbone = _backbone(samples[:CALIBRATION_PANORAMAS], cache / "backbone.safetensors")
        self._prepared = [self._prepare(sample, cache) for sample in tqdm(samples, "features", mininterval=5)]

    def network(self) -> nn.Module:
        network = PanoLite()
        network.backbone = self._backbone
        return network

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        samples = []
        for index in rng.integers(len(self._prepared), size=phase.batch):
            sample, yaw = load_file(self._prepared[index]), int(rng.integers(COLUMNS))
            rgb = torch.from_numpy(Response(np.ones(3), 1, 0).perturbed(rng, 0.6)(sample.pop("rgb").numpy()))
            kept = torch.from_numpy(rng.random((len(sample["features"]), 1, 1)) > FEATURE_DROPOUT)
            sample["features"] = sample["features"].float() * (kept / (1 - FEATURE_DROPOUT))
            sample["rgb"] = rgb.permute(2, 0, 1)
            samples.append({name: maps.roll(yaw * maps.shape[-1] // COLUMNS, -1) for name, maps in sample.items()})
        batch = {name: torch.stack([sample[name] for sample in samples]) for name in samples[0]}
        batch["features"] = batch["features"].contiguous(memory_format=torch.channels_last)
        return batch | {"rgb": batch["rgb"].permute(0, 2, 3, 1).contiguous()}

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        heads: Heads = network(batch["rgb"], batch["features"])
        log_range = batch["log_range"].float()
        known, truth = log_range.isfinite(), log_range.nan_to_num(0, 0, 0).clamp(max=np.log(FARTHEST))
        error = heads.log_range - truth
        coarse = (..., slice(STRIDE // 2, None, STRIDE), slice(STRIDE // 2, None, STRIDE))
        solid, sky = known[coarse], log_range[coarse].isposinf()
        close = F.avg_pool2d((error.detach().abs() < 0.1).float(), STRIDE)
        centres = batch["centres"].float()
        return {
            "range": 4 * masked_mean(error.abs(), known),
            "shape": 3 * (_slope_loss(error, known, 2) + _slope_loss(error, known, 8)),
            "certainty": 0.1
            * masked_mean(F.binary_cross_entropy_with_logits(heads.certainty, close, reduction="none"), solid),
            "sky": 0.5
            * masked_mean(F.binary_cross_entropy_with_logits(heads.sky, sky.float(), reduction="none"), solid | sky),
            "class": 0.3
            * masked_mean(
                F.cross_entropy(heads.normal_class, batch["normal_class"].long(), reduction="none")[:, None], solid
            ),
            "centres": 0.5 * F.binary_cross_entropy_with_logits(heads.centres, centres),
            "offsets": 0.2
            * masked_mean((heads.offsets - batch["offsets"].float()).abs().sum(1, keepdim=True), batch["planar"]),
        }

    @torch.no_grad()
    def _prepare(self, folder: Path, cache: Path) -> Path:
        path = cache / f"{folder.name}.safetensors"
        if not path.exists():
            sample = PanoSample.load(folder)
            rng = np.random.default_rng(list(hashlib.sha256(folder.name.encode()).digest()[:8]))
            rgb = torch.from_numpy(photographed(rng, sample.rgb))
            maps = {"features": self._backbone(normalised(rgb[None]))[0]} | _targets(sample)
            compact = {
                name: (tensor.half() if tensor.is_floating_point() else tensor).contiguous()
                for name, tensor in maps.items()
            }
            with atomic_path(path) as scratch:
                save_file(compact | {"rgb": rgb}, scratch)
        return path


def _backbone(samples: list[Path], path: Path) -> Backbone:
    if not path.exists():
        backbone = published_backbone()
        quantise(backbone, normalised(torch.from_numpy(np.stack([PanoSample.load(sample).rgb for sample in samples]))))
        with atomic_path(path) as scratch:
            save_file({name: tensor.contiguous() for name, tensor in backbone.state_dict().items()}, scratch)
    backbone = Backbone()
    backbone.load_state_dict(load_file(path))
    return backbone


def _targets(sample: PanoSample) -> dict[str, Tensor]:
    """A plane's centre is the mean direction of its pixels, which has no seam, and suits a floor all round."""
    coarse = (slice(STRIDE // 2, None, STRIDE),) * 2
    rays, labels = head_rays(), sample.planes[coarse]
    sums = np.zeros((labels.max() + 1, 3))
    np.add.at(sums, labels, rays * np.hypot(rays[..., :1], rays[..., 1:2]))
    centres = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    nearness = (rays @ centres[1:].T).max(-1, initial=-1)
    targets = {
        "log_range": np.log(sample.range / sample.camera_height)[None],
        "normal_class": normal_classes(sample.normals[coarse]),
        "centres": np.exp((nearness - 1) / CENTRE_RADIUS**2)[None],
        "offsets": turned_to_longitude(centres[labels] - rays, -1).transpose(2, 0, 1),
        "planar": labels[None] > 0,
    }
    return {name: torch.from_numpy(array) for name, array in targets.items()}


def _slope_loss(error: Tensor, known: Tensor, step: int) -> Tensor:
    """Penalises changes in the error between neighbours, which keeps walls flat and edges sharp."""
    error, known = error[..., ::step, ::step], known[..., ::step, ::step]
    across = masked_mean((error - error.roll(1, 3)).abs(), known & known.roll(1, 3))
    return across + masked_mean(error.diff(dim=2).abs(), known[..., 1:, :] & known[..., :-1, :])
