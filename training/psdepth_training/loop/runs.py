"""From a recipe to weights: finds or renders the data, builds the network, and trains it."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from depth_core.errors import InputError
from depth_core.inference.checkpoints import read_checkpoint
from hsm_stereo_ros.estimator import StereoEstimator
from pano_depth_ros.estimator import PanoEstimator

from ..datasets import find_items, sensor_of
from ..datasets.mixture import Mixture
from ..evaluation import pano, stereo
from ..evaluation.scoring import Scores, score_items
from ..tasks.hsm import HsmTask
from ..tasks.pano_lite import PanoLiteTask, quantised_backbone
from ..tasks.pano_resnet50 import PanoResNetTask
from ..tasks.pretrained import load_published_resnet
from ..recipes.recipe import Recipe, Source
from ..tasks.hsm_lite import StereoLiteTask
from .trainer import Task, accelerator_for, train

ESTIMATORS: dict[str, Any] = {"stereo": StereoEstimator, "pano": PanoEstimator}


def run_recipe(recipe: Recipe, data: Path, output: Path, furniture: Path | None = None, workers: int = 0) -> Path:
    torch.set_flush_denormal(True)  # Denormal numbers slow a CPU's convolutions many times over.
    accelerator = accelerator_for(recipe)
    with accelerator.main_process_first():
        training, validation = (
            [(source, _items(source, recipe.sensor, data, furniture)) for source in sources]
            for sources in (recipe.data, recipe.validation)
        )
        network = _first_network(recipe)
        task = _task(recipe, network, Mixture(training), output / "cache", accelerator.device)
        output.mkdir(parents=True, exist_ok=True)

    def validate(weights: Path) -> dict[str, Scores]:
        settings = {"checkpoint": weights, "device": accelerator.device, "backend": "torch"}
        scorer: Any = stereo.StereoScorer(settings) if recipe.sensor == "stereo" else pano.PanoScorer(settings)
        return {
            f"{source.kind} {source.path} {source.split}": score_items(items, scorer) for source, items in validation
        }

    return train(accelerator, network, task, recipe, output, validate, workers)


def _items(source: Source, sensor: str, data: Path, furniture: Path | None) -> list[Any]:
    folder = data / Path(source.path).expanduser()
    if source.kind == "rendered":
        from ..render.folder import render_folder  # Its ray tracer is not built for every machine.

        wanted = {
            path.name for path in render_folder(sensor, folder, source.scenes, source.seed, furniture, source.style)
        }
        return [item for item in find_items(f"{sensor}-folder", folder) if item.name in wanted]
    if sensor_of(source.kind) != sensor:
        raise InputError(f"{source.kind} is not a {sensor} data set, which this recipe's network needs")
    return find_items(source.kind, folder, source.split)


def _first_network(recipe: Recipe) -> nn.Module:
    estimator = ESTIMATORS[recipe.sensor]
    torch.manual_seed(recipe.seed)
    try:
        network = next(kind for kind in estimator.networks if kind.architecture == recipe.architecture)(
            **recipe.settings
        )
    except TypeError as error:
        raise InputError(f"the settings {recipe.settings} do not suit {recipe.architecture}: {error}") from error
    if recipe.start_from not in ("published", "random"):
        path = estimator.shipped_weights if recipe.start_from == "shipped" else Path(recipe.start_from).expanduser()
        tensors, description = read_checkpoint(path)
        try:
            network.load_state_dict(_grown(tensors, network) if recipe.grow else tensors)
        except RuntimeError as error:
            raise InputError(
                f"{path} holds {description.architecture} {description.settings}, "
                f"not the recipe's {recipe.architecture} {recipe.settings}"
            ) from error
    return network


def _grown(tensors: dict[str, torch.Tensor], network: nn.Module) -> dict[str, torch.Tensor]:
    """The network's own first weights, with those of a smaller one in their leading corners."""
    grown = network.state_dict()
    for name in tensors.keys() & grown.keys():
        grown[name][tuple(slice(size) for size in tensors[name].shape)] = tensors[name]
    return tensors | grown


def _task(recipe: Recipe, network: Any, mixture: Mixture[Any], cache: Path, device: torch.device) -> Task:
    if recipe.architecture == "hsm":
        return HsmTask(mixture, recipe.without)
    if recipe.architecture == "hsm-lite":
        return StereoLiteTask(mixture, recipe.without, network.surfaces is not None, recipe.slack)
    if recipe.architecture == "pano-resnet50":
        if recipe.start_from == "published":
            load_published_resnet(network.backbone)
        return PanoResNetTask(mixture, recipe.without, network)
    if recipe.start_from == "random":
        raise InputError("pano-lite's backbone is frozen, and cannot start from random weights")
    if recipe.start_from == "published":
        network.backbone = quantised_backbone(mixture, cache)
    return PanoLiteTask(mixture, recipe.without, network.backbone.to(device), cache, recipe.caution)
