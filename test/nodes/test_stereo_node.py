import sys

import numpy as np
import pytest
import skimage.data
from field_cases import TWO_METRES, stereo_frame
from harness import STAMPS, Process, cloud_of, pixels, reading, running, start_node
from pytest import approx
from raw_cameras import RIGS, saved
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from scenes import BASELINE, BOX, CAMERA, INSIDE_BOX, WALL, box_before_wall, drifted, floor_below, shifted_pair, wall_at

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Pinhole
from depth_core.geometry.planes import PlaneKind
from depth_core.geometry.rotations import rotation_of
from depth_core.messages.building import Builder
from depth_core.messages.types import stamp_of
from depth_core.pictures.files import read_picture
from depth_core.ros.message_types import RosTypes
from depth_core.ros.node import LATCHED
from hsm_stereo_ros.settings import StereoNodeSettings


@pytest.fixture(scope="module")
def node(ros):
    with running("hsm_stereo_node", scan_frame="level", mounting_height=0.5) as client:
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
    floor = first[PlaneKind.FLOOR]
    assert floor.plane.coef == approx([0, -1, 0, 0.5], abs=0.02)
    assert second[PlaneKind.FLOOR].id == floor.id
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


def test_the_scan_has_the_box_on_the_left_and_no_floor(node):
    assert node.set("mounting_height", 1.1).successful  # so that the wall does not go on below the floor
    scan = node.answer(stereo_frame(*box_before_wall()))["scan"]
    assert node.set("mounting_height", 0.5).successful
    ahead = dict(
        zip(np.degrees(np.linspace(scan.angle_min, scan.angle_max, len(scan.ranges))).round(), scan.ranges, strict=True)
    )
    assert (ahead[9], ahead[-10]) == approx((1.01, 4.06), rel=0.03) and scan.header.frame_id == "level"
    assert np.isposinf(node.answer(stereo_frame(*floor_below(0.5)))["scan"].ranges[5:-5]).all()
    assert node.set("mounting_height", 0.0).successful
    assert node.status("there is no scan", TWO_METRES).level == b"\x01"
    assert node.set("mounting_height", 0.5).successful


def test_a_robot_with_tf_needs_no_mounting_parameters_and_gets_the_level_frame(ros):
    base = Builder(RosTypes(), 0, "trolley")
    mount = base.make("tf2_msgs/TFMessage", transforms=[base.transform("camera", OPTICAL_TO_BODY, (0.2, 0, 0.5))])
    with running("hsm_stereo_node", ["scan"], base_frame="trolley") as node:
        supplied = []
        node.node.create_subscription(type(mount), "/tf", lambda message: supplied.extend(message.transforms), 10)
        node.publish({"/tf_static": mount}, LATCHED)
        scan = node.answer(stereo_frame(*floor_below(0.5)))["scan"]
        node.wait(lambda: supplied, lambda: node.answer(TWO_METRES))
    assert np.isposinf(scan.ranges[5:-5]).all() and scan.header.frame_id == "camera_level"
    link, turn = supplied[-1], supplied[-1].transform.rotation
    assert (link.header.frame_id, link.child_frame_id) == ("camera", "camera_level")
    assert rotation_of(np.array([turn.x, turn.y, turn.z, turn.w])) == approx(OPTICAL_TO_BODY.T)


def test_the_cloud_is_thinned_and_cut_live(node):
    assert node.set("cloud_stride", 4).successful and node.set("cloud_max_range", 2.0).successful
    cloud = cloud_of(node.answer(stereo_frame(*box_before_wall()))["points2"])
    assert node.set("cloud_stride", 1).successful and node.set("cloud_max_range", 0.0).successful
    assert cloud.shape == (68, 120) and np.nanquantile(cloud["z"], [0.02, 0.98]) == approx([1, 1], abs=0.02)


def test_a_grey_pairs_cloud_takes_its_colours_from_their_own_topic(node):
    left, right = wall_at(2)
    grey = stereo_frame(left[..., 1], right[..., 1])

    def coloured(build):
        return grey(build) | {"left/image_rect_color": build.image(left)}

    def has_colours():
        cloud = cloud_of(node.answer(coloured)["points2"])
        assert np.nanmedian(cloud["z"]) == approx(2, abs=0.02)
        return np.array_equal(cloud.view(np.uint8).reshape(272, 480, 16)[..., 14:11:-1], left)

    assert any(has_colours() for _ in range(3))  # The first frame does not know to wait for them.


def test_disparity_range_sets_the_search(node):
    assert node.set("min_disparity", 10).successful and node.set("disparity_range", 32).successful
    outputs = node.answer(TWO_METRES)
    assert node.set("min_disparity", 0).successful and node.set("disparity_range", 0).successful
    assert (outputs["disparity"].min_disparity, outputs["disparity"].max_disparity) == (10, 42)
    assert wall_depth(outputs) == approx(2, abs=0.03)


