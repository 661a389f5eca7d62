import numpy as np
import pytest
from harness import altered, cloud_of, pano_frame, pixels, running, start_node
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama

from depth_core.metrics import distance_errors
from depth_core.pictures import read_picture
from depth_core.planes import PlaneKind
from pano_depth_ros.geometry import NormalClass

RGB, TRUTH = demo_panorama()
ROOM = pano_frame(RGB)


@pytest.fixture(scope="module")
def node(ros):
    with running("pano_depth_node", camera_height=DEMO_HEIGHT) as client:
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


@pytest.mark.parametrize(
    ("frame", "cause"), [(pano_frame(RGB[:400]), "not 2:1"), (altered(ROOM, "image", encoding="32FC7"), "is unknown")]
)
def test_a_bad_frame_is_refused_and_the_node_recovers(node, frame, cause):
    assert node.status(cause, frame).level == b"\x02"
    assert floor_of(node.answer(ROOM)).plane.coef[3] == approx(DEMO_HEIGHT, abs=0.04)


def test_it_will_not_guess_the_cameras_height():
    with start_node("pano_depth_node") as process:
        assert process.child.wait(120) == 1
        assert "camera_height is required" in process.output and "Measure it" in process.output
