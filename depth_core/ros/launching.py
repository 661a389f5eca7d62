"""What the launch files share. `ros2 launch` may run it on a Python that has only ROS."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ..errors import InputError
from . import EXECUTABLES, PACKAGE
from .launch_arguments import Argument, Arguments, NodeArguments, likely_meant, remappings, unknown_argument

DISPLAYED = ("points2", "plane_markers", "scan", "preview")
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2's, and 3's

# What the panorama node takes from the stereo node, where both run.
FROM_STEREO = {"stereo_planes": "planes", "stereo_depth": "depth/image", "stereo_camera_info": "depth/camera_info"}
LAUNCH_OWN = ("launch-prefix", "launch-prefix-filter", "emulate_tty", "sigterm_timeout", "sigkill_timeout")

COMMON_ARGUMENTS = {
    "namespace": Argument("", "Put before every topic."),
    "params_file": Argument("", "A parameter file, such as a copy of config/params.yaml."),
    "use_sim_time": Argument("false", "Follow /clock."),
    "rviz": Argument("false", "Start RViz."),
    "fixed_frame": Argument("base_link", "RViz's fixed frame. Without TF, give the camera's own."),
}


def shared_file(name: str) -> str:
    return str(Path(get_package_share_directory(PACKAGE)) / name)


def is_true(value: str) -> bool:
    return value.lower() in ("true", "1")


def describe(
    sensors: Sequence[str], actions: Callable[[Arguments], list[Any]] | None = None, **own: Argument
) -> LaunchDescription:
    """A launch file with the common arguments, its sensors' and its `own`. By default it starts their nodes."""
    declared = COMMON_ARGUMENTS | own | _node_arguments(sensors).declared()
    declarations = []
    for name, (default, description) in declared.items():
        is_switch = default in ("true", "false")
        choices = ["true", "false", "True", "False"] if is_switch else None
        declarations.append(
            DeclareLaunchArgument(name, default_value=default, description=description, choices=choices)
        )

    def start(context: LaunchContext) -> list[Any]:
        _check_names(context, declared)
        arguments = {name: context.launch_configurations[name] for name in declared}
        return actions(arguments) if actions else depth_nodes(arguments, *sensors)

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


def _node_arguments(sensors: Sequence[str]) -> NodeArguments:
    return NodeArguments(Path(shared_file("config/params.yaml")), sensors)


def _check_names(context: LaunchContext, declared: dict[str, Argument]) -> None:
    """Launch takes any name. An including file's own are mixed with ours, so there a near miss is only pointed out."""
    if _is_started_by_user(context):
        for name in (word.partition(":=")[0] for word in context.argv):
            if name not in declared and name not in LAUNCH_OWN:
                raise InputError(unknown_argument(name, declared))
    for name in context.launch_configurations.keys() - declared.keys():
        if meant := likely_meant(name, declared):
            get_logger(PACKAGE).warning(f"the launch argument {name} is ignored here: did you mean {meant}?")


def _is_started_by_user(context: LaunchContext) -> bool:
    """`ros2 launch` includes the file that it is given in a description of its own."""
    outermost = getattr(context.locals.event, "launch_description", LaunchDescription())
    ours = Path(context.locals.current_launch_file_path).resolve()
    return any(
        isinstance(entity, IncludeLaunchDescription)
        and Path(entity.launch_description_source.location).resolve() == ours
        for entity in outermost.entities
    )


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
    given = _node_arguments(list(namespaces)).parameters(sensor, arguments)
    topics = remappings(sensor, arguments)
    if sensor == "pano" and "stereo" in namespaces:
        topics = {own: _inside(namespaces["stereo"], output) for own, output in FROM_STEREO.items()} | topics
    if "height_above_stereo" in given and "stereo_planes" in topics:
        given.setdefault("height_from_stereo", "true")
    # As text, or a frame named 1 or `no` would reach the node as a number or a boolean.
    overrides: dict[str, object] = {name: ParameterValue(value, value_type=str) for name, value in given.items()}
    overrides["use_sim_time"] = is_true(arguments["use_sim_time"])
    return Node(
        package=PACKAGE,
        executable=EXECUTABLES[sensor],
        # With a name, the arguments are as specific as the file's entries, and so override them.
        name=EXECUTABLES[sensor],
        namespace=namespaces[sensor],
        parameters=[*_parameter_files(arguments), overrides],
        remappings=list(topics.items()),
        additional_env=large_image_environment(),
        output="screen",
        on_exit=on_exit,
    )


def _rviz(arguments: Arguments, namespaces: dict[str, str]) -> Node:
    topics = []
    for sensor, namespace in namespaces.items():
        for topic in DISPLAYED:
            topics.append((f"/{sensor}/{topic}", _inside(namespace, topic)))
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", shared_file("config/depth.rviz"), "-f", arguments["fixed_frame"]],
        parameters=[{"use_sim_time": is_true(arguments["use_sim_time"])}],
        remappings=topics,
        additional_env=large_image_environment(),
    )
