"""Rounds the layers of a converted graph, so that OpenVINO runs them on 8-bit integers."""

from collections.abc import Mapping

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from ..integers import LARGEST_INPUT, InputRange, integer_weights


def use_integers(graph: ov.Model, ranges: Mapping[bytes, InputRange]) -> None:
    """A trace keeps no names, so `ranges` knows each layer by its weights."""
    for node in graph.get_ordered_ops():
        if node.get_type_name() in ("Convolution", "MatMul"):
            weights = node.input_value(1).get_node()
            if weights.get_type_name() == "Constant" and (inputs := ranges.get(weights.get_data().tobytes())):
                _round_layer(node, weights.get_data(), inputs)


def _round_layer(layer: ov.Node, weights: np.ndarray, inputs: InputRange) -> None:
    """OpenVINO computes in integers where both the input and the weights are rounded in just this way."""
    kernel_axes = (1,) * (weights.ndim - 2)
    along_channels = (1, -1, *kernel_axes)
    least, spans = (np.array(values, np.float32).reshape(along_channels) for values in (inputs.least, inputs.spans))
    first_code, last_code = np.float32(0), np.float32(LARGEST_INPUT)
    rounded = ops.fake_quantize(layer.input_value(0), least, least + spans, first_code, last_code, LARGEST_INPUT + 1)
    codes, steps, offsets = integer_weights(weights, inputs)
    widened = ops.convert(ops.constant(codes), np.float32)
    scaled = ops.multiply(widened, steps.reshape(-1, 1, *kernel_axes))
    consumers = layer.output(0).get_target_inputs()
    layer.set_arguments([rounded.output(0), scaled.output(0)])
    corrected = ops.add(layer, offsets.reshape(along_channels))
    for consumer in consumers:
        consumer.replace_source_output(corrected.output(0))
