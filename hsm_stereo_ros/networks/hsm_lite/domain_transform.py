"""Edge-aware smoothing by the domain transform (Gastal and Oliveira, 2011), with learned edges.

Each cell has a resistance, and one cell's weight in another falls with the resistance summed on the way between them.
"""

import torch
from torch import Tensor, nn

LEAST_RESISTANCE = 0.02  # of one cell
GREATEST_LOG_RESISTANCE = 3
GREATEST_BLUR_COST = 40  # No weight falls below exp(−40) for its distance.
TERMS_PER_AXIS = 3  # a resistance for each of the two directions, and the cell's weight as a source
INITIAL_WEIGHT_GAIN = 0.1


def travel_cost(terms: Tensor) -> Tensor:
    """From B×2×H×W learned terms, the B×H×W×W resistance on the way to each cell from each other of its row."""
    # The two directions differ: what is occluded belongs to the surface on its left.
    resistance = (2 * terms).clamp(max=GREATEST_LOG_RESISTANCE).exp() + LEAST_RESISTANCE
    travelled = resistance.cumsum(3)
    forward = travelled[:, 0]
    backward = travelled[:, 1] - resistance[:, 1]
    from_left = forward[..., None] - forward[..., None, :]
    from_right = backward[..., None, :] - backward[..., None]
    return torch.maximum(from_left, from_right)


class EdgeAwareBlur(nn.Module):
    """Spreads evidence along rows and then columns, as far as the guide's edges let it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.terms = nn.Conv2d(channels, 2 * TERMS_PER_AXIS, 3, padding=1)  # the rows', then the columns'
        self.terms.weight.data *= INITIAL_WEIGHT_GAIN

    def start_from(self, resistance_term: float) -> None:
        """Begin training with this term for each direction, and with all sources weighted alike."""
        self.terms.bias = nn.Parameter(torch.tensor([resistance_term, resistance_term, 0] * 2))

    def forward(self, maps: Tensor, guide: Tensor) -> Tensor:
        terms = self.terms(guide).float()
        rows = _blur_rows(maps.permute(0, 2, 3, 1), terms[:, :TERMS_PER_AXIS])
        columns = _blur_rows(rows.transpose(1, 2), terms[:, TERMS_PER_AXIS:].transpose(2, 3))
        return columns.permute(0, 3, 2, 1)


def _blur_rows(maps: Tensor, terms: Tensor) -> Tensor:
    """Weighted means of B×H×W×C `maps` along each row, as one matrix product."""
    source_logits = 2 * terms[:, 2, :, None]
    cost = travel_cost(terms[:, :2]).clamp(max=GREATEST_BLUR_COST)
    return (source_logits - cost).softmax(3) @ maps
