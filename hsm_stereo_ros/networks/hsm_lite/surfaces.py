"""Continues well-matched surfaces, with their slant, into what is blank, hidden or beyond the right view's edge."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..layers import conv, doubled
from .stages import CUES, Estimate, cues, extremes, step_cues, travel_cost

PLANES = 3
LOOKS = 6  # numbers that tell which cells look alike
TERMS = 5 + LOOKS  # and before them, a resistance for each direction and a trust in the cell
STIFFNESS = 1.0  # cells²: support that is narrower than this gives little slant


class Surfaces(nn.Module):
    """Fits a few planes for each cell at 1/8 size, by least squares over the cells that it has learned to trust."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gather = nn.Conv2d(width + 1, 48, 2, 2)
        self.enter = nn.Sequential(conv(48 + 48 + CUES, 48, 1), conv(48, 48))
        self.down16 = nn.Sequential(conv(48, 64, 2, 2), conv(64, 64))
        self.down32 = nn.Sequential(conv(64, 64, 2, 2), conv(64, 64), conv(64, 64, dilation=2))
        self.up16, self.up8 = conv(64, 48), conv(48, 48)
        self.terms = nn.Conv2d(48, PLANES * TERMS, 1)
        self.judge = conv(48 + 4 * PLANES, 48)
        self.from_judgement, self.from_steps = nn.Conv2d(48, width, 1), nn.Conv2d(2 * PLANES, width, 1)
        for layer in (self.terms, self.from_judgement, self.from_steps):
            layer.weight.data *= 0.2
        # One plane starts out drawing on the left, one on the right, and one on all sides.
        resistances = torch.tensor([[-1.0, 1, -0.3, -0.3], [1, -1, -0.3, -0.3], [-1, -1, -1, -1]])
        self.terms.bias = nn.Parameter(F.pad(resistances, (0, TERMS - 4)).flatten())

    def forward(self, guide: Tensor, matched: Estimate) -> tuple[Tensor, Tensor]:
        """At the size at which `matched` chose: each plane's disparity, and features to choose among them by."""
        chosen, certainty = matched.chosen.detach(), matched.certainty.detach().sigmoid()
        disparity, confidence = F.avg_pool2d(chosen, 2), F.avg_pool2d(certainty, 2)
        shape = cues(disparity / 2, confidence, *extremes(disparity / 2, 1))
        eighth = self.enter(torch.cat([self.gather(torch.cat([matched.hidden, certainty], 1)), guide, *shape], 1))
        sixteenth = self.down16(eighth)
        eighth = eighth + self.up8(eighth + doubled(self.up16(sixteenth + doubled(self.down32(sixteenth)))))

        terms = self.terms(eighth).float().unflatten(1, (PLANES, TERMS))
        with torch.autocast(
            "cuda" if guide.is_cuda else "cpu", enabled=False
        ):  # Sums of squares need single precision.
            planes, across, down, misfit, support = fitted_planes(disparity, confidence, terms)
        judgement = self.judge(torch.cat([eighth, *step_cues(planes.detach() - disparity), misfit, support], 1))
        corners = [planes + (x * across + y * down) / 4 for y in (-1, 1) for x in (-1, 1)]
        proposals = F.pixel_shuffle(torch.stack(corners, 2).flatten(1, 2), 2).relu()
        steps = torch.cat(step_cues(proposals.detach() - chosen), 1)
        return proposals, doubled(self.from_judgement(judgement)) + self.from_steps(steps)


def fitted_planes(disparity: Tensor, confidence: Tensor, terms: Tensor) -> tuple[Tensor, ...]:
    """From B×PLANES×TERMS×H×W: each plane's disparity at the cell, its two slopes, its misfit and its support."""
    zero = torch.zeros_like(disparity)
    x, y = (torch.arange(size, device=zero.device, dtype=zero.dtype) for size in (zero.shape[3], zero.shape[2]))
    x, y = zero + (x - x.mean()), zero + (y - y.mean())[:, None]
    coordinates = [zero + 1, x, y, disparity]
    products = torch.stack([a * b for index, a in enumerate(coordinates) for b in coordinates[index:]], 4)
    trust = (2 * terms[:, :, 4]).sigmoid() * confidence**2 + 1e-4
    looks = terms[:, :, 5:].permute(0, 1, 3, 4, 2).flatten(0, 1)
    terms = terms.flatten(0, 1)
    sums = _along_rows((trust.unsqueeze(4) * products).flatten(0, 1), terms[:, :2], looks)
    sums = _along_rows(sums.transpose(1, 2), terms[:, 2:4].transpose(2, 3), looks.transpose(1, 2))
    sums = sums.permute(3, 0, 2, 1).unflatten(1, (-1, PLANES))

    mean_x, mean_y, mean_d, xx, xy, xd, yy, yd, dd = (sums[1:] / sums[0]).unbind()
    xx, yy = (xx - mean_x**2).relu() + STIFFNESS, (yy - mean_y**2).relu() + STIFFNESS
    xy, xd, yd = xy - mean_x * mean_y, xd - mean_x * mean_d, yd - mean_y * mean_d
    determinant = (xx * yy - xy**2).clamp(min=STIFFNESS**2)
    across, down = (yy * xd - xy * yd) / determinant, (xx * yd - xy * xd) / determinant
    misfit = (dd - mean_d**2 - across * xd - down * yd).relu()
    planes = mean_d + across * (x - mean_x) + down * (y - mean_y)
    return planes, across, down, (misfit.detach() + 0.02).log() / 2, sums[0].detach().log() / 3


def _along_rows(maps: Tensor, resistances: Tensor, looks: Tensor) -> Tensor:
    """Weighted sums of B×H×W×C `maps` along each row. Cells count less behind resistance, or if they look unlike."""
    size, one = (looks**2).sum(3, keepdim=True), torch.ones_like(looks[..., :1])
    unlike = torch.cat([looks, size, one], 3) @ torch.cat([-2 * looks, one, size], 3).transpose(2, 3)
    return (-(travel_cost(resistances) + unlike).clamp(max=20)).exp() @ maps
