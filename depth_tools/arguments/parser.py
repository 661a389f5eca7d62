"""The parser, and what the entry point needs to know of each subcommand."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from dataclasses import dataclass
from pathlib import Path

from depth_core.installation import running_copy

INSTALL_PACKAGE = "activate the venv that has this package's libraries, or install them as the README says"
INSTALL_ROS = "source ROS 2, or run `make build` in a checkout"
INSTALL_TRAINING = "in a checkout, run pip install '.[train]', or beside ROS scripts/install_libraries.py train"
INSTALL_EXPORT = "in a checkout, run pip install '.[export]', or beside ROS scripts/install_libraries.py export"


@dataclass(frozen=True)
class Command:
    name: str
    function: str  # "module.function" within `commands`, as text so that only the one that runs is imported
    summary: str
    installation: str = INSTALL_PACKAGE  # the advice if a library is missing
    writes_files: bool = True
    runs_many_frames: bool = False  # Its process then keeps freed memory, as a node's does.
    ends_with_ctrl_c: bool = False  # Then that is no failure.


class CommandLine:
    def __init__(self) -> None:
        self.parser = ArgumentParser(
            "psdepth",
            description="Metric depth from a stereo pair or a 360° camera.",
            formatter_class=RawDescriptionHelpFormatter,  # so that the version's path stays on one line
        )
        self.parser.add_argument("--version", action="version", version=running_copy().replace("%", "%%"))
        self._subparsers = self.parser.add_subparsers(required=True, metavar="COMMAND")

    def add(self, command: Command) -> ArgumentParser:
        parser = self._subparsers.add_parser(command.name, help=command.summary, description=command.summary)
        parser.set_defaults(command=command)
        if command.writes_files:
            parser.add_argument(
                "-o", "--output", type=Path, required=True, metavar="DIR", help="The folder to write into."
            )
        return parser
