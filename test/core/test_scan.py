import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scenes import CAMERA, ROOT, room_range, texture

from depth_core.errors import InputError
from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_core.geometry.clouds import organised_cloud
from depth_core.obstacles.scan import BEAM, scan_of
from depth_core.runtime.settings import NodeSettings
from depth_core.settings import CloudSettings, ScanSettings
from hsm_stereo_ros.rig.calibration import Mounting

BAND = ScanSettings.checked()
SPHERE = Equirectangular(512, 256)


def bearings(scan):
    return scan.first_bearing + BEAM * np.arange(len(scan.ranges))


def stereo_scan(wall, height=0.5, pitch=0, change=None):
    """Of a floor, and a wall ahead."""
    to_level = Mounting(height, np.radians(pitch)).to_level
    ahead, _, up = np.moveaxis(pixel_rays(CAMERA) @ to_level.T, 2, 0)
    depth = np.minimum(wall / ahead, np.where(up < 0, height / np.abs(up), np.inf)).astype(np.float32)
    if change:
        depth[change[0]] = change[1]
    return scan_of(CAMERA, depth, to_level, height, BAND)


@given(st.floats(1, 4), st.floats(1, 4), st.floats(0.25, 2))
def test_a_panorama_sees_walls_all_round_and_clears_an_open_side(ahead, left, height):
    scan = scan_of(SPHERE, room_range(SPHERE, [-30, -2, -height], [ahead, left, 1.5]), np.eye(3), height, BAND)
    assert len(scan.ranges) == 360 and bearings(scan)[[0, 180, 270]] == approx([-np.pi, 0, np.pi / 2])
    assert scan.ranges[[90, 180, 270]] == approx([2, ahead, left], rel=0.01) and scan.ranges[0] == np.inf


@pytest.mark.parametrize(("wall", "height", "pitch"), [(3, 0.5, 0), (2, 1.5, 25), (2, 0.6, -16), (0.8, 1, 0)])
def test_a_wall_is_found_whatever_the_mounting_even_with_no_floor_in_sight(wall, height, pitch):
    scan = stereo_scan(wall, height, pitch)
    assert (scan.ranges * np.cos(bearings(scan)))[8:-8] == approx(wall, rel=0.01)


def test_only_what_was_seen_through_is_free():
    assert np.isposinf(stereo_scan(np.inf).ranges).all()
    assert np.isnan(stereo_scan(np.inf, 1, 45).ranges).all()  # It sees only the nearest 2 m.
    hole = stereo_scan(np.inf, change=(np.s_[150:200, 20:80], np.nan))
    assert np.degrees(bearings(hole)[np.isnan(hole.ranges)]) == approx(np.arange(18, 25), abs=0.01)


def test_a_stray_point_is_no_obstacle_but_a_pole_is_and_the_unseen_is_never_far():
    ahead = len(stereo_scan(3).ranges) // 2
    assert stereo_scan(3, change=(np.s_[140, 240], 1)).ranges[ahead] == approx(3, abs=0.01)
    assert stereo_scan(3, change=(np.s_[:, 240], 1)).ranges[ahead] == approx(1, abs=0.01)
    assert stereo_scan(3, change=(np.s_[:10, 200:280], 2.9)).ranges[ahead] == approx(3, abs=0.01)  # above the band
    assert np.isnan(stereo_scan(3, change=(np.s_[90:, 200:280], np.nan)).ranges[ahead])
    assert stereo_scan(3, change=(np.s_[200:, 200:280], -np.inf)).ranges[ahead] == -np.inf


@given(st.integers(1, 9), st.floats(0, 2.1), st.floats(2.15, 3))
def test_a_thinned_and_cut_cloud_is_part_of_the_whole(stride, near, far):
    depth, rgb = np.full((272, 480), 2, np.float32), texture(272, 480, 0)
    kept = CloudSettings.checked(cloud_stride=stride, cloud_min_range=near, cloud_max_range=far)
    cloud, whole = (
        organised_cloud(CAMERA, depth, rgb, kept=kept),
        organised_cloud(CAMERA, depth, rgb)[::stride, ::stride],
    )
    radial, known = np.sqrt(whole["x"] ** 2 + whole["y"] ** 2 + 4), np.isfinite(cloud["z"])
    assert np.array_equal(cloud[known], whole[known])
    assert np.mean(known != ((radial >= near) & (radial <= far))) < 0.001


@pytest.mark.parametrize("values", [{"scan_max_height": 0.1}, {"cloud_min_range": 3, "cloud_max_range": 2}])
def test_limits_that_would_keep_nothing_are_refused(values):
    with pytest.raises(InputError, match="must be above"):
        NodeSettings.checked(**values)


def test_the_nav2_example_clears_on_infinity_without_marking_it():
    costmap = yaml.safe_load((ROOT / "config/nav2_costmap.yaml").read_text())["local_costmap"]["local_costmap"]
    for sensor in ("stereo", "pano"):
        source = costmap["ros__parameters"][f"{sensor}_layer"]["scan"]
        assert source["topic"] == f"/{sensor}/scan" and source["inf_is_valid"] and source["clearing"]
        assert source["obstacle_max_range"] < BAND.scan_range_max - 0.01 and source["max_obstacle_height"] > 2.5
