"""The commands that take picture files."""

from argparse import ArgumentParser
from pathlib import Path

from depth_core.runtime.settings import CheckSettings
from hsm_stereo_ros.settings import DriftSettings, StereoSettings
from pano_depth_ros.settings import PanoSettings

from .parser import Command, CommandLine
from .settings import add_settings

STEREO = Command(
    "stereo", "stills.stereo", "Disparity from a rectified pair; with a calibration, also depth and a cloud."
)
PANO = Command("pano", "stills.pano", "Range, planes and a cloud from an equirectangular panorama.")


def add_commands(command_line: CommandLine) -> None:
    _stereo(command_line.add(STEREO))
    _pano(command_line.add(PANO))


def _stereo(parser: ArgumentParser) -> None:
    parser.add_argument("left", type=Path)
    parser.add_argument("right", type=Path)
    parser.add_argument(
        "--calib",
        type=Path,
        action="append",
        metavar="FILE",
        help="Middlebury's or KITTI's calibration; or ROS camera_info YAML, given twice: left, then right.",
    )
    for group in (StereoSettings, DriftSettings, CheckSettings):
        add_settings(parser, group)


def _pano(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path)
    parser.add_argument(
        "--up",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="The zenith, in the panorama's axes. Default: seen in the picture.",
    )
    add_settings(parser, PanoSettings)
