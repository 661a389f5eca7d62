"""Batches and losses for the HSM paper's network."""

from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from ..augment.hsm import augmented
from .losses import masked_mean
from ..recipes.recipe import Phase
from .stereo import StereoTask, stacked, views_of
from ..loop.trainer import Batch

OUTPUT_WEIGHTS = {"coarsest": 1 / 85, "coarse": 4 / 85, "medium": 16 / 85, "fine": 64 / 85}


class HsmTask(StereoTask):
    def batch(self, rng: Generator, phase: Phase) -> Batch:
        crops = self.mixture.draw(
            rng, phase.batch, lambda source, item: augmented(rng, item.load(), phase.crop, source.scale, self.without)
        )
        return stacked(crops, phase.search)

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        search, truth = int(batch["search"]), batch["disparity"].nan_to_num(0, 0, 0)
        known = (truth > 0) & (truth < search)
        outputs = zip(OUTPUT_WEIGHTS.items(), network(*views_of(batch), search), strict=True)
        return {
            name: weight * masked_mean(F.smooth_l1_loss(output, truth, reduction="none"), known)
            for (name, weight), output in outputs
        }
