"""Plays a bag through both nodes, on simulated time. Without `bag`, it plays the bundled one."""

from typing import Any

from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch_ros.substitutions import ExecutableInPackage

from depth_core.ros import PACKAGE
from depth_core.ros.launch_arguments import Argument, Arguments
from depth_core.ros.launching import depth_nodes, describe, is_true, large_image_environment, shared_file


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
        ["stereo", "pano"],
        replay,
        bag=Argument("", "A bag with the cameras under /stereo and /pano."),
        rate=Argument("1.0", "Speed of playback."),
        loop=Argument("true", "Start again at the end."),
        use_sim_time=Argument("true", "Follow the bag's clock."),
    )
