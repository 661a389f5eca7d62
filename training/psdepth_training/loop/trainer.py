"""The training loop. A batch follows from the seed and its step alone, so a resumed run equals an unbroken one."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from depth_core.devices import channels_last, choose_device
from depth_core.errors import InputError
from depth_core.files.atomic import SCRATCH_PREFIX
from depth_core.inference.checkpoints import Description, read_checkpoint, write_checkpoint

from ..evaluation.scoring import Scores
from .muon import Muon
from ..recipes.recipe import Phase, Recipe
from .state import TrainingState

Batch = dict[str, Tensor]
Validation = Callable[[Path], dict[str, Scores]]
LOG_EVERY = 50


class Task(Protocol):
    """What differs between the networks."""

    normalisation: str
    stored_type: torch.dtype

    def batch(self, rng: Generator, phase: Phase) -> Batch: ...
    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]: ...


class Batches(Dataset[Batch]):
    def __init__(self, task: Task, recipe: Recipe, rank: int, ranks: int) -> None:
        if uneven := [phase.batch for phase in recipe.phases if phase.batch % ranks]:
            raise InputError(f"a batch of {uneven[0]} cannot be shared evenly among {ranks} ranks: change one of them")
        self.task, self.recipe, self.rank, self.ranks = task, recipe, rank, ranks

    def __getitem__(self, step: int) -> Batch:
        phase = self.recipe.phase_at(step)
        share = phase.model_copy(update={"batch": phase.batch // self.ranks})
        return self.task.batch(np.random.default_rng([self.recipe.seed, step, self.rank]), share)


class Curves:
    """A run's TensorBoard log."""

    def __init__(self, folder: Path, start: int) -> None:
        self.writer = SummaryWriter(folder, purge_step=start + 1)
        self._recent: dict[str, list[Tensor]] = defaultdict(list)
        self.means: dict[str, float] = {}

    def add_losses(self, step: int, losses: dict[str, Tensor], rate: float, flush: bool) -> None:
        for name, loss in losses.items():
            self._recent[name].append(loss.detach())
        if flush:
            self.means = {name: torch.stack(self._recent.pop(name)).mean().item() for name in losses}
            self.writer.add_scalar("learning rate", rate, step)
            for name, mean in self.means.items():
                self.writer.add_scalar(f"loss/{name}", mean, step)

    def add_validation(self, step: int, sets: dict[str, Scores]) -> None:
        for name, scores in sets.items():
            means = scores.means("ours")
            tqdm.write(
                f"step {step}, {name}: "
                + ", ".join(f"{metric} {value:.3f}" for metric, value in list(means.items())[:7])
            )
            for problem in scores.problems()[:5]:
                tqdm.write(f"  skipped: {problem}")
            for metric, value in means.items():
                self.writer.add_scalar(f"{name}/{metric}", value, step)
            for index, sample in enumerate(scores.illustrated()):
                self.writer.add_image(
                    f"{name}/{index}", np.hstack(list(sample.pictures.values())), step, dataformats="HWC"
                )
        self.writer.flush()


def accelerator_for(recipe: Recipe) -> Accelerator:
    """Under `torchrun` it joins the other ranks, on GPUs or on CPUs."""
    cuda, precision = choose_device("auto").type == "cuda", recipe.precision
    if precision == "auto":
        precision = "no" if not cuda else "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return Accelerator(cpu=not cuda, mixed_precision=precision)


def train(
    accelerator: Accelerator,
    network: nn.Module,
    task: Task,
    recipe: Recipe,
    folder: Path,
    validate: Validation,
    workers: int,
) -> Path:
    """Train, or resume, the run in `folder`. Returns the path of its weights."""
    batches = Batches(task, recipe, accelerator.process_index, accelerator.num_processes)
    network = channels_last(network).to(accelerator.device)
    state = TrainingState(network, _optimiser(network, recipe), accelerator.scaler)
    description = Description(recipe.architecture, task.normalisation, recipe.settings, recipe.model_dump(mode="json"))
    state_path, weights_path = folder / "state.safetensors", folder / "weights.safetensors"
    start = state.restore(state_path, recipe) if state_path.exists() else 0
    if weights_path.exists() and not (start and _came_from(weights_path, recipe)):
        raise InputError(f"{weights_path} is not of a run that this recipe resumes: move it, or choose a new folder")
    parallel, optimiser = accelerator.prepare(network, state.optimiser)
    curves = Curves(folder, start) if accelerator.is_main_process else None

    def save_weights() -> None:
        tensors = {
            name: tensor.to(task.stored_type) if tensor.is_floating_point() else tensor
            for name, tensor in network.state_dict().items()
        }
        write_checkpoint(weights_path, tensors, description)

    if start and curves:  # The last run may have been killed while it wrote a file, or between its two.
        for unfinished in folder.glob(f"{SCRATCH_PREFIX}*"):
            unfinished.unlink()
        save_weights()
    loader = DataLoader(
        batches,
        None,
        sampler=range(start, recipe.steps),
        num_workers=workers,
        pin_memory=accelerator.device.type == "cuda",
    )
    progress = tqdm(loader, "training", recipe.steps, initial=start, mininterval=2, disable=curves is None)
    for step, batch in enumerate(progress, start):
        _set_training(network, recipe.phase_at(step))
        losses = task.losses(parallel, send_to_device(batch, accelerator.device, non_blocking=True))
        accelerator.backward(sum(losses.values()))
        if recipe.gradient_limit:
            accelerator.clip_grad_norm_(network.parameters(), recipe.gradient_limit)
        for group in optimiser.param_groups:
            group["lr"] = recipe.rate_at(step)
        optimiser.step()
        optimiser.zero_grad()

        done, last = step + 1, step + 1 == recipe.steps
        validating = bool(recipe.validation) and (last or done % recipe.validate_every == 0)
        if curves:
            curves.add_losses(done, losses, recipe.rate_at(step), flush=last or done % LOG_EVERY == 0)
            progress.set_postfix(curves.means, refresh=False)
            if last or validating or done % recipe.save_every == 0:
                if not all(weight.isfinite().all() for weight in network.parameters()):
                    raise InputError(f"training diverged by step {done}; the last save is kept. Lower learning_rate")
                state.save(state_path, done, description)
                save_weights()
        if validating:
            accelerator.wait_for_everyone()
            scores = validate(weights_path)
            if curves:
                curves.add_validation(done, scores)
    if curves:
        curves.writer.close()
    accelerator.end_training()
    return weights_path


def _came_from(weights: Path, recipe: Recipe) -> bool:
    earlier = read_checkpoint(weights)[1].recipe
    return bool(earlier) and recipe.continues(Recipe.checked(**earlier), 0)


def _optimiser(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    if recipe.optimiser == "adam":
        return torch.optim.Adam(trained, weight_decay=recipe.weight_decay)
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(trained, momentum=0.9, weight_decay=recipe.weight_decay)
    return Muon(network, recipe.weight_decay)


def _set_training(network: nn.Module, phase: Phase) -> None:
    network.train()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d | nn.BatchNorm3d):
            layer.train(not phase.freeze_norm)
