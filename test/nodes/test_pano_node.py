import numpy as np
import pytest
from boxes import RIG, panorama, room
from field_cases import pano_frame
from harness import cloud_of, pixels, reading, running, start_node
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama, imu_message, tilted

from depth_core.geometry.cameras import OPTICAL_TO_BODY, UP
from depth_core.geometry.planes import PlaneKind
from depth_core.messages.building import Builder
from depth_core.messages.types import stamp_of
from depth_core.metrics import distance_errors
from depth_core.obstacles.fan import Fan
from depth_core.obstacles.scoring import true_scan
from depth_core.pictures.files import read_picture
from depth_core.settings import ScanSettings
from pano_depth_ros.networks.conventions import CAMERA, NormalClass

RGB, TRUTH = demo_panorama()
ROOM = pano_frame(RGB)


@pytest.fixture(scope="module")
def node(ros):
    with running("pano_depth_node", camera_height=DEMO_HEIGHT, scan_frame="level") as client:
        yield client


def floor_of(outputs):
    return next(plane for plane in outputs["planes"].planes if plane.kind == plane.FLOOR)


def test_range_cloud_and_floor_are_in_metres(node):
    outputs = node.answer(ROOM)
    distance, cloud, floor = pixels(outputs["range/image"]), cloud_of(outputs["points2"]), floor_of(outputs)
    errors = distance_errors(distance, TRUTH)
    assert errors.mre < 0.1 and errors.coverage > 0.7
    assert np.allclose(
        np.sqrt(cloud["x"] ** 2 + cloud["y"] ** 2 + cloud["z"] ** 2), distance, atol=1e-3, equal_nan=True
    )
    assert floor.plane.coef == approx([0, 0, 1, DEMO_HEIGHT], abs=0.04) and floor.area > 8
    on_floor = pixels(outputs["plane_labels"]) == floor.id
    assert np.median(cloud["z"][on_floor]) == approx(-DEMO_HEIGHT, abs=0.03)
    assert np.mean(pixels(outputs["normal_class"])[on_floor] == NormalClass.HORIZONTAL) > 0.95
    drawn = [marker.id for marker in outputs["plane_markers"].markers if marker.action == marker.ADD]
    assert drawn == [plane.id for plane in outputs["planes"].planes]
    assert all(getattr(floor, kind.name) == kind for kind in PlaneKind)


def test_something_on_the_left_appears_at_plus_y(node):
    red, green, blue = np.moveaxis(RGB.astype(int), 2, 0)
    stool = (green > red + 15) & (green > blue + 100) & (np.arange(1024) < 512)  # lime green, 37° left of centre
    cloud = cloud_of(node.answer(ROOM)["points2"])[stool]
    x, y, z = (np.nanmedian(cloud[axis]) for axis in "xyz")
    assert y > 0.4 and np.degrees(np.arctan2(y, x)) == approx(37, abs=2)
    assert np.linalg.norm([x, y, z]) == approx(np.median(TRUTH[stool]), rel=0.25)


def test_height_and_axes_change_live(node):
    assert node.set("camera_height", 1).successful and node.set("optical_frame", True).successful
    outputs = node.answer(ROOM)
    assert not node.set("camera_height", -1.0).successful
    assert node.set("camera_height", DEMO_HEIGHT).successful and node.set("optical_frame", False).successful
    assert floor_of(outputs).plane.coef == approx([0, -1, 0, 1], abs=0.04)
    cloud = cloud_of(outputs["points2"])
    assert np.nanmedian(cloud["y"][-40:]) == approx(1, abs=0.03) and np.nanmedian(cloud["x"][:, 256]) < 0


def test_a_real_room_gives_its_true_metres(node, real_data):
    scene = real_data / "pano/scored/zind__000__pano_17"
    assert node.set("camera_height", 1.435).successful
    outputs = node.answer(pano_frame(read_picture(scene / "rgb.jpg")))
    assert node.set("camera_height", DEMO_HEIGHT).successful
    assert distance_errors(pixels(outputs["range/image"]), read_picture(scene / "depth.png") / 1000).mre < 0.08
    assert floor_of(outputs).plane.coef == approx([0, 0, 1, 1.435], abs=0.05)


def scan_error(outputs):
    truth, scan = true_scan(Fan.of(CAMERA, np.eye(3)), TRUTH, DEMO_HEIGHT, ScanSettings.checked()), outputs["scan"]
    assert (scan.angle_min, len(scan.ranges), scan.header.frame_id) == (approx(-np.pi), 360, "level")
    return np.median(np.nan_to_num(np.abs(np.minimum(scan.ranges, 5) / truth.clip(0, 5) - 1), nan=1))


def test_the_scan_goes_all_round(node):
    assert scan_error(node.answer(ROOM)) < 0.12


def test_an_imu_levels_the_panorama_and_its_silence_is_reported(node):
    picture, turn = tilted(RGB, 12, -16)

    def frame(build):
        return {"imu": imu_message(build, turn)} | pano_frame(picture)(build)

    node.answer(frame)  # The IMU's first sample may come after its image.
    outputs = node.answer(frame)
    assert floor_of(outputs).plane.coef == approx([*turn.inv().apply(UP), DEMO_HEIGHT], abs=0.04)
    assert scan_error(outputs) < 0.12
    assert float(reading(node.status("running", frame), "tilt (degrees)")) == approx(19.9, abs=0.1)
    assert node.status("no usable IMU sample", ROOM).level == b"\x01"


def test_it_will_not_guess_the_cameras_height():
    with start_node("pano_depth_node") as process:
        assert process.child.wait(120) == 1
        assert "camera_height is required" in process.output and "Measure it" in process.output


def test_a_drive_is_measured_and_diagnostics_give_the_step(node):
    assert node.set("camera_height", 1.2).successful
    for x in (0, 0.15, 0.3):
        rgb, truth = panorama(room(), x)
        outputs = node.answer(pano_frame(rgb))
    status = node.status("step (m)", pano_frame(rgb))
    assert node.set("camera_height", DEMO_HEIGHT).successful
    assert np.mean(pixels(outputs["measured"]) == 255) > 0.85 and float(reading(status, "measured")) > 0.85
    assert (
        distance_errors(pixels(outputs["range/image"]), truth).mre < 0.02 and float(reading(status, "step (m)")) < 0.4
    )


def test_the_stereo_nodes_depth_is_merged_where_tf_joins_the_cameras(node):
    def frame(build):
        eye = Builder(build.make, stamp_of(build), "eye")
        link = build.make("tf2_msgs/TFMessage", transforms=[build.transform("eye", OPTICAL_TO_BODY, (0.1, 0, 0))])
        depth = eye.image(np.full((RIG.camera.height, RIG.camera.width), 0.6, np.float32))
        return {"/tf": link, "stereo_camera_info": eye.camera_info(RIG.camera), "stereo_depth": depth} | ROOM(build)

    node.wait(lambda: pixels(node.answer(frame)["measured"])[256, 512] == 255)
    outputs = node.answer(frame)
    assert (
        pixels(outputs["range/image"])[256, 512] == approx(0.7, abs=0.01) and 0.45 < outputs["scan"].ranges[180] < 0.72
    )
