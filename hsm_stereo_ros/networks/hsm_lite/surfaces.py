"""Continues well-matched surfaces, with their slant, into what is blank, hidden or beyond the right view's edge."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .cues import SHAPE_CUES, STEP_CUES, extremes, shape_cues, step_cues
from .domain_transform import travel_cost
from .layers import conv, doubled
from .stages import Estimate

PLANES = 3  # fitted for each cell

# The terms that the network gives each cell, for each plane, in order of their channels.
ROW_RESISTANCES = slice(0, 2)  # to what comes from the left, and from the right
COLUMN_RESISTANCES = slice(2, 4)  # from above, and from below
TRUST = 4  # the cell's weight in any fit
EMBEDDING = slice(5, None)  # near for cells that look alike
TERMS = 11

# One plane starts out drawing on the left, one on the right, and one on all sides.
INITIAL_RESISTANCES = [[-1.0, 1, -0.3, -0.3], [1, -1, -0.3, -0.3], [-1, -1, -1, -1]]
INITIAL_WEIGHT_GAIN = 0.2  # of the output layers
STIFFNESS = 1.0  # cells²: support that is narrower than this gives little slant
LEAST_TRUST = 1e-4  # so that no fit is left without weight
GREATEST_COST = 20  # No weight falls below exp(−20) for its distance and appearance.
LEAST_VARIANCE = 0.02  # of a fit's residuals; it keeps their logarithm finite
SUPPORT_CUE_UNIT = 3  # of the logarithm of a fit's total weight


class LocalPlanes(NamedTuple):
    """B×PLANES×H×W each."""

    disparity: Tensor  # at the cell's centre
    slope_x: Tensor  # disparity per cell
    slope_y: Tensor
    misfit: Tensor  # the logarithm of the residuals' standard deviation
    support: Tensor  # the logarithm of the total weight, scaled


class Surfaces(nn.Module):
    """Fits a few planes for each cell at 1/8 size, by least squares over the cells that it has learned to trust."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gather = nn.Conv2d(width + 1, 48, 2, 2)  # brings the refiner's features and confidence to 1/8
        self.enter = nn.Sequential(conv(48 + 48 + SHAPE_CUES, 48, 1), conv(48, 48))  # the U-Net's first block
        self.down16 = nn.Sequential(conv(48, 64, 2, 2), conv(64, 64))
        self.down32 = nn.Sequential(conv(64, 64, 2, 2), conv(64, 64), conv(64, 64, dilation=2))
        self.up16 = conv(64, 48)
        self.up8 = conv(48, 48)
        self.terms = nn.Conv2d(48, PLANES * TERMS, 1)
        self.judge = conv(48 + (STEP_CUES + 2) * PLANES, 48)  # encodes each fit's step, misfit and support
        self.from_judgement = nn.Conv2d(48, width, 1)
        self.from_steps = nn.Conv2d(STEP_CUES * PLANES, width, 1)
        for layer in (self.terms, self.from_judgement, self.from_steps):
            layer.weight.data *= INITIAL_WEIGHT_GAIN
        resistances = torch.tensor(INITIAL_RESISTANCES)
        self.terms.bias = nn.Parameter(F.pad(resistances, (0, TERMS - resistances.shape[1])).flatten())

    def forward(self, guide: Tensor, matched: Estimate) -> tuple[Tensor, Tensor]:
        """At the size at which `matched` chose: each plane's disparity, and features to choose among them by."""
        chosen = matched.chosen.detach()
        fine_confidence = matched.certainty.detach().sigmoid()
        disparity = F.avg_pool2d(chosen, 2)  # at 1/8 size, but still in cells of 1/4
        confidence = F.avg_pool2d(fine_confidence, 2)
        shape = shape_cues(disparity / 2, confidence, *extremes(disparity / 2, reach=1))
        gathered = self.gather(torch.cat([matched.hidden, fine_confidence], 1))
        features = self._unet(torch.cat([gathered, guide, *shape], 1))

        terms = self.terms(features).float().unflatten(1, (PLANES, TERMS))
        device_type = "cuda" if guide.is_cuda else "cpu"
        with torch.autocast(device_type, enabled=False):  # Sums of squares need single precision.
            planes = fitted_planes(disparity, confidence, terms)
        fit_cues = [*step_cues(planes.disparity.detach() - disparity), planes.misfit, planes.support]
        judgement = self.judge(torch.cat([features, *fit_cues], 1))
        proposals = _at_twice_the_size(planes)
        steps = torch.cat(step_cues(proposals.detach() - chosen), 1)
        return proposals, doubled(self.from_judgement(judgement)) + self.from_steps(steps)

    def _unet(self, inputs: Tensor) -> Tensor:
        eighth = self.enter(inputs)
        sixteenth = self.down16(eighth)
        sixteenth = self.up16(sixteenth + doubled(self.down32(sixteenth)))
        return eighth + self.up8(eighth + doubled(sixteenth))


