"""What training either stereo network has in common."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor

from ..datasets.items import StereoItem
from ..datasets.mixture import Mixture
from ..recipes.recipe import Augmentation
from ..datasets.samples import StereoSample
from ..loop.trainer import Batch


class StereoTask:
    normalisation = "disparity in pixels"
    stored_type = torch.float32

    def __init__(self, mixture: Mixture[StereoItem], without: Collection[Augmentation]) -> None:
        self.mixture, self.without = mixture, without


def stacked(crops: list[StereoSample], search: int) -> Batch:
    pair = np.stack([crop.left for crop in crops] + [crop.right for crop in crops])
    disparity = np.stack([crop.disparity for crop in crops])[:, None]
    return {"pair": torch.from_numpy(pair), "disparity": torch.from_numpy(disparity), "search": torch.tensor(search)}


def views_of(batch: Batch) -> tuple[Tensor, ...]:
    return batch["pair"].permute(0, 3, 1, 2).float().chunk(2)
