"""The training loop. A batch follows from the seed and its step alone, so a resumed run equals an unbroken one."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from depth_core.devices import channels_last, choose_device
from depth_core.errors import InputError
from depth_core.inference.checkpoints import Description, write_checkpoint

from ..evaluation.scoring import Scores
from ..recipes.recipe import SGD_MOMENTUM, Recipe
from ..tasks.interface import Batch, Phase, SomeTask
from .curves import Curves
from .muon import Muon
from .run_folder import RunFolder
from .state import TrainingState

Validation = Callable[[Path], dict[str, Scores]]  # from weights to each set's scores
LOG_EVERY = 50  # steps


class Batches(Dataset[Batch]):
    """One rank's share of each step's batch."""

    def __init__(self, task: SomeTask, recipe: Recipe, rank: int, ranks: int) -> None:
        if uneven := [phase.batch for phase in recipe.phases if phase.batch % ranks]:
            raise InputError(f"a batch of {uneven[0]} cannot be shared evenly among {ranks} ranks: change one of them")
        self._task = task
        self._recipe = recipe
        self._rank = rank
        self._ranks = ranks

    def __getitem__(self, step: int) -> Batch:
        phase = self._recipe.phase_at(step)
        rng = np.random.default_rng([self._recipe.seed, step, self._rank])
        return self._task.batch(rng, phase.replaced(batch=phase.batch // self._ranks))


def accelerator_for(recipe: Recipe) -> Accelerator:
    """Under `torchrun` it joins the other ranks, on GPUs or on CPUs."""
    has_cuda = choose_device("auto").type == "cuda"
    precision = recipe.precision
    if precision == "auto" and has_cuda:
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif precision == "auto":
        precision = "no"
    return Accelerator(cpu=not has_cuda, mixed_precision=precision)


class Trainer:
    """Every rank trains and validates. Only the main one writes files."""

    def __init__(
        self,
        accelerator: Accelerator,
        network: nn.Module,
        settings: dict[str, object],
        task: SomeTask,
        recipe: Recipe,
        folder: RunFolder,
        saved: TrainingState | None,
    ) -> None:
        self._accelerator = accelerator
        self._task = task
        self._recipe = recipe
        self._folder = folder
        self._batches = Batches(task, recipe, accelerator.process_index, accelerator.num_processes)
        self._description = Description(recipe.architecture, task.normalisation, settings, recipe.as_stored())
        self._network = channels_last(network).to(accelerator.device)
        has_volumes = any(isinstance(layer, nn.Conv3d) for layer in network.modules())
        if has_volumes and accelerator.mixed_precision != "no" and accelerator.device.type == "cpu":
            # In reduced precision, oneDNN's gradient of a 3-D kernel can hold garbage when the volume is very small.
            torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        optimiser = _optimiser(self._network, recipe)
        self._start = saved.step if saved else 0
        if saved:
            saved.restore_optimiser(optimiser, accelerator.scaler)
        self._parallel_network, self._optimiser = accelerator.prepare(self._network, optimiser)

    def run(self, validate: Validation, workers: int) -> None:
        recipe = self._recipe
        curves = Curves(self._folder.path, self._start) if self._accelerator.is_main_process else None
        if self._start and curves:  # The last run may have been killed while it wrote a file, or between its two.
            self._folder.remove_unfinished_files()
            self._save_weights()
        loader = DataLoader(
            self._batches,
            batch_size=None,
            sampler=range(self._start, recipe.steps),
            num_workers=workers,
            pin_memory=self._accelerator.device.type == "cuda",
        )
        progress = tqdm(loader, "training", recipe.steps, initial=self._start, mininterval=2, disable=curves is None)
        for step, batch in enumerate(progress, self._start):
            losses = self._learn(step, batch)
            done = step + 1
            is_last = done == recipe.steps
            validates = bool(recipe.validation) and (is_last or done % recipe.validate_every == 0)
            if curves:
                curves.add_losses(done, losses, recipe.rate_at(step), flush=is_last or done % LOG_EVERY == 0)
                progress.set_postfix(curves.means, refresh=False)
                if is_last or validates or done % recipe.save_every == 0:
                    self._save(done)
            if validates:
                self._accelerator.wait_for_everyone()
                scores = validate(self._folder.weights)
                if curves:
                    curves.add_validation(done, scores)
        if curves:
            curves.close()

    def _learn(self, step: int, batch: Batch) -> dict[str, Tensor]:
        _set_training(self._network, self._recipe.phase_at(step))
        batch = send_to_device(batch, self._accelerator.device, non_blocking=True)
        losses = self._task.losses(self._parallel_network, batch)
        self._accelerator.backward(sum(losses.values()))
        if self._recipe.gradient_limit:
            self._accelerator.clip_grad_norm_(self._network.parameters(), self._recipe.gradient_limit)
        for group in self._optimiser.param_groups:
            group["lr"] = self._recipe.rate_at(step)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return losses

    def _save(self, done: int) -> None:
        if not all(weight.isfinite().all() for weight in self._network.parameters()):
            raise InputError(f"training diverged by step {done}; the last save is kept. Lower learning_rate")
        state = TrainingState.of(done, self._network, self._optimiser, self._accelerator.scaler)
        write_checkpoint(self._folder.state, state.tensors(), self._description)
        self._save_weights()

    def _save_weights(self) -> None:
        tensors = {
            name: tensor.to(self._task.stored_type) if tensor.is_floating_point() else tensor
            for name, tensor in self._network.state_dict().items()
        }
        write_checkpoint(self._folder.weights, tensors, self._description)


def _optimiser(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    if recipe.optimiser == "adam":
        return torch.optim.Adam(trained, weight_decay=recipe.weight_decay)
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(trained, momentum=SGD_MOMENTUM, weight_decay=recipe.weight_decay)
    return Muon(network, recipe.weight_decay)


def _set_training(network: nn.Module, phase: Phase) -> None:
    network.train()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d | nn.BatchNorm3d):
            layer.train(not phase.freeze_norm and layer.get_parameter("weight").requires_grad)
