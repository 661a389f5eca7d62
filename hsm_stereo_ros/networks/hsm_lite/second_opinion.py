"""The finest level matches an enlarged pair too, in which thin things fill a cell of the search."""

import torch
from torch import Tensor
from torch.nn import functional as F

ENLARGEMENT = 1.5  # Twice would cost over five times as much as the pair itself.
SHARPENING = 0.125
ENLARGED_FAVOUR = 2  # by which its confidence is multiplied for the comparison, since it meets a stricter tolerance
LEAST_LEAD = 0.05  # Where both only guess, the plain pair has the wider view.
AGREEMENT = 0.5  # pixels, within which each answer vouches for the other
WINDOW = 5  # pixels on a side, over which confidence is compared. At an edge itself neither answer has any.

Answer = tuple[Tensor, Tensor]  # disparity and confidence


def enlarged_view(view: Tensor) -> Tensor:
    """From one with even sides. Back ends are slow at bicubic interpolation, so it is sharpened for a linear one."""
    padded = F.pad(view, (1, 1, 1, 1), mode="replicate")
    neighbours = padded[..., :-2, 1:-1] + padded[..., 2:, 1:-1] + padded[..., 1:-1, :-2] + padded[..., 1:-1, 2:]
    return F.interpolate(view + SHARPENING * (4 * view - neighbours), scale_factor=ENLARGEMENT, mode="bilinear")


def surer(plain: Answer, enlarged: Answer) -> Answer:
    """At the size of the first. Blank surfaces are surer there, and thin things in the second."""
    disparity, confidence = (F.interpolate(maps, plain[0].shape[2:], mode="bilinear") for maps in enlarged)
    disparity = disparity / ENLARGEMENT
    lead = ENLARGED_FAVOUR * confidence - plain[1]
    is_surer = _window_sums(lead) > LEAST_LEAD * WINDOW**2
    agrees = (disparity - plain[0]).abs() < AGREEMENT
    confidence = torch.maximum(confidence * (is_surer | agrees), plain[1] * (~is_surer | agrees))
    return torch.where(is_surer, disparity, plain[0]), confidence


def _window_sums(maps: Tensor) -> Tensor:
    """Back ends pool a single channel slowly, so this slices."""
    padded = F.pad(maps, (WINDOW // 2,) * 4, mode="replicate")
    spans = [slice(start, start + 1 - WINDOW or None) for start in range(WINDOW)]
    rows = sum((padded[..., span, :] for span in spans[1:]), start=padded[..., spans[0], :])
    return sum((rows[..., span] for span in spans[1:]), start=rows[..., spans[0]])
