"""Measures the ranges within which a trained network's heavy layers can run on 8-bit integers."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from depth_core.errors import InputError
from depth_core.inference.integers import InputRange
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.estimator import StereoEstimator
from pano_depth_ros.estimator import PanoEstimator

from ..datasets import find_items
from ..datasets.items import StereoItem
from ..tasks.registry import architecture_named

LEAST_SHARE = 0.01  # of a layer's widest span, which a channel that was silent on these samples is taken to reach
DECIMALS = 4


def measured_ranges(checkpoint: Path, architecture: str, data: Path, samples: int) -> dict[str, InputRange]:
    """On so many samples, evenly spaced through a folder. Their ground truth is not used."""
    items = find_items(f"{architecture_named(architecture).sensor.name}-folder", data)
    settings = {"checkpoint": checkpoint, "device": "cpu", "backend": "torch"}
    estimator = StereoEstimator(**settings) if isinstance(items[0], StereoItem) else PanoEstimator(1, **settings)
    notes: dict[str, list[Tensor]] = {name: [] for name in estimator.network.integer_layers()}
    if not notes:
        raise InputError(f"{architecture} has no layers that run on integers: use its checkpoint as it is")
    with ExitStack() as hooks:  # Other estimators share the network.
        for name in notes:
            layer = estimator.network.get_submodule(name)
            hooks.enter_context(layer.register_forward_pre_hook(partial(_note, notes[name])))
        for item in items[:: max(len(items) // samples, 1)][:samples]:
            views = (item.picture, item.right) if isinstance(item, StereoItem) else (item.picture,)
            estimator(*map(read_picture, views))
    ranges = {name: _range_of(noted) for name, noted in notes.items()}
    layers = dict(estimator.network.named_modules())
    return {name: inputs for name, inputs in ranges.items() if not _pads_wrongly(layers[name], inputs)}


def _note(notes: list[Tensor], layer: nn.Module, inputs: tuple[Tensor]) -> None:
    channel_axis = 1 if isinstance(layer, nn.Conv2d | nn.Conv3d) else -1
    channels = inputs[0].movedim(channel_axis, 0).flatten(1)
    notes.append(torch.stack([channels.amin(1), channels.amax(1), channels.mean(1)]))


def _range_of(notes: list[Tensor]) -> InputRange:
    least, greatest, means = torch.stack(notes).double().mean(0)
    least, greatest = least.clamp(max=0), greatest.clamp(min=0)
    spans = greatest - least
    spans = spans.clamp(min=LEAST_SHARE * spans.max())
    # A step of its own for each channel would cost the weights their precision, and one for all would cost the inputs'.
    widening = (spans.max() / spans).sqrt()
    least, spans, means = torch.stack([widening * least, widening * spans, means]).round(decimals=DECIMALS).tolist()
    return InputRange(least=least, spans=spans, means=means)


def _pads_wrongly(layer: nn.Module, inputs: InputRange) -> bool:
    """A convolution pads with the code 0, which must then stand for zero."""
    return any(getattr(layer, "padding", ())) and any(inputs.least)
