"""Batches and losses for pano-lite. Its backbone is frozen, so each panorama's features are computed once."""

import hashlib
import sys
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import default_collate
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.atomic import atomic_path
from depth_core.inference.layers import imagenet_normalised
from pano_depth_ros.networks.conventions import NormalClass
from pano_depth_ros.networks.heads import HEAD_STRIDE
from pano_depth_ros.networks.pano_lite.backbone import COLUMNS, Backbone
from pano_depth_ros.networks.pano_lite.network import INPUT_SIZE

from ..datasets.items import PanoItem
from ..datasets.mixture import Mixture
from .losses import masked_mean
from ..augment.pano import photographed
from .pano_targets import ON_HEADS, class_loss, labelled, mean_directions, offset_loss, rearranged, targets
from ..augment.photometric import Response
from .pretrained import published_backbone, quantise
from ..recipes.recipe import Augmentation, Phase
from ..datasets.samples import PanoSample
from ..loop.trainer import Batch

CALIBRATION_PANORAMAS = 24
FARTHEST = 60.0  # camera heights
FEATURE_DROPOUT = 0.1
TOLERANCES = (0.02, 0.05, 0.1)


class PanoLiteTask:
    normalisation = "range over camera height"
    stored_type = torch.float16

    def __init__(
        self,
        mixture: Mixture[PanoItem],
        without: Collection[Augmentation],
        backbone: Backbone,
        cache: Path,
        caution: float = 0,
    ) -> None:
        self.without, self.caution = without, caution
        identity = hashlib.sha256(
            backbone.get_buffer("blocks.0.qkv.planes").cpu().numpy().tobytes() + repr(sorted(without)).encode()
        )
        folder = cache / f"features-{identity.hexdigest()[:12]}"
        folder.mkdir(parents=True, exist_ok=True)
        sets = []
        for source, items in mixture.sets:
            paths = {
                item.picture: folder / f"{hashlib.sha256(bytes(item.picture.resolve())).hexdigest()[:24]}.safetensors"
                for item in items
            }
            missing = [item for item in items if not paths[item.picture].exists()]
            for item, sample in _usable(tqdm(missing, "features", mininterval=2, disable=not missing)):
                self._prepare(item.name, sample, backbone, paths[item.picture])
            sets.append((source, [path for path in paths.values() if path.exists()]))
            if not sets[-1][1]:
                raise InputError(f"none of the {source.kind} samples can be used")
        self.mixture = Mixture(sets)

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        batch = default_collate(self.mixture.draw(rng, phase.batch, lambda _, path: self._sample(rng, path)))
        features = batch["features"].contiguous(memory_format=torch.channels_last)
        return batch | {"features": features, "rgb": batch["rgb"].permute(0, 2, 3, 1).contiguous()}

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        heads, guesses = network(batch["rgb"], batch["features"])
        log_range = batch["log_range"].float()
        known, truth = log_range.isfinite(), log_range.nan_to_num(0, 0, 0).clamp(max=np.log(FARTHEST))
        error, solid, sky = heads.log_range - truth, known[ON_HEADS], log_range[ON_HEADS].isposinf()
        return {
            "range": 4 * masked_mean(error.abs() + self.caution * _overshoot(error), known),
            "shape": 3 * (_slope_loss(error, known, 2) + _slope_loss(error, known, 8)),
            "guesses": 0.5 * _guess_loss(guesses, truth, batch["normal_class"][:, None], solid),
            "certainty": 0.2 * masked_mean(_doubt(heads.certainty, error.detach()), solid),
            "sky": 0.5
            * masked_mean(F.binary_cross_entropy_with_logits(heads.sky, sky.float(), reduction="none"), solid | sky),
            "class": 0.3 * class_loss(heads, batch, known),
            "centres": 0.5 * F.binary_cross_entropy_with_logits(heads.centres, batch["centres"].float()),
            "offsets": 0.2 * offset_loss(heads, batch),
        }

    def _sample(self, rng: Generator, path: Path) -> Batch:
        sample, yaw = load_file(path), 0 if "yaw" in self.without else int(rng.integers(COLUMNS))
        rgb = sample["rgb"].numpy()
        if "colour" not in self.without:
            rgb = Response(np.ones(3), 1, 0).perturbed(rng, 0.6)(rgb)
        kept = torch.from_numpy(rng.random((len(sample["features"]), 1, 1)) > FEATURE_DROPOUT)
        sample |= {
            "rgb": torch.from_numpy(rgb).permute(2, 0, 1),
            "features": sample["features"].float() * (kept / (1 - FEATURE_DROPOUT)),
        }
        return {name: maps.roll(yaw * maps.shape[-1] // COLUMNS, -1) for name, maps in sample.items()}

    @torch.no_grad()
    def _prepare(self, name: str, sample: PanoSample, backbone: Backbone, path: Path) -> None:
        """Features can be turned afterwards, but not mirrored or recoloured: that is decided here, once."""
        rng = np.random.default_rng(list(hashlib.sha256(name.encode()).digest()[:8]))
        sample = rearranged(sample, "flip" not in self.without and rng.random() < 0.5)
        rgb = torch.from_numpy(sample.rgb if "colour" in self.without else photographed(rng, sample.rgb))
        features = backbone(_as_input(rgb[None].to(backbone.positions.device)))[0].cpu()
        maps = {"features": features, "rgb": rgb} | targets(sample, sample.truth.camera_height or 1, mean_directions)
        with atomic_path(path) as scratch:
            save_file(
                {
                    key: (tensor.half() if tensor.is_floating_point() else tensor).contiguous()
                    for key, tensor in maps.items()
                },
                scratch,
            )


def quantised_backbone(mixture: Mixture[PanoItem], cache: Path) -> Backbone:
    path = cache / "backbone.safetensors"
    if not path.exists():
        pictures = [sample.rgb for _, sample in islice(_usable(mixture.sets[0][1]), CALIBRATION_PANORAMAS)]
        if not pictures:
            raise InputError("none of the first data set's samples can be used")
        backbone = published_backbone()
        quantise(backbone, _as_input(torch.from_numpy(np.stack(pictures))))
        cache.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            save_file({name: tensor.contiguous() for name, tensor in backbone.state_dict().items()}, scratch)
    backbone = Backbone()
    backbone.load_state_dict(load_file(path))
    return backbone


def _usable(items: Iterable[PanoItem]) -> Iterator[tuple[PanoItem, PanoSample]]:
    for item in items:
        try:
            yield item, labelled(item, INPUT_SIZE, needs_height=True)
        except InputError as error:
            print(f"skipping: {error}", file=sys.stderr)


def _as_input(rgb: Tensor) -> Tensor:
    return imagenet_normalised(rgb.permute(0, 3, 1, 2).float())


def _overshoot(error: Tensor) -> Tensor:
    """Small errors go free, so that what is plain to see stays unbiased and only doubt leans nearer."""
    return (error - TOLERANCES[1]).relu()


def _doubt(certainty: Tensor, error: Tensor) -> Tensor:
    """One logit has to foretell several tolerances, so that it also ranks the pixels that are nearly all right."""
    losses = [
        F.binary_cross_entropy_with_logits(
            certainty + 1.7 * np.log(tolerance / TOLERANCES[-1]),
            F.avg_pool2d((error.abs() < tolerance).float(), HEAD_STRIDE),
            reduction="none",
        )
        for tolerance in TOLERANCES
    ]
    return torch.stack(losses).mean(0)


def _guess_loss(guesses: Tensor, truth: Tensor, normal_class: Tensor, solid: Tensor) -> Tensor:
    """Each guess learns on the surfaces that it is made for, even while the blend ignores it."""
    error = torch.log1p(10 * (guesses - F.avg_pool2d(truth, HEAD_STRIDE)).abs()) / 5
    level, upright = (solid & (normal_class == kind) for kind in (NormalClass.HORIZONTAL, NormalClass.VERTICAL))
    upper = slice(error.shape[2] // 2)
    ceilings = masked_mean(error[:, 1:3, upper].sum(1, keepdim=True), level[:, :, upper])
    return ceilings + masked_mean(error[:, 3:].sum(1, keepdim=True), upright)


def _slope_loss(error: Tensor, known: Tensor, step: int) -> Tensor:
    """Penalises changes in the error between neighbours, which keeps walls flat and edges sharp."""
    error, known = error[..., ::step, ::step], known[..., ::step, ::step]
    across = masked_mean((error - error.roll(1, 3)).abs(), known & known.roll(1, 3))
    return across + masked_mean(error.diff(dim=2).abs(), known[..., 1:, :] & known[..., :-1, :])
