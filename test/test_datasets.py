import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scenes import box_room, shifted_pair, texture, write, write_walls

from depth_core.errors import InputError
from psdepth_training import hsm_augmentation, stereo_augmentation
from psdepth_training.datasets import LAYOUTS, find_items
from psdepth_training.datasets.mixture import Mixture
from psdepth_training.pano_targets import box_centres, labelled, rearranged
from psdepth_training.recipe import Source
from psdepth_training.samples import StereoSample

LEFT, RIGHT = shifted_pair(12.5, 96, 64)
TRUTH = np.where(np.arange(64)[:, None] < 8, np.inf, np.full((64, 96), 12.5))  # The top rows are unknown.
PNG = np.nan_to_num(TRUTH, posinf=0) * 256
CALIBRATION = "cam0=[500 0 48; 0 500 32; 0 0 1]\ncam1=[500 0 48; 0 500 32; 0 0 1]\nbaseline=100\n"
ARGOVERSE = {f"focal_{name}_px_": 500 for name in ("length_x", "length_y", "center_x", "center_y")}
LOG = "rectified_stereo_images_v1.1/val/log/"

# Kind, split, the left, right and truth files, the truth as stored, and any other files.
STEREO = [
    ("middlebury", "train", "A-perfect/im0.png", "A-perfect/im1.png", "A-perfect/disp0.pfm", TRUTH, {}),
    (
        "middlebury",
        "train",
        "data/a/im0.png",
        "data/a/im1.png",
        "data/a/disp0.pfm",
        TRUTH,
        {"data/a/calib.txt": CALIBRATION},
    ),
    ("hr-vs", "train", "trainingF/a/im0.png", "trainingF/a/im1.png", "trainingF/a/disp0GT.pfm", TRUTH, {}),
    ("eth3d", "train", "views/a/im0.png", "views/a/im1.png", "views_gt/a/disp0GT.pfm", TRUTH, {}),
    (
        "kitti2012",
        "train",
        *(f"training/{name}/000001_10.png" for name in ("colored_0", "colored_1", "disp_occ")),
        PNG,
        {},
    ),
    (
        "kitti2015",
        "train",
        *(f"training/{name}/000001_10.png" for name in ("image_2", "image_3", "disp_occ_0")),
        PNG,
        {},
    ),
    (
        "sceneflow",
        "test",
        *(f"things/frames_cleanpass/TEST/A/{side}/6.png" for side in ("left", "right")),
        "things/disparity/TEST/A/left/6.pfm",
        TRUTH,
        {},
    ),
    (
        "argoverse",
        "val",
        *(
            f"{LOG}stereo_front_{side}_rect/stereo_front_{side}_rect_{stamp}.jpg"
            for side, stamp in (("left", 50), ("right", 51))
        ),
        "disparity_maps_v1.1/val/log/stereo_front_left_rect_disparity/stereo_front_left_rect_disparity_50.png",
        PNG,
        {
            f"{LOG}vehicle_calibration_stereo_info.json": json.dumps(
                {"camera_data_": [{"key": "image_raw_stereo_front_left_rect", "value": ARGOVERSE}]}
            )
        },
    ),
    ("stereo-folder", "val", "val/a/left.png", "val/a/right.png", "val/a/disparity.png", PNG, {}),
    (
        "stereo-folder",
        "train",
        "a/left.jpg",
        "a/right.jpg",
        "a/depth.png",
        50 / TRUTH * 1000,
        {"calib.txt": CALIBRATION},
    ),
]
ROOM, RGB = box_room(width=64), texture(32, 64, 0)
PANO = [
    ("matterport3d", "val", "8194nk5LbLH/pano_skybox_color/a.jpg", "8194nk5LbLH/pano_depth/a.png", 4000, 0),
    ("matterport3d", "train", "house/a/color.jpg", "house/a/depth.npy", 1, 0.01),
    ("stanford2d3d", "test", "area_5b/pano/rgb/camera_a_rgb.png", "area_5b/pano/depth/camera_a_depth.png", 512, 65535),
    (
        "3d60",
        "Matterport3D",
        "Matterport3D/1_a_color_0_Right_0.0.png",
        "Matterport3D/1_a_depth_0_Right_0.0.exr",
        1,
        1e10,
    ),
    (
        "structured3d",
        "val",
        *(f"scene_03000/2D_rendering/1/panorama/full/{name}.png" for name in ("rgb_rawlight", "depth")),
        1000,
        0,
    ),
    ("pano-folder", "train", "a/rgb.JPG", "a/depth.png", 1000, 0),
]


