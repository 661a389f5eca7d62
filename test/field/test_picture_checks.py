import cv2
import numpy as np
import pytest
import skimage.data
from scenes import demo_panorama, shifted_pair, texture

from depth_core.geometry.cameras import UP
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.rig.pair_check import pair_fault
from pano_depth_ros import PanoEstimator
from pano_depth_ros.picture_check import picture_fault, tilt_fault


def test_a_pair_is_faulted_only_on_evidence():
    left, right, _ = skimage.data.stereo_motorcycle()
    assert "exchanged" in pair_fault(right, left, 0) and "not rectified" in pair_fault(left, np.roll(right, 9, 0), 0)
    assert "same camera" in pair_fault(left, left, 0)
    fence = np.zeros_like(left)
    fence[::12], fence[:, ::12] = 255, 255
    darkness = np.random.default_rng(0).integers(0, 40, (2, *left.shape), np.uint8)
    for pair in (
        (left, right),
        (left, np.roll(right, 3, 0)),
        (fence, np.roll(fence, -7, 1)),
        darkness,
        (left, 0 * right),
    ):
        assert pair_fault(*pair, 0) == ""
    assert pair_fault(*shifted_pair(-20), -40) == ""


@pytest.mark.parametrize("noise", [1, 2, 12])
@pytest.mark.parametrize("side", [9, 16, 33])
def test_chance_matches_among_tiles_are_no_evidence(side, noise):
    row, column = np.mgrid[:480, :665]
    grouted = np.where((row % side < 2) | (column % side < 2), 70, 170)
    patterned = texture(side, side, side)[row % side, column % side, 0]
    rng = np.random.default_rng(0)
    for wall in (grouted, patterned):
        views = (view + noise * rng.normal(size=view.shape) for view in (wall[:, :640], wall[:, 25:]))
        assert pair_fault(*as_rgb(*(view.clip(0, 255).astype(np.uint8) for view in views)), 0) == ""


@pytest.mark.parametrize("black_rows", [0, 60, 100])
def test_fisheye_circles_are_told_from_black_poles(black_rows):
    rgb = demo_panorama()[0].copy()
    circles = np.zeros((512, 1024, 1), np.uint8)
    for centre in (256, 768):
        cv2.circle(circles, (centre, 256), 256, 1, -1)
    assert "dual fisheye" in picture_fault(rgb * circles)
    rgb[:black_rows] = rgb[512 - black_rows :] = 0
    assert picture_fault(rgb) == ""


def test_only_the_faulty_real_pictures_are_refused(real_data):
    def rgb(path):
        return as_rgb(read_picture(path))[0]

    stereo = real_data / "stereo"
    pairs = [(left, left.with_name("im1.png")) for left in stereo.rglob("im0.png")]
    pairs += [(left, left.parents[1] / "image_3" / left.name) for left in stereo.rglob("image_2/*.png")]
    assert len(pairs) > 30 and [pair for pair in pairs if pair_fault(*map(rgb, pair), 0)] == []
    assert "not rectified" in pair_fault(
        *(rgb(min(stereo.glob(f"euroc_raw/mav0/cam{side}/data/*"))) for side in "01"), 0
    )
    assert "not rectified" in pair_fault(*(rgb(stereo / f"webcams_raw/{side}.jpg") for side in ("left", "right")), 0)
    panoramas = [*real_data.glob("pano/scored/*/rgb.jpg"), *real_data.glob("pano/no_ground_truth/*/*")]
    fisheyes = [path for path in panoramas if path.parent.name == "dual_fisheye"]
    assert fisheyes and [path for path in panoramas if picture_fault(rgb(path))] == fisheyes
    estimator = PanoEstimator(camera_height=1.5)
    results = {path: estimator(rgb(path), UP) for path in panoramas if path not in fisheyes and "mask" not in path.name}
    assert [path for path, result in results.items() if result.fault] == []
    assert {path for path, result in results.items() if tilt_fault(result, is_told=True)} == {
        path for path in results if "tilted" in path.parent.name + path.name
    }
    assert "turned apart" in pair_fault(*(rgb(stereo / f"zed_rain/{side}.png") for side in ("left", "right")), 0)