def test_a_raw_side_by_side_camera_needs_only_its_calibration_files(ros, tmp_path):
    cameras = RIGS["equidistant"]
    files = ",".join(map(str, saved(tmp_path, cameras.ros())))
    with running("hsm_stereo_node", ["depth/image", "depth/camera_info"], side_by_side=True, calibration=files) as node:
        outputs = node.answer(lambda build: {"image_raw": build.image(np.hstack(cameras.pictures()))})
    assert wall_depth(outputs) == approx(2, abs=0.02)
    assert outputs["depth/camera_info"].p == approx(cameras.p(0).ravel())
    assert outputs["depth/image"].header.frame_id == "camera_rectified"


def test_drift_is_reported_and_corrected(node):
    left, right = shifted_pair(25, 500, 280)
    frame = stereo_frame(left, drifted(right, 2, 0.2), Pinhole(500, 280, 500.0, 500.0, 250.0, 140.0))
    status = node.status("recalibrate", frame)
    assert status.level == b"\x01" and float(reading(status, "vertical offset (px)")) == approx(2, abs=0.3)
    assert float(reading(status, "roll (degrees)")) == approx(0.2, abs=0.03)
    assert np.mean(np.abs(pixels(node.answer(frame)["depth/image"])[WALL] - 2) < 0.02) > 0.98


def test_a_deadline_picks_its_level_and_the_coarse_result_has_its_own_topics(ros):
    with running("hsm_stereo_node", ["depth/image", "coarse/depth/image"], latency_budget=1e-6, scale=0.5) as node:
        status = node.status("even coarse at scale 0.25 took", TWO_METRES)
        assert status.level == b"\x01"
        assert node.set("latency_budget", 30.0).successful
        node.status("variants compiled: 5 of 5", TWO_METRES)
        status = node.status("level: fine at scale 0.5", TWO_METRES)
        assert reading(status, "back end") == "openvino"
        # On a flat wall the levels are equally good. Refining shows at a box's edges.
        outputs, truth = node.answer(stereo_frame(*box_before_wall())), np.full((272, 480), 4.0)
        truth[BOX] = 1
        coarse, fine = (pixels(outputs[topic]) for topic in ("coarse/depth/image", "depth/image"))
        assert np.mean(np.abs(fine / truth - 1) < 0.075) > np.mean(np.abs(coarse / truth - 1) < 0.075) > 0.7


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


def test_each_frame_of_a_burst_is_published_or_counted_as_dropped_and_the_newest_is_published(node):
    """How many are dropped depends on the machine. The burst fits the queues, so none is lost before the node."""

    def send(count):
        stamps = [next(STAMPS) for _ in range(count)]
        for frame in [TWO_METRES(Builder(RosTypes(), stamp, "camera")) for stamp in stamps]:
            node.publish(frame)
        node.wait(lambda: stamp_of(node.received["preview"][-1]) == stamps[-1])

    def frames_accounted_for():
        node.status("")  # This one may have been written before the last frame was counted.
        status = node.status("")
        return int(reading(status, "frames published")) + int(reading(status, "frames dropped"))

    node.answer(TWO_METRES)
    send(1)
    before = frames_accounted_for()
    send(4)
    assert frames_accounted_for() == before + 4
    stamps = [stamp_of(message) for message in node.received["depth/image"]]
    assert stamps == sorted(set(stamps))


def test_a_stopped_camera_goes_stale_and_may_come_back_at_another_size(node):
    assert node.status("no images on").level == b"\x03"
    smaller = stereo_frame(*shifted_pair(25, 333, 97), Pinhole(333, 97, 500.0, 500.0, 166.0, 48.0))
    assert np.nanmedian(pixels(node.answer(smaller)["depth/image"])) == approx(2, abs=0.02)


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
        assert reading(idle, "frames published") == "0"
        node.listen("depth/image")
        assert np.nanmedian(pixels(node.answer(images)["depth/image"])) == approx(2, abs=0.03)

        node.publish(images(Builder(RosTypes(), next(STAMPS), "camera")))
        assert node.process.interrupt() == 0 and "Traceback" not in node.process.output


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"checkpoint": "/no/such.safetensors"}, "/no/such.safetensors does not exist"),
        ({"device": "cuda:99"}, "cuda:99 is not available"),
        ({"calibration": "/no/such.yaml"}, "cannot read the calibration /no/such.yaml"),
        ({"max_disparty": 64}, "did you mean max_disparity"),
    ],
)
def test_a_bad_set_up_fails_at_start(parameters, cause):
    with start_node("hsm_stereo_node", **parameters) as process:
        assert process.child.wait(120) == 1
        assert cause in process.output and "Traceback" not in process.output


def test_a_missing_library_names_the_interpreter():
    script = "import sys; sys.modules['torch'] = None; from hsm_stereo_ros.__main__ import main; main()"
    with Process([sys.executable, "-c", script]) as process:
        assert process.child.wait(120) == 1 and f"{sys.executable} cannot import torch" in process.output