@pytest.mark.parametrize(
    ("kind", "split", "left", "right", "truth", "stored", "others"), STEREO, ids=[case[0] for case in STEREO]
)
def test_stereo_layouts(tmp_path, kind, split, left, right, truth, stored, others):
    for name, content in ({left: LEFT, right: RIGHT, truth: stored} | others).items():
        write(tmp_path / name, content)
    (item,) = find_items(kind, tmp_path, split)
    sample = item.load()
    assert np.isnan(sample.disparity[:8]).all() and sample.disparity[8:] == approx(12.5)
    assert np.abs(sample.right - RIGHT.astype(int)).mean() < np.abs(sample.right - LEFT.astype(int)).mean() / 2


@pytest.mark.parametrize(
    ("kind", "split", "picture", "depth", "per_metre", "unknown"), PANO, ids=[case[0] for case in PANO]
)
def test_panorama_layouts(tmp_path, kind, split, picture, depth, per_metre, unknown):
    write(tmp_path / picture, RGB)
    write(tmp_path / depth, np.where(np.arange(32)[:, None] < 4, unknown, ROOM * per_metre))
    (item,) = find_items(kind, tmp_path, split)
    distance = item.load().truth.range
    assert np.isnan(distance[:4]).all() and distance[4:] == approx(ROOM[4:], abs=0.002)


@pytest.mark.parametrize("kind", LAYOUTS)
def test_a_wrong_folder_shows_the_layout(tmp_path, kind):
    with pytest.raises(InputError) as refusal:
        find_items(kind, tmp_path)
    assert LAYOUTS[kind].pattern in str(refusal.value)


def test_a_list_chooses_samples(tmp_path):
    write_walls(tmp_path, [4, 9, 14])
    (tmp_path / "some.txt").write_bytes(b"\xef\xbb\xbfwall14\r\n\r\n wall4.png depth.png\r\n")
    assert [item.name for item in find_items("stereo-folder", tmp_path, "some.txt")] == ["wall14", "wall4"]
    with pytest.raises(InputError, match="it has train"):
        find_items("stereo-folder", tmp_path, "test")


def test_sets_mix_by_weight_and_a_corrupt_sample_is_named_once(tmp_path, capsys):
    write_walls(tmp_path / "many", [4, 5, 6])
    write_walls(tmp_path / "one", [9])
    (tmp_path / "many/wall6/disparity.pfm").write_bytes(b"Pf\n480 272\n-1\n")
    mixture = Mixture(
        [
            (Source(kind="", weight=weight), find_items("stereo-folder", tmp_path / name))
            for name, weight in (("many", 1), ("one", 3))
        ]
    )
    shifts = mixture.draw(np.random.default_rng(0), 150, lambda _, item: item.load().disparity[0, 0])
    assert set(shifts) == {4, 5, 9} and shifts.count(9) / 150 == approx(9 / 11, abs=0.08)
    assert capsys.readouterr().err.count("wall6") == 1


