"""Batches and losses for hsm-lite."""

import math
from typing import Annotated, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from hsm_stereo_ros.networks.hsm_lite import PLANES, SEARCH_STRIDE, SIZE_STEP, Estimate, HsmLite

from ..augment.choices import happens
from ..augment.hsm_lite import augmented, with_lens_flaws, with_near_occluder
from ..datasets.items import StereoItem
from ..datasets.samples import StereoSample
from .interface import Batch, Options, Phase, TaskInputs
from .losses import masked_mean
from .stereo import StereoTask, stacked, views_of

Side = Annotated[int, Field(gt=0, multiple_of=SIZE_STEP)]


class StageWeights(NamedTuple):
    disparity: float  # of its error. Later stages count more, since theirs is the answer.
    choice: float  # of its scores for the candidates. They matter most in the search, whose misses are hard to mend.


STAGES = {
    "coarse": StageWeights(disparity=0.5, choice=0.6),
    "medium": StageWeights(disparity=0.5, choice=0.1),
    "again": StageWeights(disparity=0.7, choice=0.1),  # the second refinement at the medium level's size
    "fine": StageWeights(disparity=1.0, choice=0.1),
}
CERTAINTY_WEIGHT = 0.3  # at each stage, for foretelling whether it is right to within one of its pixels
LINEAR_ERROR_WEIGHT = 0.03  # The error's logarithm alone would hardly pull at a gross one.
PLANE_WEIGHT = 0.4  # for the planes that are proposed to continue a surface
MEAN_PLANE_WEIGHT = 0.2  # Beside the best plane's error, this keeps the others learning.
LEAST_PLANE_NEED = 0.3  # how much a plane counts where matching was right
MOST_ADDED_PLANE_NEED = 1.5  # what is added to that, at a half for each pixel that matching was wrong by

WIDEST_SEARCH = 160  # pixels
# Times what a batch needs. Below 1 the search is too short, so that confidence learns to reject what lies beyond it.
SEARCH_FACTORS = (0.85, 1.5)
NEAR_OCCLUDER_CHANCE = 0.6


class HsmLiteOptions(Options):
    smooth_l1_beta: float = Field(
        0, ge=0, description="Errors below this many pixels cost less, so that gross ones count more."
    )


class HsmLitePhase(Phase):
    crop: tuple[Side, Side] = Field((128, 320), description=f"Height and width of crops: multiples of {SIZE_STEP}.")
    lens_flaws: bool = Field(False, description="Add vignetting and borders, in the same place in both views.")
    barriers: float = Field(
        0, ge=0, le=1, description="The share of crops that get a rail, a fence, a mesh or a tiled wall laid over them."
    )
    near_occluders: bool = Field(
        False, description="Add camouflaged things nearer than the search reaches, which must get low confidence."
    )


class HsmLiteTask(StereoTask[HsmLite, HsmLiteOptions, HsmLitePhase]):
    options_type = HsmLiteOptions
    phase_type = HsmLitePhase
    augmentations = ("colour", "y_disparity", "masking", "scale", "crop", "flip")

    def __init__(self, inputs: TaskInputs[HsmLite, StereoItem, HsmLiteOptions]) -> None:
        super().__init__(inputs)
        self._proposes_planes = inputs.network.surfaces is not None

    def batch(self, rng: Generator, phase: HsmLitePhase) -> Batch:
        crops = self.mixture.draw(
            rng, phase.batch, lambda _, item: augmented(rng, item.load(), phase.crop, self.without, phase.barriers)
        )
        if phase.lens_flaws:
            crops = [with_lens_flaws(rng, crop) for crop in crops]
        search = _search_for(rng, crops)
        if phase.near_occluders:
            crops = [
                with_near_occluder(rng, crop, search) if happens(rng, NEAR_OCCLUDER_CHANCE) else crop for crop in crops
            ]
        return stacked(crops, search)

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        search = int(batch["search"])
        reach = search - SEARCH_STRIDE / 2  # the largest disparity that the search can find
        known = batch["disparity"].isfinite()
        truth = batch["disparity"].nan_to_num(0, 0, 0)
        estimates: dict[str, Estimate] = dict(zip(STAGES, network(*views_of(batch), search), strict=True))

        losses = {"choice": truth.new_zeros(()), "certainty": truth.new_zeros(())}
        for name, weights in STAGES.items():
            estimate = estimates[name]
            stride = truth.shape[3] // estimate.disparity.shape[3]
            target = _disparity_at_centres(truth, stride)
            seen = _at_centres(known, stride)
            cost = F.smooth_l1_loss(
                estimate.disparity * stride, target, reduction="none", beta=self.options.smooth_l1_beta
            )
            robust_cost = torch.log1p(cost) + LINEAR_ERROR_WEIGHT * cost
            losses[name] = weights.disparity * masked_mean(robust_cost, seen & (target <= reach))
            losses["choice"] += weights.choice * _choice_loss(estimate, truth, known & (truth <= reach))
            losses["certainty"] += CERTAINTY_WEIGHT * _certainty_loss(estimate, target / stride, seen)
        if self._proposes_planes:
            losses["planes"] = PLANE_WEIGHT * _plane_loss(estimates["medium"], estimates["again"], truth, known)
        return losses


