"""psdepth render."""

from argparse import Namespace

from depth_core.errors import InputError
from psdepth_training.render.demo_bag import write_demo
from psdepth_training.render.folder import render_folder


def render(options: Namespace) -> None:
    if options.seed < 0 or options.scenes < 1:
        raise InputError("--seed must be at least 0, and --scenes at least 1")
    if options.what == "demo":
        write_demo(options.output, options.seed, options.furniture)
    else:
        samples = render_folder(
            options.what, options.output, options.scenes, options.seed, options.furniture, options.style
        )
        print(f"{len(samples)} samples in {options.output}")
