import numpy as np
import pytest
import skimage.data
from field_cases import stereo_frame
from offline import bag_results, command_result
from pytest import approx
from scenes import drifted, shifted_pair

from depth_core.geometry.cameras import Pinhole
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture
from hsm_stereo_ros import StereoEstimator
from hsm_stereo_ros.rig.drift import measure_drift

LEFT, RIGHT, TRUTH = skimage.data.stereo_motorcycle()
CAMERA = Pinhole(741, 500, 995.0, 995.0, 311.0, 255.0)


def assert_recovered(left, right, search, offset, degrees):
    """A real pair has a little drift of its own."""
    estimator, moved = StereoEstimator(max_disparity=search), drifted(right, offset, degrees)
    own, found = (measure_drift(left, view, estimator(left, view).disparity) for view in (right, moved))
    assert found.offset - own.offset == approx(offset, abs=0.3)
    assert np.degrees(found.roll - own.roll) == approx(degrees, abs=0.03)
    return own


@pytest.mark.parametrize(("offset", "degrees"), [(0.5, 0), (-3, 0.05), (1.5, -0.3)])
def test_injected_drift_is_measured(offset, degrees):
    own = assert_recovered(LEFT, RIGHT, 70, offset, degrees)
    assert abs(own.offset) < 0.1 and not own.advice(741) and not own.is_worth_correcting(741)


@pytest.mark.parametrize(
    ("left", "right", "search"),
    [
        ("kitti2015/training/image_2/000002_10.png", "kitti2015/training/image_3/000002_10.png", 192),
        ("eth3d/two_view_training/facade_1s/im0.png", "eth3d/two_view_training/facade_1s/im1.png", 64),
        ("middlebury2021/artroom1/im0.png", "middlebury2021/artroom1/im1.png", 170),
    ],
)
def test_it_is_measured_in_real_pairs(real_data, left, right, search):
    assert_recovered(*as_rgb(*(read_picture(real_data / "stereo" / name) for name in (left, right))), search, 2, 0.1)


def test_blank_walls_and_darkness_give_no_measurement():
    noise = np.random.default_rng(0).integers(0, 12, (2, 272, 480, 3), np.uint8)
    for pair in (noise, 0 * noise, shifted_pair(9, 40, 30)):
        assert measure_drift(*pair, np.zeros(pair[0].shape[:2], np.float32)) is None


def wrong_share(depth):
    return 1 - np.mean(np.abs(99.5 / depth - TRUTH)[np.isfinite(TRUTH)] < 1)


def test_a_bag_and_the_command_correct_it_and_say_when_to_recalibrate(tmp_path, capsys):
    clean, moved = (stereo_frame(LEFT, view, CAMERA) for view in (RIGHT, drifted(RIGHT, 2.5, 0.2)))
    best = wrong_share(command_result(tmp_path, clean))
    assert "recalibrate" not in capsys.readouterr().err
    assert wrong_share(command_result(tmp_path, moved)) < best + 0.02 and "recalibrate" in capsys.readouterr().err
    assert wrong_share(command_result(tmp_path, moved, "--no-correct-drift")) > best + 0.1

    depths, metrics = bag_results(tmp_path, [moved] * 6, "--topics", "depth/image")
    assert wrong_share(depths[5]) < best + 0.02 and "recalibrate" in metrics["notes"][0]
    readings = metrics["sensors"]["stereo"]["as given"]["readings"]
    assert float(readings["vertical offset (px)"]) == approx(2.5, abs=0.3)
    assert float(readings["roll (degrees)"]) == approx(0.2, abs=0.03)
