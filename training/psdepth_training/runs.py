"""From a recipe to weights: renders the scenes, and trains on them."""

from pathlib import Path

import torch
from accelerate import PartialState

from .pano_task import PanoTask
from .recipe import Recipe
from .render.folder import render_folder
from .stereo_task import StereoTask
from .trainer import Task, train


def run_recipe(recipe: Recipe, data: Path, output: Path, furniture: Path | None = None, workers: int = 0) -> Path:
    torch.set_flush_denormal(True)  # Denormal numbers slow a CPU's convolutions many times over.
    task: Task
    with PartialState().main_process_first():
        if recipe.architecture == "hsm-lite":
            task = StereoTask(render_folder("stereo", data / "stereo", recipe.scenes, recipe.seed, furniture))
        else:
            task = PanoTask(
                render_folder("pano", data / "pano", recipe.scenes, recipe.seed, furniture), data / "pano-features"
            )
    return train(task, recipe, output, workers)
