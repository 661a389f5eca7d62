"""The finest level matches an enlarged pair too, in which thin things fill a cell of the search."""

import torch
from torch import Tensor
from torch.nn import functional as F

ENLARGEMENT = 1.5  # Twice would cost over five times as much as the pair itself.
ENLARGED_FAVOUR = 2  # by which its confidence is multiplied for the comparison, since it meets a stricter tolerance
LEAST_LEAD = 0.05  # Where both only guess, the plain pair has the wider view.
AGREEMENT = 0.5  # pixels, within which each answer vouches for the other
WINDOW = 5  # pixels on a side, over which confidence is compared. At an edge itself neither answer has any.

Answer = tuple[Tensor, Tensor]  # disparity and confidence


def enlarged_view(view: Tensor) -> Tensor:
    """From one with even sides."""
    return F.interpolate(view, scale_factor=ENLARGEMENT, mode="bicubic")


def surer(plain: Answer, enlarged: Answer) -> Answer:
    """At the size of the first. Blank surfaces are surer there, and thin things in the second."""
    disparity, confidence = (F.interpolate(maps, plain[0].shape[2:], mode="bilinear") for maps in enlarged)
    disparity = disparity / ENLARGEMENT
    lead = ENLARGED_FAVOUR * confidence - plain[1]
    is_surer = F.avg_pool2d(lead, WINDOW, 1, WINDOW // 2) > LEAST_LEAD
    agrees = (disparity - plain[0]).abs() < AGREEMENT
    confidence = torch.maximum(confidence * (is_surer | agrees), plain[1] * (~is_surer | agrees))
    return torch.where(is_surer, disparity, plain[0]), confidence
