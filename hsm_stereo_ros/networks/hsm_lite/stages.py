"""What hsm-lite's stages hand to one another."""

from typing import NamedTuple

from torch import Tensor


class Pair(NamedTuple):
    """The same map of each view."""

    left: Tensor
    right: Tensor


class Guess(NamedTuple):
    disparity: Tensor  # B×1×H×W, in cells
    confidence: Tensor  # B×1×H×W, 0 to 1


class Estimate(NamedTuple):
    """One stage's answer. It matched on H×W cells."""

    disparity: Tensor  # B×1×2H×2W, in its own pixels
    chosen: Tensor  # B×1×H×W, the same before upsampling, in cells
    certainty: Tensor  # B×1×H×W logits that the error is under a pixel of `disparity`
    scores: Tensor  # B×K×H×W logits of the candidates that it chose among
    candidates: Tensor  # their disparities, in cells
    hidden: Tensor  # B×C×H×W features, for the next stage
