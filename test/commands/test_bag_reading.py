import shutil

import numpy as np
import pytest
from bags import CAMERA, PAIR, PERIOD, START, true_depth, wall_messages, write_bag
from pytest import approx
from rosbags.image import image_to_cvimage

from depth_core.errors import InputError
from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_core.geometry.rotations import rotation_from_degrees
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.transforms import Transforms
from depth_core.messages.types import stamp_of
from depth_tools.bag.discovery import find_cameras
from depth_tools.bag.frames import BagFrame, FrameReader, Span
from depth_tools.bag.recording import Recording
from depth_tools.bag.truth import projected
from hsm_stereo_ros.settings import StereoNodeSettings

FORMATS = [
    ("mcap", None),
    ("mcap", "STORAGE"),
    ("mcap", "FILE"),
    ("sqlite3", None),
    ("sqlite3", "MESSAGE"),
    ("sqlite3", "FILE"),
    ("ros1", None),
    ("ros1", "LZ4"),
    ("ros1", "BZ2"),
]
WHOLE = Span()


def frames_of(*paths, span=WHOLE):
    """The numbers of the frames that read correctly, and the damage."""
    with Recording(paths) as bag:
        frames = [
            entry
            for entry in FrameReader(bag, find_cameras(bag, {}), StereoNodeSettings(), span)
            if isinstance(entry, BagFrame)
        ]
    for frame in frames:
        assert np.array_equal(image_to_cvimage(frame.images[1]), PAIR[1])
    assert dict(frames[0].other_inputs)["right/camera_info"].p[3] == approx(-30)
    return [(stamp_of(frame.images[0]) - START) // PERIOD for frame in frames], bag.damage


@pytest.mark.parametrize(("storage", "compression"), FORMATS)
def test_a_bag_reads_whole_and_when_cut_gives_what_is_left(tmp_path, storage, compression):
    path = write_bag(
        tmp_path / ("in.bag" if storage == "ros1" else "in"),
        wall_messages(range(40), extra=lambda build: {"/noise": build.image(noise(build))}),
        storage,
        compression,
    )
    assert frames_of(path) == (list(range(40)), "")
    file = path if path.is_file() else max(path.iterdir(), key=lambda file: file.stat().st_size)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    frames, damage = frames_of(path)
    assert frames == list(range(len(frames))) and 15 <= len(frames) <= 25
    assert str(path) in damage and " s" in damage


def noise(build):
    """Keeps a compressed bag's size in step with its frames."""
    return np.random.default_rng(stamp_of(build)).integers(0, 255, (150, 200), np.uint8)


def test_split_bags_and_a_lone_file_read_in_order(tmp_path):
    (tmp_path / "split").mkdir()
    for part in (9, 10):
        frames = range(3 * part - 27, 3 * part - 24)
        write_bag(tmp_path / f"part{part}.bag", wall_messages(frames), "ros1")
        shutil.copy(
            next(write_bag(tmp_path / f"{part}", wall_messages(frames)).glob("*.mcap")),
            tmp_path / f"split/in_{part}.mcap",
        )
    assert (
        frames_of(tmp_path / "part9.bag", tmp_path / "part10.bag")[0]
        == frames_of(tmp_path / "split")[0]
        == list(range(6))
    )
    assert frames_of(tmp_path / "split/in_10.mcap") == ([3, 4, 5], "")


def test_a_span_and_a_stride_choose_frames(tmp_path):
    assert frames_of(write_bag(tmp_path / "in", wall_messages(range(20))), span=Span(0.45, 1.25, 3))[0] == [5, 8, 11]


def test_cameras_are_found_or_listed(tmp_path):
    def others(build):
        return true_depth(2, "/front/depth/image")(build) | {"/theta/image": build.image(PAIR[0])}

    path = write_bag(
        tmp_path / "in", [*wall_messages([0], "/front", extra=others), *wall_messages([1], "/rear", compressed=True)]
    )
    with Recording([path]) as bag:
        with pytest.raises(InputError, match=r"(?s)more than one stereo pair.*/front/left.*/rear/right"):
            find_cameras(bag, {})
        stereo, pano = find_cameras(bag, {"left": "/rear/left/image_rect/compressed"})
        assert stereo.infos == ("/rear/left/camera_info", "/rear/right/camera_info") and stereo.truth is None
        assert pano.images == ("/theta/image",)
        with pytest.raises(InputError, match="--stereo-truth /lidar is not"):
            find_cameras(bag, {"stereo_truth": "/lidar"})


def test_a_real_bag_with_one_camera_lists_its_topics(real_data):
    with (
        Recording([real_data / "stereo/rosbags/aruco_images.bag"]) as bag,
        pytest.raises(InputError, match=r"(?s)no stereo pair.*Image"),
    ):
        find_cameras(bag, {})


def test_tf_makes_up_for_motion_between_two_stamps():
    transforms, make = Transforms(), BagTypes()
    transforms.add(
        make(
            "tf2_msgs/TFMessage",
            transforms=[Builder(make, 0, "/base").transform("lidar", np.diag([-1.0, -1, 1]), (0, 0, 1))],
        ),
        True,
    )
    for tenth in range(3):  # 10 m/s along x
        transforms.add(
            make(
                "tf2_msgs/TFMessage",
                transforms=[Builder(make, tenth * PERIOD, "odom").transform("base", np.eye(3), (tenth, 0, 0))],
            ),
            False,
        )
    pose = transforms.between(Builder(make, PERIOD // 2, "lidar"), Builder(make, PERIOD, "base"))
    assert pose @ [-5, 1, 0, 1] == approx([4.5, -1, 1, 1])
    with pytest.raises(InputError, match="does not connect lidar to other"):
        transforms.between(Builder(make, 0, "lidar"), Builder(make, 0, "other"))


def test_tf_turns_at_a_steady_rate_between_two_samples():
    transforms, make = Transforms(), BagTypes()
    for stamp, yaw in ((0, 0), (PERIOD, 120)):
        link = Builder(make, stamp, "odom").transform("base", rotation_from_degrees([0, 0, yaw]))
        transforms.add(make("tf2_msgs/TFMessage", transforms=[link]), static=False)
    pose = transforms.between(Builder(make, PERIOD // 4, "base"), Builder(make, 0, "odom"))
    assert pose[:3, :3] == approx(rotation_from_degrees([0, 0, 30]))


@pytest.mark.parametrize("camera", [CAMERA, Equirectangular(1024, 512)])
def test_points_behind_a_nearer_surface_are_removed_but_a_slope_is_kept(camera):
    rays = pixel_rays(camera)
    slope = rays[::4, ::2] * (4 + np.arange(len(rays[::4])))[:, None, None]
    box = 2 * rays[42:70:4, 61:120:2]
    truth = projected(np.concatenate([slope.reshape(-1, 3), box.reshape(-1, 3)]), camera)
    assert np.nanmax(truth[43:66, 62:119]) == approx(2)
    assert np.isfinite(truth[::4, 130::2]).all() and truth[8, 130] == approx(6)
