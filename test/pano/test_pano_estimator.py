import cv2
import numpy as np
import pytest
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama

from depth_core.geometry.planes import PlaneKind
from depth_core.metrics import distance_errors
from depth_core.pictures.files import read_picture, write_picture
from pano_depth_ros import PanoEstimator

RGB, TRUTH = demo_panorama()


def test_range_is_dense_scales_with_height_and_ignores_the_input_size():
    result = PanoEstimator(camera_height=DEMO_HEIGHT)(RGB)
    errors = distance_errors(result.range, TRUTH)
    assert result.range.shape == (512, 1024) and result.range.dtype == np.float32
    assert errors.coverage == 1 and errors.mre < 0.1
    assert distance_errors(result.kept_range, TRUTH).mre < errors.mre
    assert np.allclose(PanoEstimator(camera_height=DEMO_HEIGHT / 2)(RGB).range, result.range / 2)
    assert (
        distance_errors(PanoEstimator(camera_height=DEMO_HEIGHT)(cv2.resize(RGB, (3840, 1920))).range, result.range).mre
        < 0.02
    )


def test_a_wall_across_the_seam_is_one_plane_with_no_step():
    yaw = 1024 - 615  # puts a bare part of the wall to the right on the seam
    result = PanoEstimator(camera_height=DEMO_HEIGHT)(np.roll(RGB, yaw, 1))
    steps = np.abs(np.log(result.range / np.roll(result.range, 1, 1))).mean(0)
    assert steps[0] < 0.005 and steps[[*range(-32, 32)]].max() < np.quantile(steps, 0.95)
    labels = result.planes.instance_map[240]
    wall = next(plane for plane in result.planes if plane.id == labels[0])
    assert labels[-1] == labels[0] and wall.kind == PlaneKind.VERTICAL
    assert result.range[240, 0] == approx(TRUTH[240, 615], rel=0.15)


def test_masked_and_black_pixels_are_unknown(tmp_path):
    mask, rgb = np.full((100, 200, 3), 255, np.uint8), RGB.copy()
    mask[80:], rgb[:60] = 0, 0
    write_picture(tmp_path / "mask.png", mask)
    result = PanoEstimator(camera_height=DEMO_HEIGHT, mask=tmp_path / "mask.png")(rgb)
    assert np.isnan(result.kept_range[:60]).all() and np.isnan(result.kept_range[410:]).all()
    assert result.valid[380:400].mean() > 0.7


@pytest.mark.parametrize("brightness", [0, 255])
def test_a_blank_frame_gives_nothing(brightness):
    result = PanoEstimator(camera_height=1)(np.full((256, 512), brightness, np.uint8))
    assert np.isnan(result.kept_range).all() and len(result.planes) == 0


def test_a_real_street_has_ground_below_and_sky_above(real_data):
    result = PanoEstimator(camera_height=1.6)(
        read_picture(real_data / "pano/no_ground_truth/polyhaven/potsdamer_platz.jpg")
    )
    assert next(plane for plane in result.planes if plane.kind == PlaneKind.FLOOR).equation == approx(
        [0, 0, 1, 1.6], abs=0.06
    )
    assert np.isposinf(result.range[:30]).mean() > 0.9


def test_the_truth_is_seldom_nearer_than_nearest_which_is_close_where_the_range_is_sure():
    result = PanoEstimator(camera_height=DEMO_HEIGHT)(RGB)
    assert (result.nearest <= result.range).all() and np.mean(result.nearest > 1.02 * TRUTH) < 0.12
    assert np.median((result.nearest / result.range)[result.confidence > 0.9]) > 0.95


def test_a_dim_picture_gives_the_metres_of_a_bright_one():
    dim = (0.1 * RGB + np.random.default_rng(0).normal(0, 1, RGB.shape)).clip(0).astype(np.uint8)
    errors = distance_errors(PanoEstimator(camera_height=DEMO_HEIGHT)(dim).kept_range, TRUTH)
    assert errors.mre < 0.1 and errors.coverage > 0.6


def test_a_picture_of_a_few_pixels_is_no_room():
    result = PanoEstimator(camera_height=1)(cv2.resize(RGB, (8, 4)))
    assert not result.valid.any() and "8 pixels wide" in result.fault
