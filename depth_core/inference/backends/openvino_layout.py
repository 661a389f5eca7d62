"""Replaces operations that OpenVINO runs slowly with equal ones, in a graph of fixed size.

Its kernels work across 16 channels at once, and so waste most of their time on a picture or a disparity map.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
import openvino as ov
from openvino import opset13 as ops

FEW_CHANNELS = ov.PartialShape("[1,1..4,?,?]")
PICTURE = ov.PartialShape("[1,3,?,?]")
CHANNELS_LAST, CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def use_faster_operations(graph: ov.Model) -> None:
    for node in graph.get_ordered_ops():
        if (rewrite := REWRITES.get(node.get_type_name())) and (faster := rewrite(node)) is not None:
            node.output(0).replace(faster.output(0))


def _has_few_channels(node: ov.Node) -> bool:
    return node.get_input_partial_shape(0).compatible(FEW_CHANNELS)


def _gather(node: ov.Node) -> ov.Node | None:
    """Gather fetches a table's short rows number by number, while GatherND copies them whole."""
    table, indices, axis = node.input_values()
    if len(table.get_partial_shape()) != 2 or axis.get_node().get_data() != 0:
        return None
    return ops.gather_nd(table, ops.unsqueeze(indices, -1))


def _interpolate(node: ov.Node) -> ov.Node | None:
    """Without its batch axis, a map is resized along its rows."""
    options = node.get_attributes() | {"pads_begin": [0], "pads_end": [0]}
    if not _has_few_channels(node) or options["mode"] not in ("nearest", "linear_onnx"):
        return None
    maps, sizes, _ = node.input_values()
    # The channels are named too, or OpenVINO fails to fold a map that is constant.
    unchanged = 1 if options["shape_calculation_mode"] == "scales" else maps.get_shape()[1]
    sizes = ops.concat([ops.constant([unchanged], sizes.get_element_type()), sizes], 0)
    return ops.unsqueeze(ops.interpolate(ops.squeeze(maps, 0), sizes, axes=np.arange(3), **options), 0)


def _pad(node: ov.Node) -> ov.Node | None:
    """A picture stays channels-last, as it comes in and as its first convolution wants it."""
    if not node.get_input_partial_shape(0).compatible(PICTURE):
        return None
    picture, before, after, *value = node.input_values()
    before, after = (ops.gather(margins, CHANNELS_LAST, 0) for margins in (before, after))
    padded = ops.pad(ops.transpose(picture, CHANNELS_LAST), before, after, node.get_attributes()["pad_mode"], *value)
    return ops.transpose(padded, CHANNELS_FIRST)


def _max_pool(node: ov.Node) -> ov.Node | None:
    options = node.get_attributes()
    if not _has_few_channels(node) or max(options["strides"]) > 1:
        return None
    padded = ops.pad(node.input_value(0), [0, 0, *options["pads_begin"]], [0, 0, *options["pads_end"]], "edge")
    return _over_windows(ops.maximum, padded, options["kernel"])


def _avg_pool(node: ov.Node) -> ov.Node | None:
    options = node.get_attributes()
    if not _has_few_channels(node) or max(options["strides"]) > 1:
        return None
    if any(options["pads_begin"] + options["pads_end"]):
        return None
    kernel = options["kernel"]
    return ops.multiply(_over_windows(ops.add, node.input_value(0), kernel), np.float32(1 / np.prod(kernel)))


def _over_windows(combine: Callable[[ov.Node, ov.Node], ov.Node], maps: ov.Node, kernel: list[int]) -> ov.Node:
    end = np.iinfo(np.int32).max
    for axis, size in enumerate(kernel, 2):
        shifted = [ops.slice(maps, [start], [start + 1 - size or end], [1], [axis]) for start in range(size)]
        maps = reduce(combine, shifted)
    return maps


def _add(node: ov.Node) -> ov.Node | None:
    """A convolution takes in its bias only if no other shares it, as they do where a layer runs twice."""
    maps, bias = node.input_values()
    if maps.get_node().get_type_name() != "Convolution" or bias.get_node().get_type_name() != "Constant":
        return None
    return ops.add(maps, bias.get_node().get_data().copy())


REWRITES = {
    "Gather": _gather,
    "Interpolate": _interpolate,
    "Pad": _pad,
    "MaxPool": _max_pool,
    "AvgPool": _avg_pool,
    "Add": _add,
}
