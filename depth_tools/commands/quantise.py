"""psdepth quantise: a copy of a checkpoint, with the ranges that let a CPU run it on 8-bit integers."""

from argparse import Namespace
from dataclasses import replace

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.inference.checkpoints import read_checkpoint, write_checkpoint
from psdepth_training.loop.ranges import ranges_for

NAME = "quantised.safetensors"


def quantise(options: Namespace) -> None:
    if options.samples < 1:
        raise InputError("--samples must be at least 1")
    folder = OutputFolder(options.output, "quantise")
    folder.check([NAME])
    tensors, description = read_checkpoint(options.checkpoint)
    ranges = ranges_for(options.checkpoint, options.pairs, options.samples)
    with folder.writing(NAME) as scratch:
        write_checkpoint(scratch, tensors, replace(description, ranges=ranges))
    print(f"wrote {folder.path / NAME}, in which {len(ranges)} layers run on integers")
