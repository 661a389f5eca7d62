import json

import cv2
import numpy as np
import OpenEXR
import pytest
from pytest import approx
from scenes import box_room, shifted_pair, texture, write, write_walls

from depth_core.errors import InputError
from psdepth_training.datasets import LAYOUTS, find_items
from psdepth_training.datasets.mixture import Mixture
from psdepth_training.datasets.source import Source
from psdepth_training.recipes.reading import read_recipe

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


def test_a_list_may_give_any_machines_paths_to_the_pictures(tmp_path):
    write_walls(tmp_path, [4, 9, 14])
    (tmp_path / "some.txt").write_text('"C:\\My data\\wall9\\left.png"\n./wall4/left.png ./wall4/right.png\n')
    assert [item.name for item in find_items("stereo-folder", tmp_path, "some.txt")] == ["wall9", "wall4"]
    (tmp_path / "some.txt").write_text("wall4\nother/wall9/left.png\n")
    with pytest.raises(InputError, match=r"line 2 of .* is not there"):
        find_items("stereo-folder", tmp_path, "some.txt")


# 3D60's scenes, each with a range of its own. The houses are Matterport3D's 17DRP5sb8fy, 2azQ1b91cZZ and a test house.
SCENES = {
    "Matterport3D/0_bed1a77d92d64f5cbbaaae4feed64ec11": 2,
    "Matterport3D/0_7812e14df5e746388ff6cfe8b043950a1": 3,
    "Matterport3D/10_ed1e790a785e4b74b895e41682b2ae881": 4,
    "Stanford2D3D/area1/0_area_11": 5,
    "Stanford2D3D/area3/0_area_31": 6,
    "Stanford2D3D/area5a/0_area_5a1": 7,
}
VIEWS = {"Left_Down": "Center_Left_Down", "Right": "Right", "Up": "Up"}


@pytest.fixture(params=["merged", "a folder for each view"])
def three_d_sixty(request, tmp_path):
    for view, folder in VIEWS.items():
        top = tmp_path / "3d60" / ("" if request.param == "merged" else folder)
        for scene, metres in SCENES.items():
            write(top / f"{scene}_color_0_{view}_0.0.png", RGB)
            write(top / f"{scene}_depth_0_{view}_0.0.exr", np.full((32, 64), metres))
    return tmp_path / "3d60"


def ranges_of(items):
    return sorted(float(item.load().truth.range.mean()) for item in items)


def line_of_3d60(scene):
    kinds = (("color", "png"), ("depth", "exr"), ("normal", "exr"))
    return " ".join(f"{scene}_{kind}_0_{view}_0.0.{suffix}" for kind, suffix in kinds for view in VIEWS)


@pytest.mark.parametrize("top", ["./", "D:/Data/3D60/", "D:/My data/", "/"])
def test_3d60s_own_lists_give_both_lower_views(three_d_sixty, top, capsys):
    scenes = [*list(SCENES)[2::3], f"SunCG/{'f' * 32}1"]
    text = "".join(line_of_3d60(top + scene) + "\r\n" for scene in scenes)
    write(
        three_d_sixty / "test.txt", text.replace("Matterport", "Matteport") if top == "/" else text.replace("/", "\\")
    )
    assert ranges_of(find_items("3d60", three_d_sixty, "test.txt")) == [4, 4, 7, 7]
    assert "nothing from SunCG" in capsys.readouterr().err


def test_3d60s_turned_views_are_the_one_that_is_downloaded_and_a_missing_one_is_refused(three_d_sixty):
    line = (
        "/Stanford/area3/{0}_area_31_color_0_Left_Down_{1}.png /Stanford/area3/{0}_area_31_depth_0_Left_Down_{1}.exr\n"
    )
    write(three_d_sixty / "test.txt", line.format(0, 90.0) + line.format(0, 270.0))
    assert ranges_of(find_items("3d60", three_d_sixty, "test.txt")) == [6]
    write(three_d_sixty / "test.txt", line.format(0, 0.0) + line.format(1, 0.0))
    with pytest.raises(InputError, match=r"line 2 of .* is not there"):
        find_items("3d60", three_d_sixty, "test.txt")


def test_a_users_own_split_folders_of_3d60_come_first(tmp_path):
    for folder, (scene, metres) in zip(("test", "train", "train"), SCENES.items(), strict=False):
        write(tmp_path / f"{folder}/{scene}_color_0_Right_0.0.png", RGB)
        write(tmp_path / f"{folder}/{scene}_depth_0_Right_0.0.exr", np.full((32, 64), metres))
    assert [ranges_of(find_items("3d60", tmp_path, split)) for split in ("train", "test")] == [[3, 4], [2]]


def test_3d60_is_split_by_house_and_area(three_d_sixty):
    for split, metres in {"train": {2, 5}, "val": {3, 6}, "test": {4, 7}, "Matterport3D": {2, 3, 4}}.items():
        assert set(ranges_of(find_items("3d60", three_d_sixty, split))) == metres


@pytest.mark.parametrize(
    ("source", "metres"),
    [
        (read_recipe("pano-resnet50-3d60").data[1], {2}),
        (Source(kind="3d60", split="Matterport3D+Stanford2D3D"), {2, 5}),
        (Source(kind="3d60", split="Matterport3D+val"), {2, 3, 6}),
    ],
)
def test_training_on_a_source_folder_leaves_out_the_scored_houses(three_d_sixty, source, metres):
    mixture = Mixture([(source, find_items("3d60", three_d_sixty, source.split))])
    assert set(ranges_of(mixture.draw(np.random.default_rng(0), 40, lambda _, item: item))) == metres