def fitted_planes(disparity: Tensor, confidence: Tensor, terms: Tensor) -> LocalPlanes:
    """Weighted least squares of disparity on x and y around each cell, with B×PLANES×TERMS×H×W `terms`."""
    zero = torch.zeros_like(disparity)
    columns = torch.arange(zero.shape[3], device=zero.device, dtype=zero.dtype)
    rows = torch.arange(zero.shape[2], device=zero.device, dtype=zero.dtype)
    x = zero + (columns - columns.mean())
    y = zero + (rows - rows.mean())[:, None]
    products = torch.stack([a * b for a, b in combinations_with_replacement([zero + 1, x, y, disparity], 2)], 4)
    sums = _weighted_sums(products, confidence, terms)

    # From the means of the products to variances and covariances, and then the 2×2 normal equations.
    mean_x, mean_y, mean_d, xx, xy, xd, yy, yd, dd = (sums[1:] / sums[0]).unbind()
    xx = (xx - mean_x**2).relu() + STIFFNESS
    yy = (yy - mean_y**2).relu() + STIFFNESS
    xy = xy - mean_x * mean_y
    xd = xd - mean_x * mean_d
    yd = yd - mean_y * mean_d
    determinant = (xx * yy - xy**2).clamp(min=STIFFNESS**2)
    slope_x = (yy * xd - xy * yd) / determinant
    slope_y = (xx * yd - xy * xd) / determinant
    residual_variance = (dd - mean_d**2 - slope_x * xd - slope_y * yd).relu()
    return LocalPlanes(
        disparity=mean_d + slope_x * (x - mean_x) + slope_y * (y - mean_y),
        slope_x=slope_x,
        slope_y=slope_y,
        misfit=(residual_variance.detach() + LEAST_VARIANCE).log() / 2,
        support=sums[0].detach().log() / SUPPORT_CUE_UNIT,
    )


def _weighted_sums(maps: Tensor, confidence: Tensor, terms: Tensor) -> Tensor:
    """From B×1×H×W×C `maps`, C×B×PLANES×H×W sums over the cells that each plane draws on."""
    trust = (2 * terms[:, :, TRUST]).sigmoid() * confidence**2 + LEAST_TRUST
    embedding = terms[:, :, EMBEDDING].permute(0, 1, 3, 4, 2).flatten(0, 1)
    terms = terms.flatten(0, 1)
    sums = _sum_rows((trust.unsqueeze(4) * maps).flatten(0, 1), terms[:, ROW_RESISTANCES], embedding)
    sums = _sum_rows(sums.transpose(1, 2), terms[:, COLUMN_RESISTANCES].transpose(2, 3), embedding.transpose(1, 2))
    return sums.permute(3, 0, 2, 1).unflatten(1, (-1, PLANES))


def _sum_rows(maps: Tensor, resistances: Tensor, embedding: Tensor) -> Tensor:
    """Weighted sums of B×H×W×C `maps` along each row. Cells count less behind resistance, or if they look unlike."""
    # |a − b|² = −2 a·b + |a|² + |b|², for every two cells of a row in one matrix product.
    squared_norm = (embedding**2).sum(3, keepdim=True)
    one = torch.ones_like(embedding[..., :1])
    targets = torch.cat([embedding, squared_norm, one], 3)
    sources = torch.cat([-2 * embedding, one, squared_norm], 3)
    squared_distance = _precise_product(targets, sources.transpose(2, 3))
    cost = (travel_cost(resistances) + squared_distance).clamp(max=GREATEST_COST)
    return _precise_product((-cost).exp(), maps)


def _precise_product(first: Tensor, second: Tensor) -> Tensor:
    """NVIDIA's containers force float32 products down to TF32, whose ten bits cannot hold sums of squares."""
    return first @ second if first.is_cpu else (first.double() @ second.double()).float()


def _at_twice_the_size(planes: LocalPlanes) -> Tensor:
    """Each plane's disparity at the centres of its cell's four quarters."""
    quarters = [planes.disparity + (x * planes.slope_x + y * planes.slope_y) / 4 for y in (-1, 1) for x in (-1, 1)]
    return F.pixel_shuffle(torch.stack(quarters, 2).flatten(1, 2), 2).relu()
