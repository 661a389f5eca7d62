"""From a recipe to weights: finds or renders the data, builds the network, and trains it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import torch
from accelerate import Accelerator

from depth_core.errors import InputError
from depth_core.inference.checkpoints import read_checkpoint
from depth_core.inference.programs import Network
from depth_core.runtime.sensor import SomeSensor

from ..datasets import find_items, sensor_of
from ..datasets.items import Item
from ..datasets.mixture import Mixture
from ..datasets.source import RENDERED, Source
from ..evaluation.scoring import Scores, score_items
from ..recipes.recipe import RUN_BEFORE, Recipe
from ..tasks.interface import TaskInputs
from ..tasks.registry import Architecture, architecture_named
from .run_folder import RunFolder
from .trainer import Trainer, accelerator_for


def run_recipe(recipe: Recipe, data: Path, output: Path, furniture: Path | None = None, workers: int = 0) -> Path:
    """Train, or resume, the run in `output`, after any earlier ones. Returns the path of its weights."""
    torch.set_flush_denormal(True)  # Denormal numbers slow a CPU's convolutions many times over.
    accelerator = accelerator_for(recipe)
    run = partial(_run, accelerator=accelerator, data=data, furniture=furniture, workers=workers)
    weights = None
    for number, earlier in enumerate(recipe.earlier_runs, 1):
        weights = run(earlier, output / "earlier" / str(number), weights)
        accelerator.wait_for_everyone()
        accelerator.free_memory()
    weights = run(recipe, output, weights)
    accelerator.end_training()
    return weights


def _run(
    recipe: Recipe,
    output: Path,
    before: Path | None,
    accelerator: Accelerator,
    data: Path,
    furniture: Path | None,
    workers: int,
) -> Path:
    architecture = architecture_named(recipe.architecture)
    folder = RunFolder(output)
    with accelerator.main_process_first():
        training = [(source, _items(source, architecture.sensor, data, furniture)) for source in recipe.data]
        validation = [(source, _items(source, architecture.sensor, data, furniture)) for source in recipe.validation]
        saved = folder.saved_state(recipe)
        start = None if saved else _start_checkpoint(architecture, recipe, before)
        settings = folder.saved_settings() if saved else _first_settings(recipe, start)
        network = _random_network(architecture, settings, recipe.seed)
        inputs = TaskInputs(
            network, Mixture(training), recipe.without, recipe.options, folder.cache, accelerator.device
        )
        if saved:
            network.load_state_dict(saved.network)
        elif recipe.start_from == "published":
            architecture.task.load_published_backbone(inputs)
        elif start:
            _load_checkpoint(network, start, recipe)
        task = architecture.task(inputs)
        output.mkdir(parents=True, exist_ok=True)

    def validate(weights: Path) -> dict[str, Scores]:
        scorer = task.scorer({"checkpoint": weights, "device": accelerator.device, "backend": "torch"})
        return {
            f"{source.kind} {source.path} {source.split}": score_items(items, scorer) for source, items in validation
        }

    trainer = Trainer(accelerator, network, settings, task, recipe, folder, saved)
    del saved  # It holds a second copy of the weights.
    trainer.run(validate, workers)
    return folder.weights


def _items(source: Source, sensor: SomeSensor, data: Path, furniture: Path | None) -> list[Item]:
    folder = data / Path(source.path).expanduser()
    if source.kind == RENDERED:
        from ..render.folder import render_folder  # Its ray tracer is not built for every machine.

        rendered = render_folder(sensor.name, folder, source.scenes, source.seed, furniture, source.style)
        wanted = {path.name for path in rendered}
        return [item for item in find_items(f"{sensor.name}-folder", folder) if item.name in wanted]
    if sensor_of(source.kind) != sensor.name:
        raise InputError(f"{source.kind} is not a {sensor.name} data set, which this recipe's network needs")
    return find_items(source.kind, folder, source.split)


def _start_checkpoint(architecture: Architecture, recipe: Recipe, before: Path | None) -> Path | None:
    if recipe.start_from == RUN_BEFORE and before:
        return before
    if recipe.start_from in ("published", "random"):
        return None
    if recipe.start_from == "shipped":
        return architecture.sensor.shipped_weights
    return Path(recipe.start_from).expanduser()


def _first_settings(recipe: Recipe, start: Path | None) -> dict[str, object]:
    """A network that is trained further keeps each switch that the recipe does not name."""
    inherited = {}
    if start and not recipe.grow:
        _, description = read_checkpoint(start)
        if description.architecture == recipe.architecture:
            inherited = description.settings
    return {**inherited, **recipe.settings}


def _random_network(architecture: Architecture, settings: Mapping[str, object], seed: int) -> Network:
    torch.manual_seed(seed)
    try:
        return architecture.network(**settings)
    except TypeError as error:
        raise InputError(f"the settings {settings} do not suit {architecture.name}: {error}") from error


def _load_checkpoint(network: Network, path: Path, recipe: Recipe) -> None:
    tensors, description = read_checkpoint(path)
    try:
        network.load_state_dict(_grown(tensors, network) if recipe.grow else tensors)
    except RuntimeError as error:
        raise InputError(
            f"{path} holds {description.architecture} {description.settings}, "
            f"not the recipe's {recipe.architecture} {recipe.settings}"
        ) from error


def _grown(tensors: dict[str, torch.Tensor], network: Network) -> dict[str, torch.Tensor]:
    """The network's own first weights, with those of a smaller one in their leading corners."""
    grown = network.state_dict()
    for name in tensors.keys() & grown.keys():
        corner = tuple(slice(size) for size in tensors[name].shape)
        grown[name][corner] = tensors[name]
    return tensors | grown
