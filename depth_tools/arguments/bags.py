"""The commands that read, make and play bags."""

import math
from argparse import ArgumentParser
from pathlib import Path

from depth_core.ros import EXECUTABLES
from depth_core.runtime.settings import CheckSettings
from hsm_stereo_ros.settings import RigSettings, StereoNodeSettings
from pano_depth_ros.settings import PanoNodeSettings

from .parser import INSTALL_ROS, Command, CommandLine
from .settings import add_settings, option_for
from .stills import add_calibration, add_stride

BAG = Command(
    "bag", "bag.bag", "Run every frame of a bag, into a result bag, metrics and a report.", runs_many_frames=True
)
CONVERT = Command(
    "convert",
    "convert.convert",
    "Make a bag from folders or videos, of stereo pairs or of panoramas.",
    runs_many_frames=True,
)
PLAY = Command(
    "play",
    "play.play",
    "Publish a bag, where `ros2 bag` is not installed.",
    INSTALL_ROS,
    writes_files=False,
    ends_with_ctrl_c=True,
)
DEMO = Command("demo", "demo.demo", "Play the bundled bag through both live nodes, and write a report.", INSTALL_ROS)

INPUT_OPTIONS = ("left", "right", "left_info", "right_info", "panorama", "imu", "odom")  # Each names a topic.
PER_SENSOR_SETTINGS = ("checkpoint", "scan_frame", "mask")  # as --stereo-checkpoint and --pano-checkpoint
NODE_ONLY_SETTINGS = ("image_transport", "stale_after", "use_color", "latency_budget")


def add_commands(command_line: CommandLine) -> None:
    _bag(command_line.add(BAG))
    _convert(command_line.add(CONVERT))
    _play(command_line.add(PLAY))
    command_line.add(DEMO)


def _bag(parser: ArgumentParser) -> None:
    sensor_names = list(EXECUTABLES)  # The sensors' own records would import PyTorch.
    parser.add_argument(
        "bags", type=Path, nargs="+", metavar="BAG", help="A ROS 2 bag's folder, or .mcap, .db3 or .bag files."
    )
    parser.add_argument("--only", choices=sensor_names, help="Leave the other camera out.")
    for name in INPUT_OPTIONS:
        parser.add_argument(option_for(name), metavar="TOPIC", help="Default: found in the bag.")
    for name in sensor_names:
        parser.add_argument(f"--{name}-truth", metavar="TOPIC", help="A depth image or a LiDAR cloud.")
        parser.add_argument(f"--{name}-checkpoint", metavar="FILE", help="Default: the shipped weights.")
        parser.add_argument(f"--{name}-scan-frame", metavar="FRAME", help="A level frame of your own for its scan.")
        parser.add_argument(
            f"--{name}-mask", metavar="FILE", help="Black or transparent where the robot hides the view."
        )
    parser.add_argument("--mask", metavar="FILE", help="The panorama's, or the pair's in a bag that has only that.")
    add_calibration(parser, "In place of CameraInfo.")
    parser.add_argument("--topics", help="The outputs to record, such as depth/image,points2. Default: all.")
    parser.add_argument("--start", type=float, default=0, help="Seconds from the bag's start.")
    parser.add_argument("--end", type=float, default=math.inf, help="Likewise.")
    add_stride(parser)
    parser.add_argument(
        "--compare",
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help="Also run with this change, as in level=medium.",
    )
    parser.add_argument(
        "--export", action="store_true", help="Write the frames with ground truth to DIR/export, for `psdepth train`."
    )
    _add_compression(parser)
    parser.add_argument("--overwrite", action="store_true", help="Replace the results that are in DIR.")
    add_settings(parser, StereoNodeSettings, without=PER_SENSOR_SETTINGS + NODE_ONLY_SETTINGS)
    add_settings(parser, PanoNodeSettings, without=StereoNodeSettings.model_fields)


def _convert(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        help="A folder or a video: of panoramas, of side-by-side pictures with --calib, or of the left camera. "
        "Or a folder with both cameras', such as left/ and right/, KITTI's or EuRoC's.",
    )
    parser.add_argument("right", type=Path, nargs="?", help="The right camera's folder or video.")
    add_calibration(parser, "Default: the folder's own.")
    add_stride(parser)
    parser.add_argument("--rate", type=float, default=10, help="Frames a second, where the folder has no times.")
    _add_compression(parser)
    for group in (RigSettings, CheckSettings):
        add_settings(parser, group)


def _add_compression(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--no-compress", dest="compress", action="store_false", help="Write a larger bag, in a little less time."
    )


def _play(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path)
    parser.add_argument("--rate", type=float, default=1.0, help="Speed of playback.")
    parser.add_argument("--loop", action="store_true", help="Start again at the end.")
    parser.add_argument("--clock", action="store_true", help="Publish the bag's time on /clock.")
    parser.add_argument(
        "--wait", action="store_true", help="Start once something subscribes to one of the bag's images."
    )
    parser.add_argument("--namespace", default="", help="Put before every topic but /tf and /tf_static.")
