"""The commands that try the product on a machine, or ready it for another."""

from argparse import ArgumentParser
from pathlib import Path

from depth_core.inference.backends.registry import BACKENDS
from hsm_stereo_ros.levels import LEVELS
from hsm_stereo_ros.settings import StereoSettings

from .parser import INSTALL_EXPORT, INSTALL_ROS, INSTALL_TRAINING, Command, CommandLine
from .settings import add_settings

BENCH = Command(
    "bench", "bench.bench", "Time the product beside its peers.", INSTALL_ROS, writes_files=False, runs_many_frames=True
)
CHECK = Command("check", "check.check", "Compare a device's results with the CPU's, and time it.", writes_files=False)
SOAK = Command(
    "soak",
    "soak.soak",
    "Overload both nodes with faulty input, and see that they hold.",
    INSTALL_ROS,
    writes_files=False,
)
EXPORT = Command("export", "export.export", "Write a model as ONNX, for one image size.", INSTALL_EXPORT)
QUANTISE = Command("quantise", "quantise.quantise", "Ready a checkpoint for 8-bit integers on a CPU.", INSTALL_TRAINING)


def add_commands(command_line: CommandLine) -> None:
    _bench(command_line.add(BENCH))
    _check(command_line.add(CHECK))
    command_line.add(SOAK).add_argument("--minutes", type=float, default=15)
    _export(command_line.add(EXPORT))
    _quantise(command_line.add(QUANTISE))


def _bench(parser: ArgumentParser) -> None:
    _add_sizes(parser, ["640x480:128", "1280x384:192", "1920x1088:256", "2496x2048:512", "1920x960"])
    parser.add_argument(
        "--through",
        nargs="+",
        choices=["python", "command", "folder", "video", "node", "resize", "bag"],
        default=[],
        help="Default: all but resize, a node's stall at a new size. Nodes need ROS.",
    )
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--paper", action="store_true", help="Add the papers' networks, which are slow on a CPU.")
    parser.add_argument("--extras", action="store_true", help="Add rectifying and the scan, each alone.")
    parser.add_argument("--device", default="auto", help="cpu or cuda. Default: CUDA if present.")


def _check(parser: ArgumentParser) -> None:
    _add_sizes(parser, ["960x576:240", "2496x2048:512", "1920x960"])
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--backend", choices=BACKENDS, default="auto")
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--paper", action="store_true", help="Add the papers' networks, untrained.")


def _export(parser: ArgumentParser) -> None:
    parser.add_argument("size", metavar="WxH[:RANGE]|pano", help="A stereo pair and its range, or `pano`.")
    add_settings(parser, StereoSettings, without=["max_disparity", "device", "backend", "threads", "min_confidence"])


def _quantise(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, help="Of hsm-lite or pano-lite.")
    parser.add_argument("pairs", type=Path, nargs="?", help="For hsm-lite: a stereo-folder of scenes to measure on.")
    parser.add_argument("--samples", type=int, default=32, help="How many of those pairs to use.")


def _add_sizes(parser: ArgumentParser, default: list[str]) -> None:
    parser.add_argument(
        "sizes", nargs="*", default=default, metavar="WxH[:RANGE]", help="A stereo pair and its range, or a panorama."
    )
