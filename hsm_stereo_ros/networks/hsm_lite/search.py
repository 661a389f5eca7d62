"""hsm-lite's first stage, which weighs every shift at an eighth of the size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling

from ..layers import conv, conv3d, unit_length
from .stages import CUES, Estimate, Pair, cues, extremes, travel_cost

SEARCH_STRIDE = 8
GROUPS = 8
CONTEXT = 32


class EdgeAwareBlur(nn.Module):
    """Spreads evidence along rows and then columns, as far as a learned map of edges lets it.

    This is the domain transform (Gastal and Oliveira, 2011), with a weight for each source, as a matrix product.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.terms = nn.Conv2d(channels, 6, 3, padding=1)
        self.terms.weight.data *= 0.1

    def forward(self, maps: Tensor, guide: Tensor) -> Tensor:
        terms = self.terms(guide).float()
        rows = self._along_rows(maps.permute(0, 2, 3, 1), terms[:, :3])
        return self._along_rows(rows.transpose(1, 2), terms[:, 3:].transpose(2, 3)).permute(0, 3, 2, 1)

    @staticmethod
    def _along_rows(maps: Tensor, terms: Tensor) -> Tensor:
        return (2 * terms[:, 2, :, None] - travel_cost(terms[:, :2]).clamp(max=40)).softmax(3) @ maps


class Search(nn.Module):
    """A 3-D hourglass scores the correlations. The scores are then checked for visibility, and spread into gaps."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Conv2d(48, 4 * GROUPS, 1)
        self.gate8, self.gate16 = nn.Conv2d(48, 8, 1), nn.Conv2d(48, 16, 1)
        self.down16 = nn.Sequential(conv3d(GROUPS, 16, 2, 2), conv3d(16, 16))
        self.down32 = nn.Sequential(conv3d(16, 32, 2, 2), conv3d(32, 32))
        self.widen32 = nn.Sequential(conv3d(32, 32, dilation=2), conv3d(32, 32))
        self.up16, self.up8 = nn.ConvTranspose3d(32, 16, 2, 2), nn.ConvTranspose3d(16, 8, 2, 2)
        self.blur16, self.mix16 = EdgeAwareBlur(48), conv3d(16, 16)
        self.direct = nn.Conv3d(GROUPS, 8, (1, 3, 3), padding=(0, 1, 1))
        self.score = nn.Conv3d(8, 3, 1)
        self.look = nn.Sequential(conv(48 + CUES + 3, CONTEXT, 1), conv(CONTEXT, CONTEXT))
        self.blur8 = EdgeAwareBlur(CONTEXT)
        self.blur8.terms.bias = nn.Parameter(torch.tensor([0.7, 0.7, 0, 0.7, 0.7, 0]))
        self.context = conv(CONTEXT + CUES + 1, CONTEXT)
        self.certainty = nn.Conv2d(CONTEXT, 1, 1)
        self.upsample = ConvexUpsampling(CONTEXT)

    def forward(self, eighth: Pair, guide16: Tensor, bins: int) -> tuple[Estimate, Pair]:
        """The best peak; and the disparity and probability of its rival, for what is thinner than a cell."""
        guide8 = eighth.left
        left, right = (unit_length(self.describe(view), 1) for view in eighth)
        volume = correlation_volume(left, right, bins)
        middle = self.down16(volume) * self.gate16(guide16).sigmoid().unsqueeze(2)
        bottom = self.down32(middle)
        middle = middle + self.up16(bottom + self.widen32(bottom))
        middle = self.mix16(middle + self.blur16(middle.flatten(1, 2), guide16).unflatten(1, (16, bins // 2)))
        merged = F.relu(self.up8(middle) + self.direct(volume)) * self.gate8(guide8).sigmoid().unsqueeze(2)
        scores, if_hidden, if_hiding = (4 * self.score(merged).float()).flatten(1, 2).split(bins, 1)

        hidden, hiding = rival_claims(scores.softmax(1))
        shares = (scores + if_hidden * hidden + if_hiding * hiding).softmax(1)
        shifts = torch.arange(bins, device=scores.device, dtype=scores.dtype).view(1, -1, 1, 1)
        first, mass, _ = peak(shares.detach(), shifts)
        conflicts = [(shares.detach() * claims).sum(1, keepdim=True) for claims in (hidden, hiding, scores / 8)]
        look = self.look(torch.cat([guide8, *cues(first, mass, *extremes(first, 2)), *conflicts], 1))
        shares = (self.blur8(shares, look).float() + 0.05 * shares) / 1.05

        chosen, mass, others = peak(shares, shifts)
        rival, rival_mass, _ = peak(others.detach(), shifts)
        shape = cues(chosen.detach(), mass.detach(), *extremes(chosen.detach(), 2))
        context = self.context(torch.cat([look, *shape, (first - chosen.detach()).clamp(-1, 1)], 1))
        certainty, disparity = self.certainty(context).float(), 2 * self.upsample(chosen, context)
        return Estimate(disparity, chosen, certainty, (shares + 1e-7).log(), shifts, context), Pair(rival, rival_mass)


def correlation_volume(left: Tensor, right: Tensor, bins: int) -> Tensor:
    """B×GROUPS×bins×H×W group-wise dot products at each whole shift."""
    # Flat rows, and a matrix product to sum the groups, spare OpenVINO every change of layout.
    (batch, _, height, width), channels = left.shape, 4 * GROUPS
    left, right = (view.permute(0, 2, 3, 1).flatten(2) for view in (left, right))
    padded = F.pad(right, (channels * (bins - 1), channels))
    products = [left * padded[..., channels * (bins - 1 - shift) : -channels * (shift + 1)] for shift in range(bins)]
    channel = torch.arange(channels, device=left.device)
    groups = GROUPS * (channel // 4 == channel[:GROUPS, None]).float()
    return F.linear(torch.cat(products, 1).view(batch, bins, height, width, channels), groups).permute(0, 4, 1, 2, 3)


def peak(shares: Tensor, shifts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best peak's position and probability, and the shares without it. A mean of two peaks would be neither."""
    near_best = shares * ((shifts - shares.max(1, keepdim=True)[1]).abs() < 1.5)
    mass = near_best.sum(1, keepdim=True)
    return (near_best * shifts).sum(1, keepdim=True) / (mass + 1e-12), mass, shares - near_best


def rival_claims(shares: Tensor) -> tuple[Tensor, Tensor]:
    """For each match in B×bins×H×W, how strongly nearer and farther surfaces claim the same right pixel."""
    bins, width = shares.shape[1], shares.shape[3]
    # Reading a padded matrix with rows one element longer, or shorter, shears it.
    flat = F.pad(F.pad(shares.transpose(1, 2), (0, bins)).flatten(2), (0, bins))
    from_right = flat.unflatten(2, (bins, -1))
    shift = torch.arange(bins, device=shares.device)
    nearer = (shift - shift[:, None] > 1).float()
    claims = []
    for others in (nearer, nearer.T):
        flat = F.pad(others @ from_right[..., :width], (0, bins + 1)).flatten(2)[..., :-bins]
        claims.append(flat.unflatten(2, (bins, -1))[..., :width].transpose(1, 2).clamp(max=2))
    return claims[0], claims[1]
