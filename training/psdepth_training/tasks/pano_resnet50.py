"""Batches and losses for the panorama paper's network."""

from collections.abc import Collection

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import default_collate

from pano_depth_ros.networks.heads import HEAD_STRIDE, Heads, PanoNetwork

from ..datasets.items import PanoItem
from ..datasets.mixture import Mixture
from .losses import masked_mean
from .pano_targets import box_centres, class_loss, labelled, offset_loss, rearranged, targets
from ..augment.photometric import jittered
from ..recipes.recipe import Augmentation, Phase
from ..loop.trainer import Batch

FARTHEST = 10.0  # metres
# The paper gives no weights. These make the terms about equally large.
CLASS_WEIGHT, CENTRE_WEIGHT, OFFSET_WEIGHT = 0.3, 5.0, 0.2


class PanoResNetTask:
    stored_type = torch.float32

    def __init__(self, mixture: Mixture[PanoItem], without: Collection[Augmentation], network: PanoNetwork) -> None:
        self.mixture, self.without, self.size = mixture, without, network.input_size
        self.normalised, self.normal_head, self.plane_head = network.normalised, network.normal_head, network.plane_head
        self.normalisation = "range over camera height" if self.normalised else "range in metres"

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        return default_collate(self.mixture.draw(rng, phase.batch, lambda _, item: self._sample(rng, item)))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        heads: Heads = network(batch["rgb"])
        truth, near = batch["log_range"].exp().nan_to_num(0, 0, 0), batch["near"]
        losses = {"range": masked_mean((heads.log_range.exp() - truth).abs(), near)}
        if self.normal_head:
            losses["class"] = CLASS_WEIGHT * class_loss(heads, batch, near)
        if self.plane_head:
            losses["centres"] = CENTRE_WEIGHT * F.mse_loss(heads.centres.sigmoid(), batch["centres"])
            losses["offsets"] = OFFSET_WEIGHT * offset_loss(heads, batch)
        return losses

    def _sample(self, rng: Generator, item: PanoItem) -> Batch:
        yaw = 0 if "yaw" in self.without else int(rng.integers(self.size[1] // HEAD_STRIDE))
        sample = rearranged(
            labelled(item, self.size, self.normalised), "flip" not in self.without and rng.random() < 0.5, yaw
        )
        rgb = sample.rgb if "colour" in self.without else jittered(rng, sample.rgb, brightness=(0.7, 1.4))
        unit = (self.normalised and sample.truth.camera_height) or 1.0
        near = np.less_equal(sample.truth.range, FARTHEST)[None]
        return targets(sample, unit, box_centres) | {"rgb": torch.from_numpy(rgb), "near": torch.from_numpy(near)}
