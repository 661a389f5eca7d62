"""Rounds the layers of a converted graph, so that OpenVINO runs them on 8-bit integers."""

from collections.abc import Mapping

import cv2
import numpy as np
import openvino as ov
from openvino import opset13 as ops

from ..integers import LARGEST_INPUT, InputRange, WeightGrid, integer_weights

AVX512_VNNI = 23  # in OpenCV's list of processor features
HAS_VNNI = cv2.checkHardwareSupport(AVX512_VNNI)


def use_integers(graph: ov.Model, layers: Mapping[bytes, InputRange | WeightGrid]) -> None:
    """A trace keeps no names, so `layers` knows each by its weights."""
    for node in graph.get_ordered_ops():
        if node.get_type_name() not in ("Convolution", "MatMul"):
            continue
        weights = node.input_value(1).get_node()
        if weights.get_type_name() != "Constant":
            continue
        found = layers.get(weights.get_data().tobytes())
        if isinstance(found, InputRange):
            _round_convolution(node, weights.get_data(), found)
        elif found and HAS_VNNI:
            _use_grid(node, found)


def _use_grid(layer: ov.Node, grid: WeightGrid) -> None:
    """With VNNI, OpenVINO rounds the input of a layer with integer weights as it runs. Without, floats are faster."""
    middle = grid.codes.max() // 2 + 1  # Codes about zero make the least of the input's rounding.
    layer.input(1).replace_source_output(_scaled(grid.codes.astype(np.int8) - np.int8(middle), grid.steps[:, None]))
    sums = ops.reduce_sum(layer.input_value(0), -1, keep_dims=True)
    _add_to(layer, ops.multiply(sums, grid.minima + np.float32(middle) * grid.steps))


def _round_convolution(layer: ov.Node, weights: np.ndarray, inputs: InputRange) -> None:
    """OpenVINO computes in integers where both the input and the weights are rounded in just this way."""
    kernel_axes = (1,) * (weights.ndim - 2)
    along_channels = (1, -1, *kernel_axes)
    least, spans = (np.array(values, np.float32).reshape(along_channels) for values in (inputs.least, inputs.spans))
    first_code, last_code = np.float32(0), np.float32(LARGEST_INPUT)
    rounded = ops.fake_quantize(layer.input_value(0), least, least + spans, first_code, last_code, LARGEST_INPUT + 1)
    codes, steps, offsets = integer_weights(weights, inputs)
    layer.set_arguments([rounded.output(0), _scaled(codes, steps.reshape(-1, 1, *kernel_axes))])
    _add_to(layer, ops.constant(offsets.reshape(along_channels)))


def _add_to(layer: ov.Node, correction: ov.Node) -> None:
    consumers = layer.output(0).get_target_inputs()
    corrected = ops.add(layer, correction)
    for consumer in consumers:
        consumer.replace_source_output(corrected.output(0))


def _scaled(codes: np.ndarray, steps: np.ndarray) -> ov.Output:
    return ops.multiply(ops.convert(ops.constant(codes), np.float32), steps).output(0)
