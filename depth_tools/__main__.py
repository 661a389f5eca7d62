"""The psdepth command. Each subcommand imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from depth_core.errors import InputError
from depth_core.installation import running_copy
from depth_core.runtime.memory import lasting_objects
from depth_core.runtime.settings import CheckSettings
from hsm_stereo_ros.levels import LEVELS
from hsm_stereo_ros.settings import DriftSettings, StereoNodeSettings, StereoSettings
from pano_depth_ros.settings import PanoNodeSettings, PanoSettings

from .arguments.settings import add_settings

NEEDS_NOTHING = "pip install this package into it"
NEEDS_ROS = "source ROS 2, or run `make build` in a checkout"
NEEDS_EXTRA = "install the training extra: pip install '.[train]' in a checkout"
NEEDS_EXPORT = "install the export extra: pip install '.[export]' in a checkout"
INTERFACES = ("python", "command", "node", "resize", "bag")
NOT_FOR_BAGS = ("checkpoint", "scan_frame", "image_transport", "stale_after", "use_color", "latency_budget")
SPLIT_HELP = "A split such as test, several joined by +, or a .txt list in the set's folder. Default: all."


class Commands:
    def __init__(self) -> None:
        self.parser = argparse.ArgumentParser(
            "psdepth",
            description="Metric depth from a stereo pair or a 360° camera.",
            formatter_class=argparse.RawDescriptionHelpFormatter,  # so that the version's path stays on one line
        )
        self.parser.add_argument("--version", action="version", version=running_copy().replace("%", "%%"))
        self._commands = self.parser.add_subparsers(required=True, metavar="COMMAND")

    def add(self, name: str, function: str, needs: str, summary: str, writes: bool = True) -> argparse.ArgumentParser:
        command = self._commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(function=function, needs=needs)
        if writes:
            command.add_argument(
                "-o", "--output", type=Path, required=True, metavar="DIR", help="The folder to write into."
            )
        return command


def _add_running(commands: Commands) -> None:
    stereo = commands.add(
        "stereo",
        "stills.stereo",
        NEEDS_NOTHING,
        "Disparity from a rectified pair; with a calibration, also depth and a cloud.",
    )
    stereo.add_argument("left", type=Path)
    stereo.add_argument("right", type=Path)
    stereo.add_argument(
        "--calib",
        type=Path,
        action="append",
        metavar="FILE",
        help="Middlebury's or KITTI's calibration; or ROS camera_info YAML, given twice: left, then right.",
    )
    add_settings(stereo, StereoSettings)
    add_settings(stereo, DriftSettings)

    pano = commands.add(
        "pano", "stills.pano", NEEDS_NOTHING, "Range, planes and a cloud from an equirectangular panorama."
    )
    pano.add_argument("image", type=Path)
    pano.add_argument(
        "--up", type=float, nargs=3, metavar=("X", "Y", "Z"), help="The zenith, in the axes of a tilted panorama."
    )
    add_settings(pano, PanoSettings)
    for command in (stereo, pano):
        add_settings(command, CheckSettings)

    play = commands.add(
        "play", "play.play", NEEDS_ROS, "Publish a bag, where `ros2 bag` is not installed.", writes=False
    )
    play.add_argument("bag", type=Path)
    play.add_argument("--rate", type=float, default=1.0, help="Speed of playback.")
    play.add_argument("--loop", action="store_true", help="Start again at the end.")
    play.add_argument("--clock", action="store_true", help="Publish the bag's time on /clock.")
    play.add_argument("--wait", action="store_true", help="Start once something subscribes to one of the bag's images.")
    play.add_argument("--namespace", default="", help="Put before every topic but /tf and /tf_static.")

    commands.add("demo", "demo.demo", NEEDS_ROS, "Play the bundled bag through both live nodes, and write a report.")


def _add_checks(commands: Commands) -> None:
    bench = commands.add("bench", "bench.bench", NEEDS_ROS, "Time the product beside its peers.", writes=False)
    bench.add_argument(
        "sizes",
        nargs="*",
        default=["1280x384:192", "1920x1088:256", "2496x2048:512", "1920x960"],
        metavar="WxH[:RANGE]",
        help="A stereo pair and its range, or a panorama.",
    )
    bench.add_argument(
        "--through",
        nargs="+",
        choices=INTERFACES,
        default=[],
        help="Default: all but resize, a node's stall at a new size. Nodes need ROS.",
    )
    bench.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    bench.add_argument("--repeats", type=int, default=7)
    bench.add_argument("--paper", action="store_true", help="Add the papers' networks, which are slow on a CPU.")
    bench.add_argument("--device", default="auto", help="cpu or cuda. Default: CUDA if present.")

    check = commands.add(
        "check",
        "check.check",
        NEEDS_NOTHING,
        "Compare a device's results with the CPU's, and time it.",
        writes=False,
    )
    check.add_argument("--device", default="cuda")
    check.add_argument("--repeats", type=int, default=50)
    check.add_argument("sizes", nargs="*", default=["960x576:240", "2496x2048:512", "1920x960"], metavar="WxH[:RANGE]")

    soak = commands.add(
        "soak",
        "soak.soak",
        NEEDS_ROS,
        "Overload both nodes with faulty input, and see that they hold.",
        writes=False,
    )
    soak.add_argument("--minutes", type=float, default=15)

    export = commands.add("export", "export.export", NEEDS_EXPORT, "Write a model as ONNX, for one image size.")
    export.add_argument("size", metavar="WxH[:RANGE]|pano", help="A stereo pair and its range, or `pano`.")
    add_settings(export, StereoSettings, without=["max_disparity", "device", "backend", "threads", "min_confidence"])


def _add_bags(commands: Commands) -> None:
    bag = commands.add(
        "bag", "bag.bag", NEEDS_NOTHING, "Run every frame of a bag, into a result bag, metrics and a report."
    )
    bag.add_argument(
        "bags", type=Path, nargs="+", metavar="BAG", help="A ROS 2 bag's folder, or .mcap, .db3 or .bag files."
    )
    bag.add_argument("--only", choices=["stereo", "pano"], help="Leave the other camera out.")
    for name in ("left", "right", "left-info", "right-info", "panorama", "imu"):
        bag.add_argument(f"--{name}", metavar="TOPIC", help="Default: found in the bag.")
    for sensor in ("stereo", "pano"):
        bag.add_argument(f"--{sensor}-truth", metavar="TOPIC", help="A depth image or a LiDAR cloud.")
        bag.add_argument(f"--{sensor}-checkpoint", metavar="FILE", help="Default: the shipped weights.")
        bag.add_argument(f"--{sensor}-scan-frame", metavar="FRAME", help="The level frame of its scan.")
    bag.add_argument("--topics", help="The outputs to record, such as depth/image,points2. Default: all.")
    bag.add_argument("--start", type=float, default=0, help="Seconds from the bag's start.")
    bag.add_argument("--end", type=float, default=float("inf"), help="Likewise.")
    bag.add_argument("--stride", type=int, default=1, help="Take every N-th frame.")
    bag.add_argument(
        "--compare",
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help="Also run with this change, as in level=medium.",
    )
    bag.add_argument(
        "--export", action="store_true", help="Write the frames with ground truth to DIR/export, for `psdepth train`."
    )
    bag.add_argument("--overwrite", action="store_true", help="Replace the results that are in DIR.")
    add_settings(bag, StereoNodeSettings, without=NOT_FOR_BAGS)
    add_settings(bag, PanoNodeSettings, without=StereoNodeSettings.model_fields)

    convert = commands.add(
        "convert",
        "convert.convert",
        NEEDS_NOTHING,
        "Make a bag from a KITTI sequence, from left/ and right/ folders, or from panoramas.",
    )
    convert.add_argument("folder", type=Path)
    convert.add_argument(
        "--calib",
        type=Path,
        action="append",
        metavar="FILE",
        help="As for `psdepth stereo`. Default: the folder's calib.txt.",
    )
    convert.add_argument("--rate", type=float, default=10, help="Frames a second, where the folder has no times.")


def _add_offline(commands: Commands) -> None:
    render = commands.add("render", "render.render", NEEDS_EXTRA, "Render training scenes, or the demo bag.")
    render.add_argument("what", choices=["stereo", "pano", "demo"])
    render.add_argument("--scenes", type=int, default=100, help="Each gives up to four samples.")
    render.add_argument("--style", choices=["plain", "busy", "fitted"], default="plain", help="What the rooms hold.")
    render.add_argument("--seed", type=int, default=0)

    annotate = commands.add(
        "annotate",
        "annotate.annotate",
        NEEDS_EXTRA,
        "Normals, planes and camera heights from a set of depth panoramas.",
    )
    annotate.add_argument("kind", help="The kind of data set, such as matterport3d or pano-folder.")
    annotate.add_argument("path", type=Path)
    annotate.add_argument("--split", default="all", help=SPLIT_HELP)
    annotate.add_argument("--workers", type=int, help="Processes. Default: one for each core.")

    train = commands.add(
        "train", "train.train", NEEDS_EXTRA, "Train a network, or resume the run in the output folder."
    )
    train.add_argument("recipe", help="A shipped recipe's name, or a YAML file.")
    train.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="What the recipe's paths are relative to. Default: `data` in the output folder.",
    )
    train.add_argument(
        "--set",
        dest="changes",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="Change the recipe, as in phases.0.steps=100.",
    )
    train.add_argument("--workers", type=int, default=0, help="Processes that prepare batches, on each rank.")
    for command in (render, train):
        command.add_argument(
            "--furniture",
            type=Path,
            metavar="DIR",
            help="Sweet Home 3D's .sh3f libraries. Default: where Debian installs them.",
        )

    evaluate = commands.add(
        "eval", "evaluate.evaluate", NEEDS_EXTRA, "Score a checkpoint on data sets, beside the papers' figures."
    )
    evaluate.add_argument("sets", nargs="+", metavar="KIND PATH", help="Such as: kitti2015 data/kitti2015.")
    evaluate.add_argument("--split", default="all", help=SPLIT_HELP)
    evaluate.add_argument("--no-baseline", action="store_true", help="Leave SGBM out.")
    evaluate.add_argument(
        "--robustness", action="store_true", help="Add the stereo robustness studies; about 30 times the work."
    )
    evaluate.add_argument("--submission", action="store_true", help="Write Middlebury's or KITTI's submission files.")
    add_settings(evaluate, StereoSettings)


def main(arguments: Sequence[str] | None = None) -> None:
    commands = Commands()
    _add_running(commands)
    _add_bags(commands)
    _add_checks(commands)
    _add_offline(commands)
    options = commands.parser.parse_args(arguments)
    module, function = options.function.rsplit(".", 1)
    try:
        with lasting_objects():
            command = getattr(import_module(f"depth_tools.commands.{module}"), function)
        command(options)
    except ModuleNotFoundError as error:
        sys.exit(f"error: {sys.executable} cannot import {error.name}: {options.needs}")
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(0 if function == "play" else 130)


if __name__ == "__main__":
    main()
