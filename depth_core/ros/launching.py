"""What the launch files share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

from ..errors import InputError
from . import EXECUTABLES, PACKAGE

DISPLAYED = ("points2", "plane_markers", "preview")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")

Arguments = dict[str, str]


def shared_file(name: str) -> str:
    return str(Path(get_package_share_directory(PACKAGE)) / name)


def is_true(value: str) -> bool:
    return value.lower() in ("true", "1")


def describe(actions: Callable[[Arguments], list[Any]], **own: tuple[str, str]) -> LaunchDescription:
    """A launch file with the common arguments, and its `own`, each a default and a description."""
    declared = {
        "namespace": ("", "Put before every topic."),
        "params_file": ("", "A parameter file, such as a copy of config/params.yaml."),
        "use_sim_time": ("false", "Follow /clock."),
        "rviz": ("false", "Start RViz."),
        "fixed_frame": ("base_link", "RViz's fixed frame. Without TF, give the camera's own."),
    } | own
    switches = {"true", "false"}

    def start(context: LaunchContext) -> list[Any]:
        return actions({name: context.launch_configurations[name] for name in declared})

    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=text,
            choices=["true", "false", "True", "False"] if default in switches else None,
        )
        for name, (default, text) in declared.items()
    ]
    has_profile = any(variable in os.environ for variable in PROFILE_VARIABLES)
    profile = (
        []
        if has_profile
        else [SetEnvironmentVariable(PROFILE_VARIABLES[0], shared_file("config/fastdds_large_images.xml"))]
    )
    return LaunchDescription([*arguments, *profile, OpaqueFunction(function=start)])


CAMERA_HEIGHT = ("", "Metres from the floor to the 360° camera. Required, here or in params_file.")
HEIGHT_ABOVE_STEREO = (
    "",
    "Metres from the left lens up to the 360° camera, whose height then follows the stereo ground.",
)


def depth_nodes(arguments: Arguments, *sensors: str) -> list[Any]:
    """A lone sensor's node runs in the namespace itself. Two run in its `stereo` and `pano`."""
    root = "/" + arguments["namespace"].strip("/")
    namespaces = {sensor: root if len(sensors) == 1 else f"{root.rstrip('/')}/{sensor}" for sensor in sensors}
    files = [str(Path(arguments["params_file"]).expanduser())] if arguments["params_file"] else []
    if files and not Path(files[0]).is_file():  # launch_ros would only warn, and start with the defaults.
        raise InputError(f"params_file {files[0]} does not exist")
    clock = {"use_sim_time": is_true(arguments["use_sim_time"])}
    nodes = []
    for sensor, namespace in namespaces.items():
        height = (
            {"camera_height": float(arguments["camera_height"])}
            if sensor == "pano" and arguments["camera_height"]
            else {}
        )
        takes_ground = sensor == "pano" and len(sensors) > 1
        if takes_ground and (offset := arguments["height_above_stereo"]):
            height |= {"height_from_stereo": True, "height_above_stereo": float(offset)}
        parameters = [*files, clock | height]
        executable = EXECUTABLES[sensor]
        # With a name, the arguments are as specific as the file's entries, and so override them.
        on_exit = [Shutdown()] if len(sensors) == 1 else None
        nodes.append(
            Node(
                package=PACKAGE,
                executable=executable,
                name=executable,
                namespace=namespace,
                parameters=parameters,
                remappings=[("stereo_planes", f"{namespaces['stereo']}/planes")] if takes_ground else [],
                output="screen",
                on_exit=on_exit,
            )
        )
    if is_true(arguments["rviz"]):
        remappings = [
            (f"/{sensor}/{topic}", f"{namespace.rstrip('/')}/{topic}")
            for sensor, namespace in namespaces.items()
            for topic in DISPLAYED
        ]
        options = ["-d", shared_file("config/depth.rviz"), "-f", arguments["fixed_frame"]]
        nodes.append(
            Node(package="rviz2", executable="rviz2", arguments=options, parameters=[clock], remappings=remappings)
        )
    return nodes
