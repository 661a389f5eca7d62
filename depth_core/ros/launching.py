"""What the launch files share. `ros2 launch` may run it on a Python that has only ROS."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch_ros.actions import Node

from ..errors import InputError
from . import EXECUTABLES, PACKAGE

DISPLAYED = ("points2", "plane_markers", "scan", "preview")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2's, and 3's

# Each launch argument is a default and a description.
COMMON_ARGUMENTS = {
    "namespace": ("", "Put before every topic."),
    "params_file": ("", "A parameter file, such as a copy of config/params.yaml."),
    "use_sim_time": ("false", "Follow /clock."),
    "rviz": ("false", "Start RViz."),
    "fixed_frame": ("base_link", "RViz's fixed frame. Without TF, give the camera's own."),
}
CAMERA_HEIGHT = ("", "Metres from the floor to the 360° camera. Required, here or in params_file.")
HEIGHT_ABOVE_STEREO = (
    "",
    "Metres from the left lens up to the 360° camera, whose height then follows the stereo ground.",
)

Arguments = dict[str, str]


def shared_file(name: str) -> str:
    return str(Path(get_package_share_directory(PACKAGE)) / name)


def is_true(value: str) -> bool:
    return value.lower() in ("true", "1")


def describe(actions: Callable[[Arguments], list[Any]], **own: tuple[str, str]) -> LaunchDescription:
    """A launch file with the common arguments, and its `own`."""
    declared = COMMON_ARGUMENTS | own
    declarations = []
    for name, (default, description) in declared.items():
        is_switch = default in ("true", "false")
        choices = ["true", "false", "True", "False"] if is_switch else None
        declarations.append(
            DeclareLaunchArgument(name, default_value=default, description=description, choices=choices)
        )

    def start(context: LaunchContext) -> list[Any]:
        return actions({name: context.launch_configurations[name] for name in declared})

    # Outside a group, these defaults would replace those of whatever an including file starts later.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=start)])])


def large_image_environment() -> dict[str, str]:
    """To add to a process's environment. It is empty if the user has set Fast DDS's transports up."""
    if any(os.environ.get(variable) for variable in (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")):
        return {}
    return dict.fromkeys(PROFILE_VARIABLES, shared_file("config/fastdds_large_images.xml"))


def depth_nodes(arguments: Arguments, *sensors: str) -> list[Any]:
    """A lone sensor's node runs in the namespace itself. Two run in its `stereo` and `pano`."""
    root = "/" + arguments["namespace"].strip("/")
    alone = len(sensors) == 1
    namespaces = {sensor: root if alone else _inside(root, sensor) for sensor in sensors}
    if not is_true(arguments["rviz"]):
        return [_depth_node(arguments, sensor, namespaces) for sensor in sensors]

    rviz = _rviz(arguments, namespaces)
    on_exit = None
    if alone:  # Closing RViz lets the launch end with its node. Shutdown would also end an including file.
        on_exit = [EmitEvent(event=ShutdownProcess(process_matcher=matches_action(rviz)))]
    return [rviz, *(_depth_node(arguments, sensor, namespaces, on_exit) for sensor in sensors)]


def _inside(namespace: str, name: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"


def _parameter_files(arguments: Arguments) -> list[str]:
    if not arguments["params_file"]:
        return []
    file = Path(arguments["params_file"]).expanduser()
    if not file.is_file():  # launch_ros would only warn, and start with the defaults.
        raise InputError(f"params_file {file} does not exist")
    return [str(file)]


def _depth_node(
    arguments: Arguments, sensor: str, namespaces: dict[str, str], on_exit: list[Any] | None = None
) -> Node:
    overrides: dict[str, object] = {"use_sim_time": is_true(arguments["use_sim_time"])}
    remappings = []
    if sensor == "pano":
        if arguments["camera_height"]:
            overrides["camera_height"] = float(arguments["camera_height"])
        if "stereo" in namespaces:
            remappings.append(("stereo_planes", _inside(namespaces["stereo"], "planes")))
            if arguments["height_above_stereo"]:
                overrides["height_from_stereo"] = True
                overrides["height_above_stereo"] = float(arguments["height_above_stereo"])
    return Node(
        package=PACKAGE,
        executable=EXECUTABLES[sensor],
        # With a name, the arguments are as specific as the file's entries, and so override them.
        name=EXECUTABLES[sensor],
        namespace=namespaces[sensor],
        parameters=[*_parameter_files(arguments), overrides],
        remappings=remappings,
        additional_env=large_image_environment(),
        output="screen",
        on_exit=on_exit,
    )


def _rviz(arguments: Arguments, namespaces: dict[str, str]) -> Node:
    remappings = []
    for sensor, namespace in namespaces.items():
        for topic in DISPLAYED:
            remappings.append((f"/{sensor}/{topic}", _inside(namespace, topic)))
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", shared_file("config/depth.rviz"), "-f", arguments["fixed_frame"]],
        parameters=[{"use_sim_time": is_true(arguments["use_sim_time"])}],
        remappings=remappings,
        additional_env=large_image_environment(),
    )
