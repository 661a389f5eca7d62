"""Two fixed rules on what the decoder gives."""

import math

import torch
from torch.nn import functional as F

from ..heads import HEAD_STRIDE, Heads

# Certainty is learned for an error of 10%. Far away that is too strict a test, and would leave a street empty.
LOGIT_PER_LOG_TOLERANCE = 1.7  # how its logit is taken to change with the tolerance
NEAR, FAR = 3, 7  # camera heights, between which the tolerance grows
FAR_TOLERANCE = 3  # times the near one

CARRIER_ROWS = 1 / 9  # of the picture: the lowest 20°
CARRIER_LOG_RANGE = math.log(0.9)
NO_CERTAINTY = -20.0


def with_scaled_tolerance(heads: Heads) -> Heads:
    farness = (F.avg_pool2d(heads.log_range, HEAD_STRIDE) - math.log(NEAR)) / math.log(FAR / NEAR)
    gain = LOGIT_PER_LOG_TOLERANCE * math.log(FAR_TOLERANCE)
    return heads._replace(certainty=heads.certainty + gain * farness.clamp(0, 1))


def without_carrier(heads: Heads, rows: int) -> Heads:
    """What stands straight under the camera is its tripod or its robot. That is unknown, and the floor is behind it."""
    from_nadir = torch.linspace(1 - 0.5 / rows, 0.5 / rows, rows, device=heads.log_range.device)[:, None]
    is_carrier = (from_nadir < CARRIER_ROWS) & (heads.log_range < CARRIER_LOG_RANGE)
    floor = -(torch.pi * from_nadir.clamp(max=CARRIER_ROWS)).cos().log()
    return heads._replace(
        log_range=torch.where(is_carrier, floor, heads.log_range),
        certainty=heads.certainty + NO_CERTAINTY * F.avg_pool2d(is_carrier.float(), HEAD_STRIDE),
    )
