"""The commands that make training data, train and evaluate."""

from argparse import ArgumentParser
from pathlib import Path

from hsm_stereo_ros.settings import StereoSettings

from .parser import INSTALL_TRAINING, Command, CommandLine
from .settings import add_settings

STYLES = (
    "plain",
    "busy",
    "fitted",
    "robot",
    "city",
    "banked-city",
    "halls",
    "car-parks",
    "shadowless",
    "homes",
    "streets",
)

RENDER = Command("render", "render.render", "Render training scenes, or the demo bag.", INSTALL_TRAINING)
ANNOTATE = Command(
    "annotate",
    "annotate.annotate",
    "Normals, planes and camera heights from a set of depth panoramas.",
    INSTALL_TRAINING,
)
TRAIN = Command("train", "train.train", "Train a network, or resume the run in the output folder.", INSTALL_TRAINING)
EVAL = Command(
    "eval", "evaluate.evaluate", "Score a checkpoint on data sets, beside the papers' figures.", INSTALL_TRAINING
)


def add_commands(command_line: CommandLine) -> None:
    _render(command_line.add(RENDER))
    _annotate(command_line.add(ANNOTATE))
    _train(command_line.add(TRAIN))
    _eval(command_line.add(EVAL))


def _render(parser: ArgumentParser) -> None:
    parser.add_argument("what", choices=["stereo", "pano", "drives", "demo"])
    parser.add_argument("--scenes", type=int, default=100, help="Each gives up to four samples, or a drive of eight.")
    parser.add_argument("--style", choices=STYLES, default="plain", help="The kind of place, and what it holds.")
    parser.add_argument("--seed", type=int, default=0)
    _add_furniture(parser)


def _annotate(parser: ArgumentParser) -> None:
    parser.add_argument("kind", help="The kind of data set, such as matterport3d or pano-folder.")
    parser.add_argument("path", type=Path)
    _add_split(parser)
    parser.add_argument("--workers", type=int, help="Processes. Default: one for each core.")


def _train(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", help="A shipped recipe's name, or a YAML file.")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="What the recipe's paths are relative to. Default: `data` in the output folder.",
    )
    parser.add_argument(
        "--set",
        dest="changes",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="Change the recipe, as in phases.0.steps=100.",
    )
    parser.add_argument("--workers", type=int, default=0, help="Processes that prepare batches, on each rank.")
    _add_furniture(parser)


def _eval(parser: ArgumentParser) -> None:
    parser.add_argument("sets", nargs="+", metavar="KIND PATH", help="Such as: kitti2015 data/kitti2015.")
    _add_split(parser)
    parser.add_argument("--no-baseline", action="store_true", help="Leave SGBM out.")
    parser.add_argument(
        "--robustness", action="store_true", help="Add the stereo robustness studies; about 30 times the work."
    )
    parser.add_argument(
        "--sequences", action="store_true", help="Take each folder of panoramas as a drive, and measure by its motion."
    )
    parser.add_argument("--submission", action="store_true", help="Write Middlebury's or KITTI's submission files.")
    add_settings(parser, StereoSettings)


def _add_split(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--split",
        default="all",
        help="A split such as test, several joined by +, or a .txt list in the set's folder. Default: all.",
    )


def _add_furniture(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--furniture",
        type=Path,
        metavar="DIR",
        help="Sweet Home 3D's .sh3f libraries. Default: where Debian installs them.",
    )
