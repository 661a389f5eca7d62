"""Batches and losses for hsm-lite."""

from collections.abc import Collection

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from hsm_stereo_ros.networks.hsm_lite import PLANES, SEARCH_STRIDE, SIZE_STEP, Estimate

from ..datasets.items import StereoItem
from ..datasets.mixture import Mixture
from .losses import masked_mean
from ..recipes.recipe import Augmentation, Phase
from ..augment.hsm_lite import augmented, with_intruder, with_lens_flaws
from .stereo import StereoTask, stacked, views_of
from ..loop.trainer import Batch

STAGE_WEIGHTS = {"coarse": 0.5, "medium": 0.5, "again": 0.7, "fine": 1.0}
WIDEST_TRAINING_SEARCH = 160


class StereoLiteTask(StereoTask):
    def __init__(
        self, mixture: Mixture[StereoItem], without: Collection[Augmentation], surfaces: bool, slack: float
    ) -> None:
        super().__init__(mixture, without)
        self.surfaces, self.slack = surfaces, slack

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        crops = self.mixture.draw(
            rng, phase.batch, lambda _, item: augmented(rng, item.load(), phase.crop, self.without)
        )
        if phase.lens_flaws:
            crops = [with_lens_flaws(rng, crop) for crop in crops]
        # Now and then the range is too short, so that confidence learns to reject what lies beyond it.
        needed = np.quantile(np.nan_to_num([crop.disparity[::8, ::8] for crop in crops]), 0.99)
        wanted = needed * rng.uniform(0.85, 1.5) + SEARCH_STRIDE
        search = int(np.clip(-(-wanted // SIZE_STEP) * SIZE_STEP, SIZE_STEP, WIDEST_TRAINING_SEARCH))
        if phase.intruders:
            crops = [with_intruder(rng, crop, search) if rng.random() < 0.6 else crop for crop in crops]
        return stacked(crops, search)

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        search = int(batch["search"])
        estimates: list[Estimate] = network(*views_of(batch), search)
        known, truth = batch["disparity"].isfinite(), batch["disparity"].nan_to_num(0, 0, 0)
        losses = {"choice": truth.new_zeros(()), "certainty": truth.new_zeros(())}
        for (name, weight), estimate in zip(STAGE_WEIGHTS.items(), estimates, strict=True):
            stride = truth.shape[3] // estimate.disparity.shape[3]
            target, seen = _reduced(truth, stride) / stride, known[..., stride // 2 :: stride, stride // 2 :: stride]
            reachable = seen & (target * stride <= search - SEARCH_STRIDE / 2)
            error = (estimate.disparity - target).abs()
            cost = F.smooth_l1_loss(estimate.disparity * stride, target * stride, reduction="none", beta=self.slack)
            losses[name] = weight * masked_mean(torch.log1p(cost) + 0.03 * cost, reachable)
            losses["choice"] = losses["choice"] + (0.6 if name == "coarse" else 0.1) * _choice_loss(
                estimate, truth, known & (truth <= search - SEARCH_STRIDE / 2)
            )
            right = F.avg_pool2d((error.detach() < 1).float(), 2)
            doubt = F.binary_cross_entropy_with_logits(estimate.certainty, right, reduction="none")
            losses["certainty"] = losses["certainty"] + 0.3 * masked_mean(doubt, seen[..., ::2, ::2])
        if self.surfaces:
            losses["planes"] = 0.4 * _plane_loss(estimates[1], estimates[2], truth, known)
        return losses


def _reduced(truth: Tensor, stride: int) -> Tensor:
    """The disparity at each cell's centre: the mean of its middle pixels, or one of them at an edge."""
    if stride == 1:
        return truth
    middle = stride // 2
    first, second = truth[..., middle - 1 :: stride, middle - 1 :: stride], truth[..., middle::stride, middle::stride]
    return torch.where((first - second).abs() < 1, (first + second) / 2, second)


def _plane_loss(matched: Estimate, refined: Estimate, truth: Tensor, known: Tensor) -> Tensor:
    """One plane of the few has to be right, and most of all where matching was wrong."""
    cell = truth.shape[3] // matched.chosen.shape[3]
    target, seen = _reduced(truth, cell), known[..., cell // 2 :: cell, cell // 2 :: cell]
    errors = torch.log1p((cell * refined.candidates[:, -PLANES:] - target).abs())
    need = 0.3 + ((cell * matched.chosen.detach() - target).abs() / 2).clamp(max=1.5)
    return masked_mean(need * (errors.amin(1, keepdim=True) + 0.2 * errors.mean(1, keepdim=True)), seen)


def _choice_loss(estimate: Estimate, truth: Tensor, mask: Tensor) -> Tensor:
    """Cross-entropy against the candidates that bracket the truth, at a diagonal of pixels across each cell."""
    cell = truth.shape[3] // estimate.scores.shape[3]
    across = range(cell // 8, cell, max(cell // 4, 1))
    votes = torch.zeros_like(estimate.scores)
    for offset in across:
        pixels = (..., slice(offset, None, cell), slice(offset, None, cell))
        votes = votes + (1 - (estimate.candidates.detach() - truth[pixels] / cell).abs()).clamp(min=0) * mask[pixels]
    shares = votes / votes.sum(1, keepdim=True).clamp(min=1)
    return -(shares * estimate.scores.log_softmax(1)).sum(1).mean()
