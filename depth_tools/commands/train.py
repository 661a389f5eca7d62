"""psdepth train."""

from argparse import Namespace

from depth_core.errors import InputError
from psdepth_training.loop.runs import run_recipe
from psdepth_training.recipes.reading import read_recipe


def train(options: Namespace) -> None:
    if options.workers < 0:
        raise InputError("--workers must be at least 0")
    recipe = read_recipe(options.recipe, options.changes)
    weights = run_recipe(
        recipe, options.data or options.output / "data", options.output, options.furniture, options.workers
    )
    print(f"the weights are in {weights}")
