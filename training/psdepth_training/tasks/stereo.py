"""What training any stereo network has in common."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from depth_core.inference.checkpoints import SomeNetwork

from ..datasets.items import StereoItem
from ..datasets.samples import StereoSample
from ..evaluation.stereo import StereoScorer
from .interface import Batch, SomeOptions, SomePhase, Task


class StereoTask(Task[SomeNetwork, StereoItem, SomeOptions, SomePhase]):
    normalisation = "disparity in pixels"

    def scorer(self, settings: Mapping[str, object]) -> StereoScorer:
        return StereoScorer(settings)


def stacked(crops: list[StereoSample], search: int) -> Batch:
    """`pair` is 2B×H×W×3, left views first, and `disparity` is B×1×H×W."""
    pair = np.stack([crop.left for crop in crops] + [crop.right for crop in crops])
    disparity = np.stack([crop.disparity for crop in crops])[:, None]
    return {"pair": torch.from_numpy(pair), "disparity": torch.from_numpy(disparity), "search": torch.tensor(search)}


def views_of(batch: Batch) -> tuple[Tensor, ...]:
    """Left and right, each B×3×H×W from 0 to 255."""
    return batch["pair"].permute(0, 3, 1, 2).float().chunk(2)
