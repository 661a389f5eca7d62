"""Batches and losses for the HSM paper's network."""

from typing import Annotated

from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from hsm_stereo_ros.networks.hsm import SIZE_STEP, Hsm

from ..augment.hsm import augmented
from ..datasets.items import StereoItem
from ..datasets.samples import StereoSample
from ..datasets.source import Positive, Source
from .interface import Batch, Options, Phase
from .losses import masked_mean
from .stereo import StereoTask, stacked, views_of

Side = Annotated[int, Field(gt=0, multiple_of=SIZE_STEP)]
# Each output counts four times as much as the next coarser one, and the weights sum to 1.
OUTPUT_WEIGHTS = {"coarsest": 1 / 85, "coarse": 4 / 85, "medium": 16 / 85, "fine": 64 / 85}


class HsmSource(Source):
    scale: tuple[Positive, Positive] = Field((0.9, 2.4), description="The range of the scale augmentation.")


class HsmPhase(Phase):
    crop: tuple[Side, Side] = Field((128, 320), description=f"Height and width of crops: multiples of {SIZE_STEP}.")
    search: Side = Field(768, description=f"The search range, in pixels: a multiple of {SIZE_STEP}.")


class HsmTask(StereoTask[Hsm, Options, HsmPhase]):
    phase_type = HsmPhase
    source_type = HsmSource
    augmentations = ("colour", "y_disparity", "masking", "scale", "crop")

    def batch(self, rng: Generator, phase: HsmPhase) -> Batch:
        def crop(source: Source, item: StereoItem) -> StereoSample:
            assert isinstance(source, HsmSource)
            return augmented(rng, item.load(), phase.crop, source.scale, self.without)

        return stacked(self.mixture.draw(rng, phase.batch, crop), phase.search)

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        search = int(batch["search"])
        truth = batch["disparity"].nan_to_num(0, 0, 0)
        known = (truth > 0) & (truth < search)
        outputs = network(*views_of(batch), search)
        return {
            name: weight * masked_mean(F.smooth_l1_loss(output, truth, reduction="none"), known)
            for (name, weight), output in zip(OUTPUT_WEIGHTS.items(), outputs, strict=True)
        }


TASK = HsmTask
