import time

import numpy as np
import pytest
import skimage.data
from harness import STAMPS, altered, cloud_of, pixels, running, start_node, stereo_frame
from pytest import approx
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from scenes import BASELINE, CAMERA, INSIDE_BOX, WALL, box_before_wall, floor_below, shifted_pair, wall_at

from depth_core.cameras import Pinhole
from depth_core.messages import Builder, stamp_of
from depth_core.pictures import read_picture
from depth_core.planes import PlaneKind
from depth_core.ros.message_types import RosTypes
from hsm_stereo_ros.settings import StereoNodeSettings

TWO_METRES = stereo_frame(*wall_at(2))


@pytest.fixture(scope="module")
def node(ros):
    with running("hsm_stereo_node") as client:
        yield client


def wall_depth(outputs):
    return np.nanmedian(pixels(outputs["depth/image"])[WALL])


@pytest.mark.parametrize("principal_shift", [0, 10, -40])
def test_a_wall_is_at_two_metres_in_every_output(node, principal_shift):
    outputs = node.answer(stereo_frame(*wall_at(2, principal_shift), principal_shift=principal_shift))
    disparity, depth, info = outputs["disparity"], pixels(outputs["depth/image"]), outputs["depth/camera_info"]
    assert np.mean(np.abs(depth[WALL] - 2) < 0.04) > 0.98
    assert disparity.f * disparity.t / np.median(pixels(disparity.image)[WALL]) == approx(2, abs=0.02)
    assert np.nanmedian(cloud_of(outputs["points2"])["z"]) == approx(2, abs=0.02)
    assert outputs["planes"].planes[0].plane.coef == approx([0, 0, -1, 2], abs=0.03)
    assert np.array_equal(pixels(disparity.image) < disparity.min_disparity, np.isnan(depth))
    assert (info.width, info.height, info.k[0], info.p[0], info.k[2], info.p[2]) == (480, 272, 500, 500, 239.5, 239.5)
    assert outputs["points2"].header.frame_id == "camera"
    assert pixels(outputs["preview"]).shape == (272, 480, 3)
    assert pixels(outputs["confidence"])[WALL].mean() > 0.8


def test_a_box_on_the_left_has_no_points_behind_it(node):
    left, right = box_before_wall()
    cloud = cloud_of(node.answer(stereo_frame(left, right))["points2"])
    assert np.nanmedian(cloud["z"][INSIDE_BOX]) == approx(1, abs=0.01)
    assert np.nanmedian(cloud["x"][INSIDE_BOX]) == approx(-0.16, abs=0.01)  # The optical frame's -x is the robot's +y.
    assert np.nanmedian(cloud["z"][WALL]) == approx(4, abs=0.08)
    assert np.mean((cloud["z"] > 1.2) & (cloud["z"] < 3.3)) < 0.0005
    assert np.array_equal(cloud.view(np.uint8).reshape(272, 480, 16)[..., 14:11:-1], left)


def test_the_floor_is_a_plane_at_the_cameras_height_and_its_marker_goes_with_it(node):
    frame = stereo_frame(*floor_below(0.5))
    first, second = ({p.kind: p for p in reversed(node.answer(frame)["planes"].planes)} for _ in range(2))
    floor = first[PlaneKind.HORIZONTAL]
    assert floor.plane.coef == approx([0, -1, 0, 0.5], abs=0.02)
    assert second[PlaneKind.HORIZONTAL].id == floor.id
    node.answer(TWO_METRES)
    markers = [marker for array in node.received["plane_markers"] for marker in array.markers]
    assert floor.id in [marker.id for marker in markers if marker.action == marker.DELETE]
    wall = markers[-1]
    assert wall.type == wall.TRIANGLE_LIST and wall.lifetime.sec == 2 and len(wall.points) % 3 == 0
    assert [point.z for point in wall.points] == approx([2] * len(wall.points), abs=0.05)


def test_a_real_pair_gives_its_true_metres(node):
    left, right, disparity = skimage.data.stereo_motorcycle()
    camera, baseline, doffs = Pinhole(741, 500, 994.978, 994.978, 311.193, 254.877), 0.193001, 31.086
    depth = pixels(node.answer(stereo_frame(left, right, camera, baseline, -doffs))["depth/image"])
    known = np.isfinite(disparity)
    error = np.abs(depth[known] / (camera.fx * baseline / (disparity[known] + doffs)) - 1)
    assert np.isfinite(error).mean() > 0.75
    assert np.nanmedian(error) < 0.005 and np.nanmean(error) < 0.015


