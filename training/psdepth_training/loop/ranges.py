"""Measures the ranges within which a trained network's heavy layers can run on 8-bit integers."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from depth_core.errors import InputError
from depth_core.inference.checkpoints import load_network
from depth_core.inference.integers import InputRange, Ranges
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.estimator import StereoEstimator

from ..datasets import find_items
from ..datasets.items import StereoItem
from ..tasks.registry import architectures

LEAST_SHARE = 0.01  # of a layer's widest span, which a channel that was silent on these samples is taken to reach
DECIMALS = 4


def ranges_for(checkpoint: Path, pairs: Path | None, samples: int) -> Ranges:
    """Only convolutions need `pairs`, a stereo-folder."""
    network = load_network(checkpoint, [architecture.network for architecture in architectures().values()])
    names = network.integer_layers()
    if not names:
        raise InputError(f"{network.architecture} has no layers that run on integers: use its checkpoint as it is")
    if not isinstance(network, StereoEstimator.networks):
        return dict.fromkeys(names)
    if pairs is None:
        raise InputError(f"{network.architecture}'s ranges are measured on pairs: name a stereo-folder of them")
    return _measured(StereoEstimator(checkpoint=checkpoint, device="cpu", backend="torch"), pairs, samples)


def _measured(estimator: StereoEstimator, pairs: Path, samples: int) -> Ranges:
    """On so many pairs, evenly spaced through the folder. Their ground truth is not used."""
    items = [item for item in find_items("stereo-folder", pairs) if isinstance(item, StereoItem)]
    layers = {name: estimator.network.get_submodule(name) for name in estimator.network.integer_layers()}
    notes: dict[str, list[Tensor]] = {name: [] for name in layers}
    with ExitStack() as hooks:  # Other estimators share the network.
        for name, layer in layers.items():
            hooks.enter_context(layer.register_forward_pre_hook(partial(_note, notes[name])))
        for item in items[:: max(len(items) // samples, 1)][:samples]:
            estimator(read_picture(item.picture), read_picture(item.right))
    ranges = {name: _range_of(noted) for name, noted in notes.items()}
    return {name: inputs for name, inputs in ranges.items() if not _pads_wrongly(layers[name], inputs)}


def _note(notes: list[Tensor], layer: nn.Module, inputs: tuple[Tensor]) -> None:
    channels = inputs[0].transpose(0, 1).flatten(1)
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
