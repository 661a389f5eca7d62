"""Plays a bag through both nodes, on simulated time. Without `bag`, it plays the bundled one."""

from typing import Any

from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch_ros.substitutions import ExecutableInPackage

from depth_core.ros import PACKAGE
from depth_core.ros.launching import (
    CAMERA_HEIGHT,
    HEIGHT_ABOVE_STEREO,
    Arguments,
    depth_nodes,
    describe,
    is_true,
    large_image_environment,
    shared_file,
)


def replay(arguments: Arguments) -> list[Any]:
    if not arguments["bag"]:
        arguments |= {
            "bag": shared_file("demo/bag"),
            "params_file": arguments["params_file"] or shared_file("demo/params.yaml"),
        }
    command = [
        ExecutableInPackage("psdepth", PACKAGE),
        "play",
        "--clock",
        "--wait",
        f"--rate={arguments['rate']}",
        f"--namespace={arguments['namespace']}",
    ]
    if is_true(arguments["loop"]):
        command.append("--loop")
    command += ["--", arguments["bag"]]
    player = ExecuteProcess(cmd=command, additional_env=large_image_environment(), output="screen")
    return [*depth_nodes(arguments, "stereo", "pano"), player]


def generate_launch_description() -> LaunchDescription:
    return describe(
        replay,
        bag=("", "A bag with the cameras under /stereo and /pano."),
        rate=("1.0", "Speed of playback."),
        loop=("true", "Start again at the end."),
        camera_height=CAMERA_HEIGHT,
        height_above_stereo=HEIGHT_ABOVE_STEREO,
        use_sim_time=("true", "Follow the bag's clock."),
    )
