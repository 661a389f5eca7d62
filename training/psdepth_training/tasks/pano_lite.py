"""Batches and losses for pano-lite. An error here is one of log range, and so about a share of the range."""

import math

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import default_collate

from depth_core.errors import InputError
from pano_depth_ros.networks.conventions import NormalClass
from pano_depth_ros.networks.heads import HEAD_STRIDE
from pano_depth_ros.networks.layers import enlarged
from pano_depth_ros.networks.pano_lite.grid import EVEN_GRID
from pano_depth_ros.networks.pano_lite.network import PanoLite
from pano_depth_ros.networks.pano_lite.trust import LOGIT_PER_LOG_TOLERANCE

from ..augment.photometric import Response
from ..datasets.items import PanoItem
from .frozen_backbone import CachedPanorama, FeatureCache, quantised_weights
from .interface import Batch, Options, Phase, TaskInputs
from .losses import masked_mean
from .pano import ON_HEADS, PanoTask, class_loss, offset_loss
from .zenith import zenith_loss

# Range and its shape lead. The other heads share the decoder, and are weighted so as not to crowd those out.
LOSS_WEIGHTS = {
    "range": 4,  # the error at each pixel
    "shape": 3,  # its changes between neighbours
    "guesses": 0.5,  # each geometric guess, on its own kind of surface
    "certainty": 0.2,
    "margin": 3,
    "zenith": 1,
    "sky": 0.5,
    "class": 0.3,  # of the normal
    "centres": 0.5,  # of the planes
    "offsets": 0.2,  # to those centres
}
FARTHEST = 100.0  # camera heights. What is farther is learned as this far.
HORIZON_BAND = np.radians(18)  # the standard deviation of the latitudes that `horizon_weight` favours
TOO_FAR_SHARE = 0.1  # of the pixels, whose error is beyond their margin
EDGE_STEP = 2  # pixels between the neighbours that are compared to keep edges sharp
SURFACE_STEP = 8  # and to keep surfaces flat
FREE_OVERSHOOT = 0.05  # Less is not penalised, so that what is plain to see stays unbiased and only doubt leans nearer.
TOLERANCES = (0.02, 0.05, 0.1)  # The certainty head gives the logit of an error within the last.
LEVEL_GUESSES = slice(1, 3)  # Guess 0 is the floor, which is exact and has nothing to learn.
UPRIGHT_GUESSES = slice(3, None)
GUESS_ERROR_KNEE = 10  # Above an error of one over this the cost grows as a logarithm, for a guess may be far off.
GUESS_ERROR_DIVISOR = 5  # leaves small errors a slope of 2

FEATURE_DROPOUT = 0.1  # the share of the backbone's channels, so that the decoder leans on none
RECOLOURING = 0.6  # of the decoder's picture, whose cached colours would otherwise be learned by heart


class PanoLiteOptions(Options):
    overshoot_penalty: float = Field(
        0, ge=0, description="How much more a range that is too far costs than one that is too near."
    )
    horizon_weight: float = Field(
        0, ge=0, description="How much more an error at the horizon, where obstacles are, costs than one at a pole."
    )
    calibrate: bool = Field(
        False, description="Train only the confidence and the margin. Give it scenes that are new to the network."
    )


Inputs = TaskInputs[PanoLite, PanoItem, PanoLiteOptions]