def _search_for(rng: Generator, crops: list[StereoSample]) -> int:
    sampled = np.nan_to_num([crop.disparity[::8, ::8] for crop in crops])
    wanted = np.quantile(sampled, 0.99) * rng.uniform(*SEARCH_FACTORS) + SEARCH_STRIDE
    return int(np.clip(math.ceil(wanted / SIZE_STEP) * SIZE_STEP, SIZE_STEP, WIDEST_SEARCH))


def _at_centres(maps: Tensor, stride: int) -> Tensor:
    return maps[..., stride // 2 :: stride, stride // 2 :: stride]


def _disparity_at_centres(truth: Tensor, stride: int) -> Tensor:
    """The mean of each cell's middle pixels, or one of them at an edge."""
    if stride == 1:
        return truth
    before_middle = stride // 2 - 1
    first = truth[..., before_middle::stride, before_middle::stride]
    second = _at_centres(truth, stride)
    return torch.where((first - second).abs() < 1, (first + second) / 2, second)


def _certainty_loss(estimate: Estimate, target: Tensor, seen: Tensor) -> Tensor:
    """Certainty has half the size of the disparity, and foretells the share of its four pixels that are right."""
    is_right = (estimate.disparity.detach() - target).abs() < 1
    share = F.avg_pool2d(is_right.float(), 2)
    entropy = F.binary_cross_entropy_with_logits(estimate.certainty, share, reduction="none")
    return masked_mean(entropy, seen[..., ::2, ::2])


def _plane_loss(matched: Estimate, refined: Estimate, truth: Tensor, known: Tensor) -> Tensor:
    """One plane of the few has to be right, and most of all where matching was wrong."""
    cell = truth.shape[3] // matched.chosen.shape[3]
    target = _disparity_at_centres(truth, cell)
    errors = torch.log1p((cell * refined.candidates[:, -PLANES:] - target).abs())
    matching_error = (cell * matched.chosen.detach() - target).abs()
    need = LEAST_PLANE_NEED + (matching_error / 2).clamp(max=MOST_ADDED_PLANE_NEED)
    cost = errors.amin(1, keepdim=True) + MEAN_PLANE_WEIGHT * errors.mean(1, keepdim=True)
    return masked_mean(need * cost, _at_centres(known, cell))


def _choice_loss(estimate: Estimate, truth: Tensor, mask: Tensor) -> Tensor:
    """Cross-entropy against the candidates that bracket the truth, at a diagonal of pixels across each cell."""
    cell = truth.shape[3] // estimate.scores.shape[3]
    votes = torch.zeros_like(estimate.scores)
    for offset in range(cell // 8, cell, max(cell // 4, 1)):  # up to four, evenly spaced
        pixels = (..., slice(offset, None, cell), slice(offset, None, cell))
        distance = (estimate.candidates.detach() - truth[pixels] / cell).abs()
        votes = votes + (1 - distance).clamp(min=0) * mask[pixels]
    shares = votes / votes.sum(1, keepdim=True).clamp(min=1)
    return -(shares * estimate.scores.log_softmax(1)).sum(1).mean()


TASK = HsmLiteTask