@given(st.integers(0, 999), st.floats(0.225, 4.8))
def test_scaling_sparse_truth_invents_no_disparities(seed, scale):
    rng = np.random.default_rng(seed)
    sparse = rng.choice(np.float32([np.nan, np.nan, 10, 30]), (64, 96))
    crop = hsm_augmentation.augmented(rng, StereoSample(LEFT, RIGHT, sparse), (64, 128), (scale, scale), ())
    known = crop.disparity[np.isfinite(crop.disparity)]
    assert np.abs(np.abs(known / scale - 20) - 10).max() < 0.31  # Only nearly equal neighbours are blended.
    assert len(known) / (min(64, 64 * scale) * min(128, 96 * scale)) == approx(0.5, abs=0.15)


@pytest.mark.parametrize("kept", [None, "colour", "y_disparity", "masking", "scale", "crop"])
def test_each_of_hsms_augmentations_switches_off(kept):
    sample, rng = StereoSample(*shifted_pair(12), np.full((272, 480), 12, np.float32)), np.random.default_rng(0)
    without = {"colour", "y_disparity", "masking", "scale", "crop"} - {kept}
    crops = [hsm_augmentation.augmented(rng, sample, (128, 256), (0.9, 2.4), without) for _ in range(8)]
    changed = [
        any(not np.array_equal(getattr(crop, side), getattr(sample, side)[72:200, 112:368]) for crop in crops)
        for side in ("left", "right")
    ]
    assert changed == [kept in ("colour", "scale", "crop"), kept is not None]


@given(st.integers(0, 999))
def test_augmented_views_still_match_at_their_disparity(seed):
    ramp = np.broadcast_to(np.arange(240, dtype=np.uint8)[:, None], (90, 240, 3))
    sample = StereoSample(ramp[:, :200].copy(), ramp[:, 12:212].copy(), np.full((90, 200), 12, np.float32))
    without, rng = ("colour", "masking"), np.random.default_rng(seed)
    for crop in (
        stereo_augmentation.augmented(rng, sample, (32, 128), without),
        hsm_augmentation.augmented(rng, sample, (64, 128), (0.9, 2), without),
    ):
        assert np.interp(100 - crop.disparity[16, 100], np.arange(128), crop.right[16, :, 0]) == approx(
            crop.left[16, 100, 0], abs=1.1
        )


def test_a_panorama_turns_and_mirrors_with_its_labels(tmp_path):
    distance = box_room()
    write(tmp_path / "a/rgb.png", np.dstack([(30 * distance).astype(np.uint8)] * 3))
    write(tmp_path / "a/depth.npy", distance)
    sample = labelled(find_items("pano-folder", tmp_path)[0], (256, 512), needs_height=True)
    turned = rearranged(sample, mirror=True, yaw=32)
    assert np.abs(turned.rgb[..., 0] / 30 - turned.truth.range).max() < 0.04
    ahead, floor = sample.truth.planes[32, 64], sample.truth.planes[-1, 0]
    assert turned.truth.planes[32, 96] == ahead and turned.truth.range[128, 384] == approx(4, abs=0.01)
    centres = box_centres(sample.truth.planes)
    assert (
        centres[floor].tolist() == [0, 0, -1] and centres[sample.truth.planes[32, 0]][0] < -0.95
    )  # the wall on the seam


def test_real_files_load(real_data):
    stereo = {
        "middlebury": ("MiddEval3", 10),
        "eth3d": ("eth3d", 8),
        "kitti2015": ("kitti2015", 12),
        "sceneflow": ("sceneflow", 1),
    }
    for kind, (folder, count) in stereo.items():
        items = find_items(kind, real_data / "stereo" / folder)
        sample = items[0].load()
        assert len(items) == count and 1 < np.nanmedian(sample.disparity) < (sample.max_disparity or 0)
    assert find_items("middlebury", real_data / "stereo/middlebury2021")[0].load().rig.baseline == approx(0.53662)
    for kind in ("matterport3d", "stanford2d3d", "structured3d"):
        assert 1.2 < np.nanmedian(find_items(kind, real_data / "pano/native" / kind)[0].truth().range) < 2.2
