"""Builds the volume of matches at every shift, and reads peaks and occlusions from its probabilities."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

GROUPS = 8  # Each group of a descriptor's channels gives its own correlation.
GROUP_CHANNELS = 4
DESCRIPTOR_CHANNELS = GROUPS * GROUP_CHANNELS
PEAK_RADIUS = 1.5  # bins: a peak is the best bin and its two neighbours
GREATEST_CLAIM = 2  # Summed probabilities are cut off here.


class Peak(NamedTuple):
    disparity: Tensor  # B×1×H×W, in bins
    probability: Tensor  # B×1×H×W
    remainder: Tensor  # B×bins×H×W, the probabilities without this peak


def correlation_volume(left: Tensor, right: Tensor, bins: int) -> Tensor:
    """B×GROUPS×bins×H×W group-wise dot products at each whole shift."""
    # Flat rows, and a matrix product to sum the groups, spare OpenVINO every change of layout.
    batch, _, height, width = left.shape
    channels = DESCRIPTOR_CHANNELS
    left, right = (view.permute(0, 2, 3, 1).flatten(2) for view in (left, right))
    padded = F.pad(right, (channels * (bins - 1), channels))
    products = []
    for shift in range(bins):
        shifted = padded[..., channels * (bins - 1 - shift) : -channels * (shift + 1)]
        products.append(left * shifted)
    channel = torch.arange(channels, device=left.device)
    group_sums = GROUPS * (channel // GROUP_CHANNELS == channel[:GROUPS, None]).float()
    volume = torch.cat(products, 1).view(batch, bins, height, width, channels)
    return F.linear(volume, group_sums).permute(0, 4, 1, 2, 3)


def best_peak(probabilities: Tensor, shifts: Tensor) -> Peak:
    """The mean shift around the likeliest bin only, since a mean over two peaks would be neither."""
    # With the bins as channels, OpenVINO may lay them out in blocks, in which it finds the wrong one under AVX2.
    best = probabilities.unsqueeze(1).max(2).indices
    near_best = probabilities * ((shifts - best).abs() < PEAK_RADIUS)
    probability = near_best.sum(1, keepdim=True)
    disparity = (near_best * shifts).sum(1, keepdim=True) / (probability + 1e-12)
    return Peak(disparity, probability, remainder=probabilities - near_best)


def occlusion_claims(probabilities: Tensor) -> tuple[Tensor, Tensor]:
    """For each match in B×bins×H×W, how strongly nearer and farther surfaces claim the same right pixel."""
    bins = probabilities.shape[1]
    width = probabilities.shape[3]
    # Reading a padded matrix with rows one element longer, or shorter, shears it.
    flat = F.pad(F.pad(probabilities.transpose(1, 2), (0, bins)).flatten(2), (0, bins))
    by_right_pixel = flat.unflatten(2, (bins, -1))
    shift = torch.arange(bins, device=probabilities.device)
    is_nearer = (shift - shift[:, None] > 1).float()
    is_farther = is_nearer.T

    def claims_of(competitors: Tensor) -> Tensor:
        claims = competitors @ by_right_pixel[..., :width]
        by_left_pixel = F.pad(claims, (0, bins + 1)).flatten(2)[..., :-bins].unflatten(2, (bins, -1))
        return by_left_pixel[..., :width].transpose(1, 2).clamp(max=GREATEST_CLAIM)

    return claims_of(is_nearer), claims_of(is_farther)
