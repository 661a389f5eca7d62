"""Every launch file, under upstream's `ros2 launch`."""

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