DEPTH, ONES = np.full((32, 64), 3.5, np.float32), np.ones((32, 64), np.float32)
COLOUR = {"R": ONES * 0.2, "G": ONES * 0.4, "B": ONES * 0.6, "A": ONES}
NORMAL = {"X": ONES * 0.6, "Y": ONES * 0, "Z": ONES * 0.8}


def layer(name, channels):
    return {f"{name}.{channel}": values for channel, values in channels.items()}


def write_channels(path, content):
    """An EXR's channels by name, or its parts' in a list; or an array with its channels."""
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, list):
        OpenEXR.File([OpenEXR.Part({}, dict(channels), name) for name, channels in content]).write(str(path))
    elif isinstance(content, dict):
        OpenEXR.File({}, dict(content)).write(str(path))
    elif path.suffix == ".npy":
        np.save(path, content)
    else:
        cv2.imwrite(str(path), (content * 1000).astype(np.uint16) if path.suffix == ".png" else content)


def range_from(folder, suffix, content):
    write(folder / "a/rgb.png", RGB)
    write_channels(folder / f"a/depth.{suffix}", content)
    return find_items("pano-folder", folder)[0].truth().range


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("exr", dict.fromkeys("RGB", DEPTH) | {"A": ONES}),
        ("exr", dict.fromkeys("RGB", DEPTH.astype(np.float16)) | {"A": np.zeros_like(ONES, np.float16)}),
        ("exr", {"R": DEPTH, "G": ONES * 0, "B": ONES * 0, "A": ONES}),
        ("exr", {"Y": DEPTH, "A": ONES}),
        ("exr", {"A": DEPTH}),
        ("exr", COLOUR | {"Z": DEPTH}),
        ("exr", COLOUR | {"depth": DEPTH}),
        ("exr", COLOUR | layer("N", NORMAL) | {"Z": DEPTH}),
        ("exr", COLOUR | layer("Depth", dict.fromkeys("XYZ", DEPTH))),
        ("exr", COLOUR | layer("FinalImageSceneDepth", {"R": DEPTH, "A": ONES})),
        (
            "exr",
            layer("ViewLayer.Combined", COLOUR)
            | layer("ViewLayer.Normal", NORMAL)
            | {"ViewLayer.Denoising Depth.Z": ONES, "ViewLayer.Depth.Z": DEPTH},
        ),
        ("exr", [("colour", COLOUR), ("depth", {"V": DEPTH})]),
        ("png", np.dstack([DEPTH] * 3)),
        ("png", np.dstack([DEPTH] * 3 + [ONES])),
        ("pfm", np.dstack([DEPTH] * 3)),
        ("npy", np.dstack([DEPTH] * 3 + [ONES])),
        ("npy", np.stack([DEPTH] * 3)),
        ("npy", DEPTH[None, ..., None].astype(np.float16)),
    ],
)
def test_the_depth_is_found_among_a_files_channels(tmp_path, suffix, content):
    distance = range_from(tmp_path, suffix, content)
    assert distance.dtype == np.float32 and distance == approx(DEPTH)


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("exr", COLOUR, "differ, and none is named Z or depth"),
        ("exr", NORMAL, "differ, and none is named Z or depth"),
        ("exr", {"left.Z": DEPTH, "right.Z": ONES}, "left.Z, right.Z .* each could be its depth"),
        *((suffix, np.dstack([DEPTH, ONES, ONES]), "channels .* differ") for suffix in ("png", "pfm", "npy")),
        ("npy", np.stack([DEPTH] * 8), "height by width"),
    ],
)
def test_channels_that_disagree_are_refused(tmp_path, suffix, content, cause):
    with pytest.raises(InputError, match=cause):
        range_from(tmp_path, suffix, content)


@pytest.mark.parametrize("suffix", ["exr", "png", "npy"])
def test_transparent_pixels_are_unknown(tmp_path, suffix):
    channels = dict.fromkeys("RGB", DEPTH) | {"A": ONES * (np.arange(64) >= 8)}
    distance = range_from(tmp_path, suffix, channels if suffix == "exr" else np.dstack(list(channels.values())))
    assert np.isnan(distance[:, :8]).all() and distance[:, 8:] == approx(3.5)


@pytest.mark.parametrize("kept", [0, 100, -20])
def test_a_truncated_exr_is_refused(tmp_path, kept):
    assert range_from(tmp_path, "exr", {"Z": ROOM}) == approx(ROOM)
    (tmp_path / "a/depth.exr").write_bytes((tmp_path / "a/depth.exr").read_bytes()[:kept])
    with pytest.raises(InputError, match=r"depth\.exr"):
        find_items("pano-folder", tmp_path)[0].truth()


@pytest.mark.parametrize("suffix", ["exr", "pfm", "npy"])
@pytest.mark.parametrize(("name", "value"), [("depth", 4), ("disparity", 12.5)])
def test_every_format_says_unknown_alike(tmp_path, name, value, suffix):
    stored = np.full((64, 96), value, np.float32)
    stored[:5] = np.float32([[np.nan], [np.inf], [-np.inf], [1e10], [65504]])
    for file, content in {"left.png": LEFT, "right.png": RIGHT, "calib.txt": CALIBRATION}.items():
        write(tmp_path / "a" / file, content)
    write(tmp_path / f"a/{name}.{suffix}", stored)
    disparity = find_items("stereo-folder", tmp_path)[0].load().disparity
    assert np.isnan(disparity[:5]).all() and 50 / disparity[5:] == approx(4)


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
