"""Batches and losses for the panorama paper's network."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import default_collate

from pano_depth_ros.networks.heads import HEAD_STRIDE, Heads
from pano_depth_ros.networks.pano_resnet50 import PanoResNet50

from ..augment.choices import happens
from ..augment.pano import MIRROR_CHANCE, rearranged
from ..augment.photometric import jittered
from ..datasets.items import PanoItem
from .interface import Batch, Options, Phase, TaskInputs
from .losses import masked_mean
from .pano import PanoTask, class_loss, offset_loss
from .pano_targets import box_centres, labelled, targets
from .pretrained import load_published_resnet

FARTHEST = 10.0  # metres. What is farther is neither learned nor scored.
BRIGHTNESS = (0.7, 1.4)  # half a stop either way
# The paper gives no weights. These make each term about as large as the range's.
CLASS_WEIGHT = 0.3
CENTRE_WEIGHT = 5.0
OFFSET_WEIGHT = 0.2

Inputs = TaskInputs[PanoResNet50, PanoItem, Options]


class PanoResNet50Task(PanoTask[PanoResNet50, Options]):
    has_published_backbone = True

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._size = inputs.network.input_size
        self._normalised = inputs.network.normalised
        self._has_normal_head = inputs.network.normal_head
        self._has_plane_head = inputs.network.plane_head
        if not self._normalised:
            self.normalisation = "range in metres"

    @classmethod
    def load_published_backbone(cls, inputs: Inputs) -> None:
        load_published_resnet(inputs.network.backbone)

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        return default_collate(self.mixture.draw(rng, phase.batch, lambda _, item: self._sample(rng, item)))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        heads: Heads = network(batch["rgb"])
        truth = batch["log_range"].exp().nan_to_num(0, 0, 0)
        losses = {"range": masked_mean((heads.log_range.exp() - truth).abs(), batch["near"])}
        if self._has_normal_head:
            losses["class"] = CLASS_WEIGHT * class_loss(heads, batch, batch["near"])
        if self._has_plane_head:
            losses["centres"] = CENTRE_WEIGHT * F.mse_loss(heads.centres.sigmoid(), batch["centres"])
            losses["offsets"] = OFFSET_WEIGHT * offset_loss(heads, batch)
        return losses

    def _sample(self, rng: Generator, item: PanoItem) -> Batch:
        yaw = 0 if "yaw" in self.without else int(rng.integers(self._size[1] // HEAD_STRIDE))
        sample = labelled(item, self._size, needs_height=self._normalised)
        mirror = "flip" not in self.without and happens(rng, MIRROR_CHANCE)
        sample = rearranged(sample, mirror, yaw)
        rgb = sample.rgb if "colour" in self.without else jittered(rng, sample.rgb, BRIGHTNESS)
        height = sample.truth.camera_height
        unit = height if self._normalised and height else 1.0
        near = np.less_equal(sample.truth.range, FARTHEST)[None]
        return targets(sample, unit, box_centres) | {"rgb": torch.from_numpy(rgb), "near": torch.from_numpy(near)}


TASK = PanoResNet50Task
