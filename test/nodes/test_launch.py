"""Every launch file, under upstream's `ros2 launch`."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from field_cases import pano_frame, stereo_frame
from harness import Process, connected, pixels
from pytest import approx
from scenes import DEMO_HEIGHT, ROOT, demo_panorama, floor_below, wall_at


def check_stereo(process, namespace):
    with connected(process, namespace, "hsm_stereo_node", ["depth/image"]) as node:
        assert np.nanmedian(pixels(node.answer(stereo_frame(*wall_at(2)))["depth/image"])) == approx(2, abs=0.03)
        return node.get("level").string_value, node.get("use_sim_time").bool_value


def check_pano(process, namespace, height):
    with connected(process, namespace, "pano_depth_node", ["planes"]) as node:
        planes = node.answer(pano_frame(demo_panorama()[0]))["planes"].planes
        assert next(plane for plane in planes if plane.kind == plane.FLOOR).plane.coef[3] == approx(height, rel=0.03)


def test_stereo(ros2_launch):
    with Process([*ros2_launch, "stereo.launch.py"]) as process:
        assert check_stereo(process, "/") == ("fine", False)
        assert process.interrupt() == 0 and "finished cleanly" in process.output


@pytest.mark.parametrize(
    ("image", "info"),
    [
        ("/zed/{}/color/rect/image", "/zed/{}/color/rect/camera_info"),
        ("/{}/image_rect", "/{}/camera_info_rect"),
        ("/cameras/{}", "/robot/{}/camera_info"),
    ],
    ids=["beside it", "Isaac's", "not followed"],
)
def test_topics_and_parameters_are_arguments_and_camera_info_follows_its_image(ros2_launch, image, info):
    def frame(build):
        messages = stereo_frame(*floor_below(0.5))(build)
        names = {"image_rect": image, "camera_info": info}
        return {names[topic.split("/")[1]].format(topic.split("/")[0]): value for topic, value in messages.items()}

    topics = [f"{side}_image_topic:={image.format(side)}" for side in ("left", "right")]
    arguments = ["namespace:=robot", "mounting_height:=0.5", "scan_frame:=1", "use_color:=False", *topics]
    with (
        Process([*ros2_launch, "stereo.launch.py", *arguments]) as process,
        connected(process, "/robot", "hsm_stereo_node", ["planes", "scan"]) as node,
    ):
        outputs = node.answer(frame)
        floor = next(plane for plane in outputs["planes"].planes if plane.kind == plane.FLOOR)
        assert floor.plane.coef[3] == approx(0.5, abs=0.02) and outputs["scan"].header.frame_id == "1"
        assert not node.get("use_color").bool_value


@pytest.mark.parametrize(
    ("file", "argument", "advice"),
    [
        ("stereo", "mounting_hieght:=0.5", "did you mean mounting_height?"),
        ("stereo", "left/image_rect:=/left", "did you mean left_image_topic?"),
        ("pano", "xyzzy:=1", "--show-args"),
        ("both", "mask:=body.png", "give stereo_mask or pano_mask"),
    ],
)
def test_an_unknown_argument_ends_the_launch(ros2_launch, file, argument, advice):
    with Process([*ros2_launch, f"{file}.launch.py", argument]) as process:
        assert process.child.wait(60) == 1 and advice in process.output and "process started" not in process.output


def test_pano(ros2_launch):
    with Process([*ros2_launch, "pano.launch.py", "namespace:=roof", "camera_height:=2"]) as process:
        check_pano(process, "/roof", 2)


def test_both_with_a_parameter_file_that_arguments_override(ros2_launch, tmp_path):
    parameters = yaml.safe_load((ROOT / "config/params.yaml").read_text())
    parameters["/**/hsm_stereo_node"]["ros__parameters"]["level"] = "medium"
    parameters["/**/pano_depth_node"]["ros__parameters"]["camera_height"] = 3.0
    (tmp_path / "mine.yaml").write_text(yaml.dump(parameters))
    arguments = ["namespace:=/robot", f"params_file:={tmp_path}/mine.yaml", "camera_height:=0.9", "use_sim_time:=true"]
    with Process([*ros2_launch, "both.launch.py", *arguments]) as process:
        assert check_stereo(process, "/robot/stereo") == ("medium", True)
        check_pano(process, "/robot/pano", 0.9)


def test_both_can_take_the_height_from_the_stereo_ground(ros2_launch):
    with (
        Process([*ros2_launch, "both.launch.py", "camera_height:=1", "height_above_stereo:=0.5"]) as process,
        connected(process, "/stereo", "hsm_stereo_node", ["planes"]) as stereo,
    ):
        check_pano(process, "/pano", 1)
        stereo.wait(lambda: stereo.node.count_subscribers("/stereo/planes") == 2)
        for _ in range(3):  # The panorama node may not yet have found the publisher.
            stereo.answer(stereo_frame(*floor_below(0.6)))
        check_pano(process, "/pano", 1.1)


def test_replay_plays_the_bundled_bag(ros2_launch):
    with (
        Process([*ros2_launch, "replay.launch.py", "namespace:=replayed"]) as process,
        connected(process, "/replayed/stereo", "hsm_stereo_node", ["depth/image"]) as stereo,
        connected(process, "/replayed/pano", "pano_depth_node", ["range/image"]) as pano,
    ):
        depth = pixels(stereo.wait(lambda: stereo.received["depth/image"])[0])
        assert np.nanmedian(depth[-1]) == approx(2, abs=0.05)  # the floor, from 1 m up, at the foot of the picture
        assert np.nanmedian(pixels(pano.wait(lambda: pano.received["range/image"])[0])[-1]) == approx(
            DEMO_HEIGHT, abs=0.04
        )


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "camera_height is required"), (["params_file:=/no/such.yaml"], "does not exist")]
)
def test_a_bad_set_up_ends_the_launch(ros2_launch, arguments, cause):
    with Process([*ros2_launch, "pano.launch.py", *arguments]) as process:
        process.child.wait(120)
        assert cause in process.output


# Launch's prefix puts this in place of every process, so none of them joins a network.
REPORTER = """#!/bin/sh
name=$(basename "$1")
printf '%s\\n' "$FASTRTPS_DEFAULT_PROFILES_FILE" "$FASTDDS_DEFAULT_PROFILES_FILE" "$*" > "$name.report"
case $name in
    rviz2) exec sleep "$RVIZ_SECONDS" ;;
    *_node) sleep 0.3 ;;
