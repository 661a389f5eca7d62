"""The arithmetic of layers on 8-bit integers. A convolution's checkpoint holds the range of its input.

Without VNNI, a processor sums two products in 16 bits, and drops a bit of the weights if the input has a sign. So its
weights have 7 bits and its input no sign, and every processor is as accurate as any other.
"""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, PositiveFloat

LARGEST_INPUT = 255
LARGEST_WEIGHT = 63
LEAST_STEP = 1e-12  # for an output whose weights are all zero


class InputRange(BaseModel, frozen=True, allow_inf_nan=False):
    """What a convolution takes in, channel by channel. Values outside it are clipped."""

    least: tuple[float, ...]  # zero for a convolution that pads its input
    spans: tuple[PositiveFloat, ...]
    means: tuple[float, ...]


# By the layer's name. A `GridLinear` has None: a transformer's outliers need a range for each token, found as it runs.
Ranges = dict[str, InputRange | None]


class IntegerWeights(NamedTuple):
    """An output is its step times the sum of the codes' products, plus its offset."""

    codes: np.ndarray
    steps: np.ndarray
    offsets: np.ndarray


class WeightGrid(NamedTuple):
    """A linear layer's weights, exactly: each is its row's minimum plus its code times the row's step."""

    codes: np.ndarray  # below 128
    steps: np.ndarray
    minima: np.ndarray


def integer_weights(weights: np.ndarray, inputs: InputRange) -> IntegerWeights:
    """From outputs × inputs × any kernel. Each input's own step goes into its weights."""
    least, spans, means = np.array([inputs.least, inputs.spans, inputs.means], np.float32)
    input_steps = spans / LARGEST_INPUT
    exact = weights.reshape(*weights.shape[:2], -1)
    scaled = exact * input_steps[:, None]
    steps = np.maximum(np.abs(scaled).max((1, 2), keepdims=True) / LARGEST_WEIGHT, LEAST_STEP)
    codes = np.round(scaled / steps)
    # They make the output exact for the mean input, whatever rounding did to the weights.
    offsets = exact.sum(2) @ means - (codes * steps).sum(2) @ ((means - least) / input_steps)
    return IntegerWeights(codes.astype(np.int8).reshape(weights.shape), steps.ravel(), offsets)
