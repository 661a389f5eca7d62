"""The training loop. A batch follows from the seed and its step alone, so a resumed run equals an unbroken one."""

from collections import defaultdict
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

from depth_core.checkpoints import Description, read_checkpoint, write_checkpoint
from depth_core.errors import InputError

from .muon import muon_and_adamw
from .recipe import Phase, Recipe

Batch = dict[str, Tensor]
LOG_EVERY = 50


class Task(Protocol):
    """What differs between the sensors."""

    normalisation: str
    stored_type: torch.dtype

    def network(self) -> nn.Module: ...
    def batch(self, rng: Generator, phase: Phase) -> Batch: ...
    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]: ...


class Batches(Dataset[Batch]):
    def __init__(self, task: Task, recipe: Recipe, rank: int) -> None:
        self.task, self.recipe, self.rank = task, recipe, rank

    def __getitem__(self, step: int) -> Batch:
        return self.task.batch(np.random.default_rng([self.recipe.seed, step, self.rank]), self.recipe.phase_at(step))


def train(task: Task, recipe: Recipe, folder: Path, workers: int = 0) -> Path:
    """Train, or resume, the run in `folder`. Returns the path of its weights."""
    accelerator = Accelerator()
    torch.manual_seed(recipe.seed)
    network = _channels_last(task.network()).to(accelerator.device)
    optimisers = muon_and_adamw(network, recipe.weight_decay)
    description = Description(recipe.architecture, task.normalisation, recipe=recipe.model_dump(mode="json"))
    folder.mkdir(parents=True, exist_ok=True)
    state_path, weights_path = folder / "state.safetensors", folder / "weights.safetensors"
    start = _restore(state_path, network, optimisers, recipe) if state_path.exists() else 0
    parallel, *steppers = accelerator.prepare(network, *optimisers)

    steps = range(start, recipe.steps)
    batches = DataLoader(Batches(task, recipe, accelerator.process_index), None, sampler=steps, num_workers=workers)
    progress = tqdm(
        batches, "training", recipe.steps, initial=start, mininterval=5, disable=not accelerator.is_main_process
    )
    curves = SummaryWriter(folder, purge_step=start) if accelerator.is_main_process else None
    recent: dict[str, list[float]] = defaultdict(list)
    for step, batch in enumerate(progress, start):
        network.train()
        for layer in network.modules():
            if isinstance(layer, nn.BatchNorm2d | nn.BatchNorm3d):
                layer.train(not recipe.phase_at(step).freeze_norm)
        losses = task.losses(parallel, send_to_device(batch, accelerator.device))
        accelerator.backward(sum(losses.values()))
        accelerator.clip_grad_norm_(network.parameters(), 2)
        for stepper in steppers:
            for group in stepper.param_groups:
                group["lr"] = recipe.rate_at(step)
            stepper.step()
            stepper.zero_grad()

        if curves is None:
            continue
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if (step + 1) % LOG_EVERY == 0:
            means = {name: np.mean(recent.pop(name)) for name in losses}
            progress.set_postfix(means, refresh=False)
            for name, mean in means.items():
                curves.add_scalar(f"loss/{name}", mean, step + 1)
        if (step + 1) % recipe.save_every == 0 or step + 1 == recipe.steps:
            weights = {
                name: tensor.to(task.stored_type) if tensor.is_floating_point() else tensor
                for name, tensor in network.state_dict().items()
            }
            write_checkpoint(weights_path, weights, description)
            write_checkpoint(state_path, _state(network, optimisers, step + 1), description)
    if curves is not None:
        curves.close()
    accelerator.end_training()
    return weights_path


def _channels_last(network: nn.Module) -> nn.Module:
    for weight in network.parameters():
        if weight.ndim in (4, 5):
            weight.data = weight.data.contiguous(
                memory_format=torch.channels_last if weight.ndim == 4 else torch.channels_last_3d
            )
    return network


def _state(network: nn.Module, optimisers: list[torch.optim.Optimizer], step: int) -> dict[str, Tensor]:
    state = {"step": torch.tensor(step)} | network.state_dict(prefix="network/")
    for number, optimiser in enumerate(optimisers):
        for index, tensors in optimiser.state_dict()["state"].items():
            state |= {f"optimiser{number}/{index}/{name}": tensor for name, tensor in tensors.items()}
    return state


def _restore(path: Path, network: nn.Module, optimisers: list[torch.optim.Optimizer], recipe: Recipe) -> int:
    state, description = read_checkpoint(path)
    step, earlier = int(state.pop("step")), Recipe(**description.recipe)
    schedule = {"phases", "decay_steps", "save_every"}
    same_so_far = step <= recipe.steps and all(
        earlier.rate_at(done) == recipe.rate_at(done)
        and earlier.phase_at(done).model_dump(exclude={"steps"}) == recipe.phase_at(done).model_dump(exclude={"steps"})
        for done in range(step)
    )
    if not same_so_far or earlier.model_dump(exclude=schedule) != recipe.model_dump(exclude=schedule):
        raise InputError(f"{path.parent} holds a run of another recipe: choose a new output folder")
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in state.items():
        owner, _, name = key.rpartition("/")
        groups[owner][name] = tensor
    network.load_state_dict(groups["network"])
    for number, optimiser in enumerate(optimisers):
        saved = optimiser.state_dict()
        saved["state"] = {
            int(owner.partition("/")[2]): tensors
            for owner, tensors in groups.items()
            if owner.startswith(f"optimiser{number}/")
        }
        optimiser.load_state_dict(saved)
    return step