class PanoLiteTask(PanoTask[PanoLite, PanoLiteOptions]):
    options_type = PanoLiteOptions
    has_published_backbone = True
    has_frozen_backbone = True
    stored_type = torch.float16

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._cache = FeatureCache(inputs.network.backbone, inputs.mixture, inputs.without, inputs.cache)
        self._panoramas = self._cache.fill(inputs.device)
        learns_zenith = inputs.network.zenith and not self.options.calibrate
        self._tilted = self._cache.fill(inputs.device, at_a_tilt=True) if learns_zenith else None
        self._turns = math.gcd(inputs.network.backbone.grid.columns, EVEN_GRID.columns)
        if self.options.calibrate:
            if (doubt := inputs.network.decoder.doubt) is None:
                raise InputError("calibrate needs a network with the setting margin_head")
            inputs.network.requires_grad_(False)
            doubt.requires_grad_(True)

    @classmethod
    def load_published_backbone(cls, inputs: Inputs) -> None:
        _, first_set = inputs.mixture.sets[0]
        inputs.network.backbone.load_state_dict(quantised_weights(first_set, inputs.cache))

    def batch(self, rng: Generator, phase: Phase) -> Batch:
        samples = self._panoramas.draw(rng, phase.batch, lambda _, panorama: self._sample(rng, panorama))
        batch = default_collate(samples)
        batch["features"] = batch["features"].contiguous(memory_format=torch.channels_last)
        batch["rgb"] = batch["rgb"].permute(0, 2, 3, 1).contiguous()
        if self._tilted:
            tilted = default_collate(self._tilted.draw(rng, phase.batch, lambda _, one: self._cache.read(one)))
            features = _with_dropout(rng, tilted["features"]).contiguous(memory_format=torch.channels_last)
            batch |= {"tilted_features": features, "zenith": tilted["zenith"]}
        return batch

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        heads, guesses, zenith = network(batch["rgb"], batch["features"], batch.get("tilted_features"))
        log_range = batch["log_range"].float()
        known = log_range.isfinite()
        solid = known[ON_HEADS]
        sky = log_range[ON_HEADS].isposinf()
        truth = log_range.nan_to_num(0, 0, 0).clamp(max=np.log(FARTHEST))
        error = heads.log_range - truth
        cost = error.abs() + self.options.overshoot_penalty * (error - FREE_OVERSHOOT).relu()
        latitude = torch.linspace(torch.pi / 2, -torch.pi / 2, error.shape[2], device=error.device)[:, None]
        row_weights = 1 + self.options.horizon_weight * torch.exp(-((latitude / HORIZON_BAND) ** 2) / 2)
        terms = {
            "range": masked_mean(cost * row_weights / row_weights.mean(), known),
            "shape": _slope_loss(error, known, EDGE_STEP) + _slope_loss(error, known, SURFACE_STEP),
            "guesses": _guess_loss(guesses, truth, batch["normal_class"][:, None], solid),
            "certainty": _certainty_loss(heads.certainty, error.detach(), solid),
            "sky": masked_mean(
                F.binary_cross_entropy_with_logits(heads.sky, sky.float(), reduction="none"), solid | sky
            ),
            "class": class_loss(heads, batch, known),
            "centres": F.binary_cross_entropy_with_logits(heads.centres, batch["centres"].float()),
            "offsets": offset_loss(heads, batch),
        }
        if heads.margin is not None:
            terms["margin"] = _margin_loss(heads.margin, error.detach(), known)
        if zenith:
            terms["zenith"] = zenith_loss(zenith, batch["zenith"])
        return {name: LOSS_WEIGHTS[name] * term for name, term in terms.items()}

    def _sample(self, rng: Generator, panorama: CachedPanorama) -> Batch:
        """Every map has its columns last, so that all turn alike, by whole columns of the features."""
        maps = self._cache.read(panorama)
        yaw = 0 if "yaw" in self.without else int(rng.integers(self._turns))
        rgb = maps["rgb"].numpy()
        if "colour" not in self.without:
            rgb = Response.neutral().perturbed(rng, RECOLOURING)(rgb)
        maps["rgb"] = torch.from_numpy(rgb).permute(2, 0, 1)
        maps["features"] = _with_dropout(rng, maps["features"])
        return {name: image.roll(yaw * image.shape[-1] // self._turns, -1) for name, image in maps.items()}


def _with_dropout(rng: Generator, features: Tensor) -> Tensor:
    kept = torch.from_numpy(rng.random((*features.shape[:-2], 1, 1)) > FEATURE_DROPOUT)
    return features.float() * (kept / (1 - FEATURE_DROPOUT))


def _margin_loss(margin: Tensor, error: Tensor, known: Tensor) -> Tensor:
    """The pinball loss, which is least at a quantile."""
    beyond = error - enlarged(margin, HEAD_STRIDE)
    return masked_mean(beyond.relu() - TOO_FAR_SHARE * beyond, known)


def _certainty_loss(certainty: Tensor, error: Tensor, solid: Tensor) -> Tensor:
    """One logit has to foretell several tolerances, so that it also ranks the pixels that are nearly all right."""
    entropies = []
    for tolerance in TOLERANCES:
        logit = certainty + LOGIT_PER_LOG_TOLERANCE * np.log(tolerance / TOLERANCES[-1])
        share_right = F.avg_pool2d((error.abs() < tolerance).float(), HEAD_STRIDE)
        entropies.append(F.binary_cross_entropy_with_logits(logit, share_right, reduction="none"))
    return masked_mean(torch.stack(entropies).mean(0), solid)


def _guess_loss(guesses: Tensor, truth: Tensor, normal_class: Tensor, solid: Tensor) -> Tensor:
    """Each guess learns on the surfaces that it is made for, even while the blend ignores it."""
    error = guesses - F.avg_pool2d(truth, HEAD_STRIDE)
    cost = torch.log1p(GUESS_ERROR_KNEE * error.abs()) / GUESS_ERROR_DIVISOR
    level = solid & (normal_class == NormalClass.HORIZONTAL)
    upright = solid & (normal_class == NormalClass.VERTICAL)
    above_horizon = slice(cost.shape[2] // 2)
    ceilings = masked_mean(cost[:, LEVEL_GUESSES, above_horizon].sum(1, keepdim=True), level[:, :, above_horizon])
    walls = masked_mean(cost[:, UPRIGHT_GUESSES].sum(1, keepdim=True), upright)
    return ceilings + walls


def _slope_loss(error: Tensor, known: Tensor, step: int) -> Tensor:
    """Penalises changes in the error between neighbours, which keeps walls flat and edges sharp."""
    error = error[..., ::step, ::step]
    known = known[..., ::step, ::step]
    across = masked_mean((error - error.roll(1, 3)).abs(), known & known.roll(1, 3))
    down = masked_mean(error.diff(dim=2).abs(), known[..., 1:, :] & known[..., :-1, :])
    return across + down


TASK = PanoLiteTask
