"""What training any panorama network has in common."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn import functional as F

from depth_core.inference.checkpoints import SomeNetwork
from pano_depth_ros.networks.heads import HEAD_STRIDE, Heads

from ..datasets.items import PanoItem
from ..evaluation.pano import PanoScorer
from .interface import Batch, Phase, SomeOptions, Task
from .losses import masked_mean

# Takes, from a map of the input's size, the pixel in the middle of each of the heads' cells.
ON_HEADS = (..., slice(HEAD_STRIDE // 2, None, HEAD_STRIDE), slice(HEAD_STRIDE // 2, None, HEAD_STRIDE))


class PanoTask(Task[SomeNetwork, PanoItem, SomeOptions, Phase]):
    augmentations = ("colour", "yaw", "flip")
    normalisation = "range over camera height"

    def scorer(self, settings: Mapping[str, object]) -> PanoScorer:
        return PanoScorer(settings)


def class_loss(heads: Heads, batch: Batch, known: Tensor) -> Tensor:
    entropy = F.cross_entropy(heads.normal_class, batch["normal_class"].long(), reduction="none")
    return masked_mean(entropy[:, None], known[ON_HEADS])


def offset_loss(heads: Heads, batch: Batch) -> Tensor:
    error = (heads.offsets - batch["offsets"].float()).abs().sum(1, keepdim=True)
    return masked_mean(error, batch["planar"])
