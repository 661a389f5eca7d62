"""The psdepth command. Each subcommand imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from depth_core.errors import InputError
from depth_core.settings import Settings
from hsm_stereo_ros.settings import StereoSettings
from pano_depth_ros.settings import PanoSettings

MISSING_HINTS = {
    "offline": "install the training extra: pip install '.[train]'",
    "play": "source ROS 2, or run `make build` in a checkout",
    "demo": "run `make demo` in a checkout",
}


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser("psdepth", description="Metric depth from a stereo pair or a 360° camera.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, writes: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(command=name, module=module)
        if writes:
            sub.add_argument(
                "-o", "--output", type=Path, required=True, metavar="DIR", help="The folder to write into."
            )
        return sub

    stereo = command("stereo", "stills", "Disparity from a rectified pair; with a calibration, also depth and a cloud.")
    stereo.add_argument("left", type=Path)
    stereo.add_argument("right", type=Path)
    stereo.add_argument(
        "--calib",
        type=Path,
        action="append",
        metavar="FILE",
        help="Middlebury's or KITTI's calibration; or ROS camera_info YAML, given twice: left, then right.",
    )
    _add_settings(stereo, StereoSettings)

    pano = command("pano", "stills", "Range, planes and a cloud from an equirectangular panorama.")
    pano.add_argument("image", type=Path)
    _add_settings(pano, PanoSettings)

    play = command("play", "play", "Publish a ROS 2 bag, where `ros2 bag` is not installed.", writes=False)
    play.add_argument("bag", type=Path)
    play.add_argument("--rate", type=float, default=1.0, help="Speed of playback.")
    play.add_argument("--loop", action="store_true", help="Start again at the end.")
    play.add_argument("--clock", action="store_true", help="Publish the bag's time on /clock.")
    play.add_argument("--wait", action="store_true", help="Start once something subscribes to one of the bag's images.")
    play.add_argument("--namespace", default="", help="Put before every topic but /tf and /tf_static.")

    command("demo", "demo", "Play the bundled bag through both live nodes, and write a report.")

    render = command("render", "offline", "Render training scenes, or the demo bag.")
    render.add_argument("what", choices=["stereo", "pano", "demo"])
    render.add_argument("--scenes", type=int, default=100, help="Each gives up to four samples.")
    render.add_argument("--seed", type=int, default=0)

    train = command("train", "offline", "Train a network, or resume the run in the output folder.")
    train.add_argument("recipe", help="hsm-lite, pano-lite, or a YAML file.")
    train.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="Where the recipe's scenes are rendered, if they are not there yet. Default: in the output folder.",
    )
    train.add_argument("--workers", type=int, default=0, help="Processes that prepare batches.")
    for sub in (render, train):
        sub.add_argument(
            "--furniture",
            type=Path,
            metavar="DIR",
            help="Sweet Home 3D's .sh3f libraries. Default: where Debian installs them.",
        )
    return root


def _add_settings(command: argparse.ArgumentParser, group: type[Settings]) -> None:
    for setting in group.declared():
        default = "" if setting.default in (None, "") else f" Default: {setting.default}."
        command.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=setting.kind,
            choices=setting.choices,
            help=setting.description + default,
        )


def main(arguments: Sequence[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    try:
        getattr(import_module(f"depth_tools.{options.module}"), options.command)(options)
    except ModuleNotFoundError as error:
        mend = MISSING_HINTS.get(options.module, "pip install this package into it")
        sys.exit(f"error: {sys.executable} cannot import {error.name}: {mend}")
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(0 if options.command == "play" else 130)


if __name__ == "__main__":
    main()
