import numpy as np
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scenes import CAMERA, room_range

from depth_core.geometry.cameras import Equirectangular, Pinhole, pixel_rays
from depth_core.geometry.clouds import organised_cloud, write_ply
from depth_core.geometry.plane_fitting import PlaneFitter
from depth_core.geometry.plane_tracking import PlaneTracker
from depth_core.geometry.planes import PlaneKind
from pano_depth_ros.networks.conventions import HEAD_CAMERA, turned_to_longitude
from pano_depth_ros.networks.plane_instances import plane_seeds

sides, lengths = st.integers(2, 40), st.floats(1.2, 3.5)
cameras = st.builds(Pinhole, sides, sides, *[st.floats(20, 900)] * 4) | st.builds(Equirectangular, sides, sides)
UP = np.array([0.0, 0, 1])


@given(cameras, lengths)
def test_a_pixels_point_projects_back_to_it(camera, distance):
    column, row = camera.project(distance * pixel_rays(camera))
    assert np.allclose([row, column], np.mgrid[: camera.height, : camera.width], atol=1e-2)


def test_a_panorama_has_x_ahead_y_left_and_z_up():
    camera = Equirectangular(8, 4)
    assert camera.directions(np.array([3.5, 1.5, 3.5]), np.array([1.5, 1.5, -0.5])) == approx(np.eye(3), abs=1e-9)


def room_planes(low, high, yaw=0):
    fitter = PlaneFitter(HEAD_CAMERA, np.roll(room_range(HEAD_CAMERA, low, high), yaw, 1), 0.02)
    fitter.grow_from_tiles()
    return fitter.planes(np.roll(room_range(Equirectangular(256, 128), low, high), 2 * yaw, 1), UP, -low[2])


@given(lengths, lengths, lengths, lengths, st.integers(0, 127))
def test_a_room_has_six_planes_wherever_the_seam_is(back, front, right, left, yaw):
    planes = room_planes([-back, -right, -1.4], [front, left, 1.1], yaw)
    assert sorted(plane.kind for plane in planes) == [PlaneKind.VERTICAL] * 4 + [PlaneKind.FLOOR, PlaneKind.CEILING]
    assert sorted(plane.distance for plane in planes) == approx(sorted([back, front, right, left, 1.4, 1.1]), abs=0.02)
    floor = next(plane for plane in planes if plane.kind == PlaneKind.FLOOR)
    assert floor.area == approx((back + front) * (right + left), rel=0.12)
    assert (planes.instance_map > 0).mean() > 0.98 and (planes.instance_map[-1] == floor.id).all()
    for plane in planes:
        assert plane.outline @ plane.normal == approx(-plane.distance)
        a, b, c = plane.triangles().reshape(-1, 3, 3).swapaxes(0, 1)
        assert (np.cross(b - a, c - a) @ plane.normal).sum() / 2 == approx(plane.area)


def test_nothing_known_gives_no_planes():
    unknown = np.full((64, 128), np.nan, np.float32)
    fitter = PlaneFitter(HEAD_CAMERA, unknown, 0.02)
    fitter.grow_from_tiles()
    planes = PlaneTracker()(fitter.planes(unknown, UP, 1))
    assert len(planes) == 0 and not planes.instance_map.any()


def test_planes_keep_their_ids_as_the_robot_moves():
    track, ids = PlaneTracker(), set()
    for x in np.arange(-0.6, 0.7, 0.2):
        planes = track(room_planes([-2 - x, -2, -1.4], [2 - x, 2, 1.1]))
        ahead = max(planes, key=lambda plane: -plane.normal[0])
        assert planes.instance_map[64, 128] == ahead.id
        ids.add(ahead.id)
    assert len(ids) == 1


def test_votes_on_both_sides_of_the_seam_make_one_instance():
    rays = pixel_rays(HEAD_CAMERA)
    centre = np.where(rays[..., :1] < 0, rays[32, 0], rays[32, 64])
    heat = np.exp(100 * ((rays * centre).sum(2) - 1))
    seeds = plane_seeds(heat, turned_to_longitude(centre - rays, -1), np.ones((64, 128), np.uint8))
    assert sorted(sorted({int(column) for column in seed % 128}) for seed in seeds) == [
        [*range(32), *range(96, 128)],
        [*range(32, 96)],
    ]


def test_a_ply_file_has_only_the_known_points(tmp_path):
    depth = np.array([[2, np.nan], [np.inf, -np.inf]], np.float32)
    write_ply(
        tmp_path / "cloud.ply",
        organised_cloud(CAMERA.resized(2, 2), depth, np.full((2, 2, 3), (200, 100, 50), np.uint8)),
    )
    cloud = trimesh.load(tmp_path / "cloud.ply")
    assert cloud.vertices[0] == approx([-0.48, -0.272, 2]) and cloud.colors.tolist() == [[200, 100, 50, 255]]