def test_a_real_road_is_a_plane_below_the_car(node, real_data):
    sequence = real_data / "stereo/kitti_odometry/sequences/01"
    views = [read_picture(sequence / side / "000000.png") for side in ("image_0", "image_1")]
    outputs = node.answer(stereo_frame(*views, Pinhole(1241, 376, 718.856, 718.856, 607.1928, 185.2157), 0.53717))
    road = next(plane for plane in outputs["planes"].planes if plane.kind == PlaneKind.HORIZONTAL)
    assert road.plane.coef[3] == approx(1.65, abs=0.15)  # KITTI's stated camera height


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (stereo_frame(*wall_at(2), baseline=-0.1), "probably swapped"),
        (stereo_frame(*wall_at(2)[::-1]), "are exchanged"),
        (stereo_frame(wall_at(2)[0], np.roll(wall_at(2)[1], 13, 0)), "not rectified"),
        (altered(TWO_METRES, "left/camera_info", p=[0.0] * 12), "not calibrated"),
        (altered(TWO_METRES, "left/camera_info", width=960), "960×272"),
        (altered(TWO_METRES, "left/image_rect", encoding="h264"), "'h264' is unknown"),
        (altered(TWO_METRES, "right/image_rect", data=bytes(100)), "truncated"),
        (stereo_frame(wall_at(2)[0], wall_at(2)[1][:200]), "480×200"),
    ],
)
def test_a_bad_frame_is_refused_and_the_node_recovers(node, frame, cause):
    node.status(cause, frame)
    node.received["depth/image"].clear()
    assert node.status(cause, frame).level == b"\x02"
    assert not node.received["depth/image"]
    assert wall_depth(node.answer(TWO_METRES)) == approx(2, abs=0.02)
    assert cause in node.process.output and "Traceback" not in node.process.output


def test_parameters_are_described_checked_and_live(node):
    declared = list(StereoNodeSettings.declared())
    descriptors = {descriptor.name: descriptor for descriptor in node.describe([setting.name for setting in declared])}
    assert all(descriptors[setting.name].description == setting.description for setting in declared)
    assert descriptors["max_disparity"].integer_range[0].to_value == 4096
    for name, value in (("level", "best"), ("min_confidence", 2.0), ("device", "cuda")):
        assert not node.set(name, value).successful

    assert node.set("level", "coarse").successful and node.set("max_disparity", 64).successful
    outputs = node.answer(TWO_METRES)
    assert node.set("level", "fine").successful and node.set("max_disparity", 0).successful
    assert outputs["disparity"].max_disparity == 64
    assert wall_depth(outputs) == approx(2, abs=0.1)


def test_a_fast_camera_loses_old_frames_and_a_stopped_one_goes_stale(node):
    node.answer(TWO_METRES)
    for _ in range(40):
        stamp = next(STAMPS)
        node.publish(TWO_METRES(Builder(RosTypes(), stamp, "camera")))
        time.sleep(0.01)
    node.wait(lambda: stamp_of(node.received["depth/image"][-1]) == stamp)
    stamps = [stamp_of(message) for message in node.received["depth/image"]]
    assert stamps == sorted(stamps) and len(stamps) < 40
    status = node.status("no images on")
    assert (
        status.level == b"\x03"
        and int(next(entry.value for entry in status.values if entry.key == "frames dropped")) > 0
    )


def test_skewed_stamps_are_reported_with_the_mend(node):
    def skewed(build):
        late = Builder(RosTypes(), stamp_of(build) + 1_000_000, "camera")
        return TWO_METRES(build) | {"right/image_rect": TWO_METRES(late)["right/image_rect"]}

    status = node.status("do not pair up", skewed)
    assert "+1.000 ms" in status.message and "approximate_sync" in status.message


def test_latched_calibration_and_large_best_effort_images_work_but_only_when_wanted(ros):
    camera = CAMERA.resized(2496, 2048)
    frame = stereo_frame(*shifted_pair(camera.fx * BASELINE / 2, 2496, 2048), camera)
    with running("hsm_stereo_node", topics=[], level="coarse") as node:
        first = frame(Builder(RosTypes(), 0, "camera"))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for topic in ("left/camera_info", "right/camera_info"):  # long before the node has started
            node.node.create_publisher(type(first[topic]), topic, latched).publish(first.pop(topic))
        node.publish(first, qos_profile_sensor_data)

        def images(build):
            return {topic: message for topic, message in frame(build).items() if topic in first}

        idle = node.status("nothing subscribes", images)
        assert next(entry.value for entry in idle.values if entry.key == "frames published") == "0"
        node.listen("depth/image")
        assert np.nanmedian(pixels(node.answer(images)["depth/image"])) == approx(2, abs=0.03)

        node.publish(images(Builder(RosTypes(), next(STAMPS), "camera")))
        assert node.process.interrupt() == 0 and "Traceback" not in node.process.output


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"checkpoint": "/no/such.safetensors"}, "/no/such.safetensors does not exist"),
        ({"max_disparty": 64}, "did you mean max_disparity"),
    ],
)
def test_a_bad_set_up_fails_at_start(parameters, cause):
    with start_node("hsm_stereo_node", **parameters) as process:
        assert process.child.wait(120) == 1
        assert cause in process.output and "Traceback" not in process.output
