"""Stereo crops as tensors."""

import numpy as np
import torch
from torch import Tensor

from .samples import StereoSample
from .trainer import Batch


def stacked(crops: list[StereoSample], search: int) -> Batch:
    pair = np.stack([crop.left for crop in crops] + [crop.right for crop in crops])
    disparity = np.stack([crop.disparity for crop in crops])[:, None]
    return {"pair": torch.from_numpy(pair), "disparity": torch.from_numpy(disparity), "search": torch.tensor(search)}


def views_of(batch: Batch) -> tuple[Tensor, ...]:
    return batch["pair"].permute(0, 3, 1, 2).float().chunk(2)
