"""The scan's rules, on exact distances."""

import numpy as np
import pytest
from boxes import RIG, Box, ahead, exact_sight, hall
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Equirectangular
from depth_core.geometry.rotations import rotation_from_degrees
from depth_core.obstacles.scan import Scan, scan_of
from depth_core.obstacles.scoring import judged
from depth_core.obstacles.sight import Mounting
from depth_core.settings import ScanSettings
from hsm_stereo_ros.rig.mounting import pitched

BAND = ScanSettings.checked()
SPHERE = Equirectangular(512, 256)
CAMERA = RIG.camera.resized(256, 192)
LOW = pitched(0.5, 0)
few = settings(max_examples=12)


def wall(x, bottom=0, top=3):
    return Box((x, -6, bottom), (x + 0.3, 6, top))


def scanned(boxes, mounting=LOW, told=None, camera=CAMERA):
    return scan_of(exact_sight(boxes, camera, mounting, told), BAND)


@few
@given(st.floats(1, 4), st.floats(1, 4), st.floats(0.25, 2))
def test_a_panorama_sees_walls_all_round_and_clears_an_open_side(front, left, height):
    scan = scanned([*hall(), wall(front), Box((-3, left, 0), (6, 6, 3))], Mounting(height, np.eye(3)), camera=SPHERE)
    assert len(scan.ranges) == 360 and scan.bearings[[0, 180, 270]] == approx([-np.pi, 0, np.pi / 2])
    assert scan.ranges[[180, 270]] == approx([front, left], rel=0.03) and scan.ranges[90] == np.inf


@pytest.mark.parametrize(("x", "height", "pitch"), [(3, 0.5, 0), (2, 1.5, 25), (2, 0.6, -16), (0.8, 1, 0)])
def test_a_wall_is_found_whatever_the_mounting_even_with_no_floor_in_sight(x, height, pitch):
    assert ahead(scanned([*hall(), wall(x)], pitched(height, pitch)), 25) == approx(x, rel=0.02)


@few
@given(st.floats(-3.5, 3.5), st.floats(-3, 3), st.floats(0, 0.12), st.floats(0.4, 1.5))
def test_the_ground_is_followed_when_the_mounting_is_a_little_wrong(pitch, roll, lift, height):
    real = Mounting(height + lift, rotation_from_degrees([roll, 8 + pitch, 0]) @ OPTICAL_TO_BODY)
    assert np.isposinf(scanned(hall(), real, told=pitched(height, 8)).ranges[3:-3]).all()
    crate = Box((3, -0.5, 0), (3.5, 0.5, 0.25))
    assert ahead(scanned([*hall(), crate], real, told=pitched(height, 8))) == approx(3, rel=0.05)


def test_a_gentle_ramp_is_free_but_neither_a_wide_low_crate_nor_a_table_is_the_ground():
    ramp = [Box((x, -9, -1), (9, 9, 0.07 * (x - 2))) for x in np.arange(2, 8, 0.1)]
    assert np.isposinf(ahead(scanned([*hall(), *ramp], pitched(0.9, 10)))).all()
    assert ahead(scanned([*hall(), Box((1.3, -6, 0), (7, 6, 0.2))])) == approx(1.3, rel=0.03)
    table = Box((0.5, -3, 0.7), (2.5, 3, 0.74))
    assert (ahead(scanned([*hall(), table], pitched(1.3, 20))) < 0.7).all()


@few
@given(st.floats(1.6, 3.5), st.floats(0.4, 1.2), st.booleans())
def test_a_drop_ends_the_free_space_at_its_edge(edge, height, is_panorama):
    camera, mounting = (SPHERE, Mounting(height, np.eye(3))) if is_panorama else (CAMERA, pitched(height, 15))
    assert ahead(scanned(hall(edge), mounting, camera=camera)) == approx(edge, rel=0.12)


def test_only_what_was_seen_through_is_free():
    assert np.isposinf(scanned(hall()).ranges).all()
    assert np.isnan(scanned(hall(), pitched(1, 50)).ranges).all()  # It sees only the nearest 2.5 m.
    assert np.isnan(scanned(hall(), pitched(1.6, -15)).ranges).all()  # Its lowest ray stays above a low crate.


def test_a_stray_ray_is_no_obstacle_but_a_pole_is_and_a_fences_gaps_are_closed():
    sight = exact_sight(hall(), CAMERA, LOW)
    sight.nearest[100, 100] = 1
    assert np.isposinf(scan_of(sight, BAND).ranges).all()
    assert ahead(scanned([*hall(), Box((3, -0.02, 0), (3.04, 0.02, 2))]), 0.1) == approx([3], abs=0.02)
    pickets = [Box((1, y, 0), (1.01, y + 0.05, 1)) for y in np.arange(-1, 1, 0.12)]
    assert ahead(scanned([*hall(), *pickets]), 20) == approx(1, rel=0.06)
    doorway = [Box((2, y, 0), (2.1, y + 3, 2)) for y in (-3.3, 0.3)]
    assert np.isposinf(ahead(scanned([*hall(), *doorway]))).all()


def test_beams_are_judged_by_their_share_of_the_truth():
    told = Scan(0, np.float32([2, 1.5, -np.inf, np.nan, 2.4, np.inf, np.inf, 4.9, 1]), reach=5)
    truth = np.array([2, 2, 2, 2, 2, 2, np.inf, 5.3, np.nan])
    assert judged(told, truth) == approx((3 / 8, 2 / 8, 1 / 8, 2 / 8))