esac
"""
USERS_FILE = """
from launch import LaunchDescription
from launch.actions import *
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from depth_core.ros.launching import shared_file

def include(name, **arguments):
    source = PythonLaunchDescriptionSource(shared_file(f"launch/{name}.launch.py"))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())

def later(*arguments):
    return ExecuteProcess(cmd=["later", *map(LaunchConfiguration, arguments)])

def generate_launch_description():
    return LaunchDescription([SetLaunchConfiguration("launch-prefix", "./reporter"), ACTIONS])
"""


@pytest.fixture
def including(ros2_launch, tmp_path):
    """Runs a user's launch file with those actions. Gives each process's profiles and command line, by its name."""
    rviz = tmp_path / "lib/rviz2/rviz2"
    for file in (tmp_path / "reporter", rviz, tmp_path / "share/ament_index/resource_index/packages/rviz2"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(REPORTER)
        file.chmod(0o755)

    def run(actions, **variables):
        (tmp_path / "robot.launch.py").write_text(USERS_FILE.replace("ACTIONS", actions))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FAST")}
        environment |= {"AMENT_PREFIX_PATH": f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}", "RVIZ_SECONDS": "0"}
        command = [*ros2_launch[:-1], "./robot.launch.py"]
        subprocess.run(command, cwd=tmp_path, env=environment | variables, check=True, timeout=60)
        reports = {}
        for file in tmp_path.glob("*.report"):
            *profiles, line = file.read_text().splitlines()
            reports[file.stem] = SimpleNamespace(profiles={Path(name).name for name in profiles if name}, line=line)
        return reports

    return run


OURS = ("hsm_stereo_node", "pano_depth_node", "rviz2", "psdepth")


def test_the_profile_reaches_only_our_processes(including):
    reports = including("include('replay', rviz='true'), later()")
    assert [reports[name].profiles for name in OURS] == [{"fastdds_large_images.xml"}] * 4
    assert reports["later"].profiles == set()


@pytest.mark.parametrize(
    ("variable", "value", "profiles"),
    [
        ("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml", {"mine.xml"}),
        ("FASTDDS_DEFAULT_PROFILES_FILE", "mine.xml", {"mine.xml"}),
        ("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4", set()),
    ],
)
def test_a_users_own_transports_stand(including, variable, value, profiles):
    reports = including(f"SetEnvironmentVariable({variable!r}, {value!r}), include('replay', rviz='true')")
    assert [reports[name].profiles for name in OURS] == [profiles] * 4


def test_our_defaults_do_not_replace_an_including_files(including):
    reports = including("""
        include("replay"),
        DeclareLaunchArgument("params_file", default_value="nav2.yaml"),
        DeclareLaunchArgument("use_sim_time", default_value="false"),
        DeclareLaunchArgument("namespace", default_value="robot"),
        later("params_file", "use_sim_time", "namespace"),
    """)
    assert reports["later"].line == "later nav2.yaml false robot"


def test_an_including_file_keeps_its_own_arguments_and_is_told_of_a_near_miss(including, capfd):
    reports = including("include('stereo', robot_name='r2', mounting_hieght='0.5', left_image_topic='/eye')")
    assert "left/image_rect:=/eye" in reports["hsm_stereo_node"].line
    said = capfd.readouterr().out
    assert "mounting_hieght is ignored here: did you mean mounting_height?" in said and "robot_name" not in said


def test_the_panorama_node_gets_the_stereo_nodes_outputs(including):
    line = including("include('both', namespace='robot', odom_topic='/odom')")["pano_depth_node"].line
    assert "stereo_depth:=/robot/stereo/depth/image" in line and "odom:=/odom" in line
    assert "stereo_camera_info:=/robot/stereo/depth/camera_info" in line


def test_a_node_that_ends_closes_its_rviz_and_leaves_an_including_file_running(including):
    actions = "include('stereo', rviz='true'), TimerAction(period=1.5, actions=[later()])"
    reports = including(actions, RVIZ_SECONDS="90")  # longer than the launch may take
    assert reports.keys() == {"hsm_stereo_node", "rviz2", "later"}


def test_the_arguments_are_listed(ros2_launch):
    listed = subprocess.check_output([*ros2_launch, "replay.launch.py", "--show-args"], text=True)
    assert all(f"'{name}':" in listed for name in ("namespace", "params_file", "bag", "camera_height", "pano_mask"))
