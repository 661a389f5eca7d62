"""The commands that take pictures, folders and videos."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from depth_core.runtime.settings import CheckSettings
from hsm_stereo_ros.settings import DriftSettings, RigSettings, StereoSettings
from pano_depth_ros.settings import PanoSettings

from .parser import Command, CommandLine
from .settings import add_settings

STEREO = Command(
    "stereo",
    "stills.stereo",
    "Disparity from pairs of pictures or videos; with a calibration, also depth and a cloud.",
    runs_many_frames=True,
)
PANO = Command(
    "pano", "stills.pano", "Range, planes and a cloud from equirectangular pictures or a video.", runs_many_frames=True
)


def add_commands(command_line: CommandLine) -> None:
    _stereo(command_line.add(STEREO))
    _pano(command_line.add(PANO))


def add_calibration(parser: ArgumentParser, remark: str) -> None:
    parser.add_argument(
        "--calib",
        type=Path,
        action="append",
        metavar="FILE",
        help="A calibration file, of raw or rectified cameras. Give it twice if it is in two files, "
        f"the left camera's first. {remark}",
    )


def add_stride(parser: ArgumentParser) -> None:
    parser.add_argument("--stride", type=int, default=1, metavar="N", help="Take every N-th frame.")


def _add_choices(parser: ArgumentParser, example: str) -> None:
    add_stride(parser)
    parser.add_argument("--write", metavar="FILES", help=f"Each frame's files, such as {example}. Default: all.")


def _stereo(parser: ArgumentParser) -> None:
    parser.add_argument(
        "left", type=Path, help="The left camera's picture, folder or video. Alone, it holds both cameras' views."
    )
    parser.add_argument("right", type=Path, nargs="?", help="The right camera's.")
    add_calibration(parser, "Default: a lone folder's own.")
    _add_choices(parser, "depth.pfm,preview.png")
    for group in (StereoSettings, RigSettings, DriftSettings, CheckSettings):
        add_settings(parser, group)


def _pano(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path, help="A picture, a folder of them, or a video.")
    _add_choices(parser, "range.pfm,preview.png")
    parser.add_argument(
        "--use-motion",
        action=BooleanOptionalAction,
        help="Take the frames as one drive, and measure range from its motion. Default: only for a video.",
    )
    parser.add_argument(
        "--up",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="The zenith, in the panorama's axes. Default: from its GPano tags, or else seen in the picture.",
    )
    add_settings(parser, PanoSettings)
