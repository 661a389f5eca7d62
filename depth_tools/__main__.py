"""The psdepth command."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from depth_core.errors import InputError
from depth_core.runtime.memory import keep_freed_memory, lasting_objects

from .arguments import bags, checks, stills, training
from .arguments.parser import Command, CommandLine

INTERRUPTED = 130  # a shell's exit status for Ctrl-C


def main(arguments: Sequence[str] | None = None) -> None:
    # A damaged picture or video gets one line of ours, and none from the decoders.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    warnings.filterwarnings("ignore", module="PIL")
    command_line = CommandLine()
    for group in (stills, bags, checks, training):
        group.add_commands(command_line)
    options = command_line.parser.parse_args(arguments)
    command: Command = options.command
    module, function = command.function.split(".")
    try:
        with lasting_objects():
            run = getattr(import_module(f"depth_tools.commands.{module}"), function)
        if command.runs_many_frames:
            keep_freed_memory()
        run(options)
    except ModuleNotFoundError as error:
        sys.exit(f"error: {sys.executable} cannot import {error.name}: {command.installation}")
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(0 if command.ends_with_ctrl_c else INTERRUPTED)


if __name__ == "__main__":
    main()
