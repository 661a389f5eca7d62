"""Folders, videos, raw cameras and tagged photos, through `psdepth stereo`, `pano` and `convert`."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from bags import CAMERA, PAIR
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pytest import approx
from rosbags.image import image_to_cvimage
from scenes import DEMO_HEIGHT, demo_panorama, read_topics, shifted_pair, tilted, write
from scipy.spatial.transform import Rotation

from depth_core.errors import InputError
from depth_core.messages.types import stamp_of
from depth_core.metrics import distance_errors
from depth_core.pictures.files import read_picture
from depth_core.pictures.photo_sphere import NAMESPACE, read_photo_sphere, zenith_of
from depth_tools.__main__ import main
from depth_tools.footage.names import paired
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros.pipeline import PanoPipeline

MATRIX = "[300 0 95.5; 0 300 47.5; 0 0 1]"
CALIBRATED = ("--calib", "calib.txt", "-o", "out")
HEIGHT = ("--camera-height", DEMO_HEIGHT, "-o", "out")
METRES = [1.5, 2, 2.5, 3, 3.75, 5]  # of the wall, by frame
ROOM = cv2.resize(demo_panorama()[0], (1024, 512), interpolation=cv2.INTER_AREA)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("calib.txt"), f"cam0={MATRIX}\ncam1={MATRIX}\nbaseline=100\n")


def psdepth(*arguments):
    main(list(map(str, arguments)))


def wall(frame):
    return shifted_pair(30 / METRES[frame], CAMERA.width, CAMERA.height)


def write_frames(patterns, frames=(0, 1)):
    for frame in frames:
        for pattern, view in zip(patterns, wall(frame), strict=True):
            write(Path(pattern.format(frame)), view)


def write_video(name, pictures, rate=10):
    video = cv2.VideoWriter(name, cv2.VideoWriter.fourcc(*"FFV1"), rate, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(picture[..., ::-1].copy())
    video.release()


def pfm(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def depths():
    return {path.parent.name: np.nanmedian(pfm(path)) for path in Path("out").rglob("depth.pfm")}


def walls(frames, name="{}"):
    return approx({name.format(frame): METRES[frame] for frame in frames}, rel=0.02)


def test_folders_are_paired_by_name_with_one_model_and_what_is_left_over_is_named(capsys, monkeypatch):
    for frame, suffix in enumerate(["png", "TIFF", "webp", "png", "bmp", "png"]):
        for side, view in zip(("left", "right"), wall(frame), strict=True):
            write(Path(f"{side}/{frame}.{suffix if side == 'left' else 'png'}"), view)
    Path("left/5.png").unlink()
    Path("right/0.png").rename("right/._0.png")
    built, build = [], StereoEstimator.__init__
    monkeypatch.setattr(StereoEstimator, "__init__", lambda *args, **given: built.append(build(*args, **given)))
    psdepth("stereo", "left", "right", *CALIBRATED)
    assert depths() == walls(range(1, 5)) and len(built) == 1
    assert "left/0.png, right/5.png" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("{}.png", "{}.tif"),
        ("left_{:03}.png", "right_{:03}.png"),
        ("IMG_{}_L.jpg", "img_{}_r.JPG"),
        ("cam0_{}.png", "cam1_{:04}.png"),
        ("{}_Left_2024.png", "{}_Right_2024.png"),
        ("a{}.png", "b{}.png"),
        ("14037152{:02}262142976.png", "14037152{:02}262999999.png"),
    ],
)
@given(st.sets(st.integers(0, 20), min_size=3), st.sets(st.integers(0, 20), min_size=3))
def test_only_one_frames_views_are_ever_paired(left, right, lefts, rights):
    if left.startswith("1403"):  # Times pair within a share of their usual step, which the frames must show.
        lefts, rights = lefts | set(range(30, 70)), rights | set(range(30, 70))
    files = [[Path(name.format(each)) for each in sorted(frames)] for name, frames in ((left, lefts), (right, rights))]
    assert paired(*files) == [(Path(left.format(frame)), Path(right.format(frame))) for frame in sorted(lefts & rights)]


@pytest.mark.parametrize(
    ("patterns", "name"),
    [(("in/left/{}.png", "in/right/{}.png"), "{}"), (("in/left{}.png", "in/right{}.png"), "left{}")],
)
def test_one_folder_may_hold_both_cameras_and_their_calibration(patterns, name):
    write_frames(patterns)
    Path("calib.txt").rename("in/calib.txt")
    psdepth("stereo", "in", "-o", "in/out")
    Path("in/out").rename("out")
    assert depths() == walls([0, 1], name)


def test_a_refused_frame_costs_no_other_and_fails_the_command():
    write_frames(("left/{}.png", "right/{}.png"), range(3))
    write(Path("right/1.png"), "no picture")
    with pytest.raises(
        SystemExit, match=r"^error: 1 of 3 frames were refused\. 1: cannot read the picture right/1\.png.*$"
    ):
        psdepth("stereo", "left", "right", *CALIBRATED)
    assert depths() == walls([0, 2])


def test_a_second_run_leaves_nothing_of_the_first_and_keeps_the_users_files():
    write_frames(("left/{}.png", "right/{}.png"), range(3))
    psdepth("stereo", "left", "right", *CALIBRATED)
    write(Path("out/0/notes.txt"), "mine")
    psdepth("stereo", "left", "right", "--stride", 2, "--write", "disparity.pfm", "-o", "out")
    assert {path.as_posix() for path in Path("out").glob("*/*")} == {
        "out/0/notes.txt",
        "out/0/disparity.pfm",
        "out/2/disparity.pfm",
    }
    write(Path("out/1/depth.pfm"), "mine")
    with pytest.raises(SystemExit, match=r"out/1/depth\.pfm is not a result"):
        psdepth("stereo", "left", "right", *CALIBRATED)


def test_a_side_by_side_picture_and_video_serve_as_the_pair():
    write(Path("both.png"), np.hstack(PAIR))
    psdepth("stereo", "both.png", *CALIBRATED)
    assert depths() == approx({"out": 2}, rel=0.02)
    write_video("both.avi", [np.hstack(wall(frame)) for frame in range(3)])
    psdepth("stereo", "both.avi", "--stride", 2, *CALIBRATED)
    assert depths() == walls([0, 2], "{:06}")


def test_two_videos_are_paired_by_time(capsys):
    write_video("left.mkv", [wall(frame)[0] for frame in range(6)], 20)
    write_video("right.mkv", [wall(frame)[1] for frame in (0, 2)], 10)
    psdepth("stereo", "left.mkv", "right.mkv", *CALIBRATED)
    assert depths() == walls([0, 2], "{:06}")
    assert "4 frames of left.mkv are left out" in capsys.readouterr().err


def test_a_cut_video_gives_what_is_left_and_says_so(capsys):
    write_video("both.avi", [np.hstack(PAIR)] * 10)
    Path("both.avi").write_bytes(Path("both.avi").read_bytes()[: Path("both.avi").stat().st_size // 2])
    psdepth("convert", "both.avi", *CALIBRATED)
    assert "of the 10 frames that it promises" in capsys.readouterr().err
    images = read_topics(Path("out"))["/stereo/right/image_rect"]
    assert np.array_equal(image_to_cvimage(images[0]), PAIR[1])
    assert np.diff([stamp_of(image) for image in images[:4]]).tolist() == [100_000_000] * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["stereo", "left", "calib.txt"], "left is a folder, but calib.txt is a picture"),
        (["stereo", "tall/0.png", "--calib", "calib.txt"], "taken as both views side by side"),
        (["stereo", "left", "late"], "no names pair up"),
        (["stereo", "twice", "right"], "0.jpg and 0.png name the same frame"),
        (["stereo", "left", "right", "--write", "depth.pfm"], "give --calib"),
        (["stereo", "left", "right", "--stride", "0"], "at least 1"),
        (["pano", ".", "--camera-height", "1"], "has no JPEG"),
        (["pano", "text.mp4", "--camera-height", "1"], "cannot read the video"),
        (["convert", "left", "right"], "name the calibration with --calib"),
        (["convert", "tall"], "not 2:1.*--calib for a side-by-side"),
    ],
)
def test_bad_footage_gets_one_line_and_writes_nothing(arguments, cause):
    write_frames(("left/{}.png", "right/{}.png"))
    for name in ("late/7.png", "twice/0.png", "twice/0.jpg", "tall/0.png"):
        write(Path(name), PAIR[0][:, :50].copy())
    write(Path("text.mp4"), "no video")
    with pytest.raises(SystemExit, match=f"^error: .*{cause}.*$"):
        psdepth(*arguments, "-o", "out")
    assert not Path("out").exists()


def test_convert_pairs_by_name_and_keeps_each_frames_own_time():
    write_frames(("in/left/{}.png", "in/right/{}.webp"), range(3))
    Path("in/right/0.webp").unlink()
    write(Path("in/times.txt"), "0\n0.25\n0.75\n")
    psdepth("convert", "in", "--calib", "calib.txt", "-o", "bag")
    psdepth("bag", "bag", "--topics", "depth/image", "-o", "out")
    images = read_topics(Path("out/bag"))["/stereo/depth/image"]
    found = {stamp_of(image): np.nanmedian(image_to_cvimage(image)) for image in images}
    assert found == approx({1_250_000_000: METRES[1], 1_750_000_000: METRES[2]}, rel=0.02)


def test_euroc_gives_the_same_depth_from_its_raw_files_and_through_a_bag(real_data):
    psdepth("stereo", real_data / "stereo/euroc_raw", "--stride", 3, "-o", "out")
    (result,) = Path("out").glob("1403*")
    depth, camera = pfm(result / "depth.pfm"), json.loads((result / "rectified.json").read_text())
    assert np.isfinite(depth).mean() > 0.5 and 1.5 < np.nanmedian(depth) < 3
    assert camera["baseline"] == approx(0.11, abs=0.001) and pfm(result / "rectified.png").shape[:2] == depth.shape
    psdepth("convert", real_data / "stereo/euroc_raw", "--stride", 3, "-o", "bag")
    psdepth("bag", "bag", "--topics", "depth/image", "-o", "judged")
    (image,) = read_topics(Path("judged/bag"))["/stereo/depth/image"]
    assert stamp_of(image) == int(result.name)
    assert np.nanmedian(np.abs(image_to_cvimage(image) / depth - 1)) < 0.01


@pytest.mark.parametrize(
    ("source", "options", "is_drive"), [("in", [], False), ("in", ["--use-motion"], True), ("in.mkv", [], True)]
)
def test_a_video_is_one_drive_and_a_folders_photos_stand_alone(monkeypatch, source, options, is_drive):
    write_video("in.mkv", [ROOM] * 2)
    for name in "ab":
        write(Path(f"in/{name}.png"), ROOM)
    calls, process = [], PanoPipeline.process

    def recorded(pipeline, panorama, settings):
        calls.append((pipeline, panorama.stamp, settings.use_motion))
        return process(pipeline, panorama, settings)

    monkeypatch.setattr(PanoPipeline, "process", recorded)
    psdepth("pano", source, *options, "--write", "range.pfm", *HEIGHT)
    (pipeline, earlier, uses_motion), (same_pipeline, later, _) = calls
    assert pipeline is same_pipeline and uses_motion == is_drive and later - earlier == 100_000_000
    errors = [distance_errors(pfm(path), demo_panorama()[1]).mre for path in Path("out").glob("*/range.pfm")]
    assert len(errors) == 2 and max(errors) < 0.05


def write_photo(name, picture, as_attributes=False, **tags):
    attributes = "".join(f" pano:{tag}='{value}'" for tag, value in tags.items()) if as_attributes else ""
    elements = "" if as_attributes else "".join(f"<pano:{tag}> {value} </pano:{tag}>" for tag, value in tags.items())
    xmp = (
        "<?xpacket begin='\ufeff'?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"
        f"<Description xmlns:pano='{NAMESPACE}'{attributes}>{elements}</Description></x:xmpmeta><?xpacket end='w'?>\0"
    )
    Image.fromarray(picture).save(name, xmp=xmp.encode(), quality=95)
    return Path(name)


def crop_tags(left, top, width, height, full_width=1024):
    names = ("CroppedAreaLeft", "CroppedAreaTop", "CroppedAreaImageWidth", "CroppedAreaImageHeight", "FullPanoWidth")
    values = left, top, width, height, full_width, full_width // 2
    return {f"{name}Pixels": value for name, value in zip((*names, "FullPanoHeight"), values, strict=True)}


@given(st.floats(-90, 90), st.floats(-180, 180), st.floats(0, 360))
def test_the_zenith_follows_the_photo_spheres_euler_angles(pitch, roll, heading):
    right, forward, up = Rotation.from_euler("ZXY", [-heading, pitch, roll], degrees=True).inv().apply([0, 0, 1])
    assert zenith_of(pitch, roll) == approx([forward, -right, up], abs=1e-9)


def floor_normal():
    return next(
        each["equation"][:3] for each in json.loads(Path("out/planes.json").read_text()) if each["kind"] == "floor"
    )


@pytest.mark.parametrize(("name", "pitch"), [("room.jpg", 8), ("room.webp", 0), ("stale.jpg", -25)])
def test_a_photo_is_levelled_by_its_tags_unless_they_are_unset_or_contradict_it(capsys, name, pitch):
    picture, turn = tilted(ROOM, 12, -8)
    write_photo(name, picture, as_attributes=pitch == 8, PosePitchDegrees=pitch, PoseRollDegrees=12 * bool(pitch))
    psdepth("pano", name, *HEIGHT)
    assert floor_normal() == approx(turn.inv().apply([0, 0, 1]), abs=0.02)
    assert distance_errors(pfm("out/range.pfm"), tilted(demo_panorama()[1], 12, -8, 0, cv2.INTER_NEAREST)[0]).mre < 0.05
    assert ("contradicts" in capsys.readouterr().err) == (name == "stale.jpg")


def test_convert_turns_a_photos_pose_into_an_imu():
    Path("in").mkdir()
    write_photo("in/0.jpg", ROOM, PosePitchDegrees=8, PoseRollDegrees=-5)
    psdepth("convert", "in", "-o", "out")
    turn = read_topics(Path("out"))["/pano/imu"][0].orientation
    assert Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()[2] == approx(zenith_of(8, -5))


def test_a_part_of_a_sphere_is_placed_by_its_tags_and_the_rest_is_unknown():
    write_photo("part.jpg", ROOM[128:384, 256:768], **crop_tags(2048, 1024, 4096, 2048, 8192))
    psdepth("pano", "part.jpg", *HEIGHT)
    distance = pfm("out/range.pfm")
    assert distance_errors(distance, demo_panorama()[1]).mre < 0.06
    assert np.isfinite(distance[128:384, 256:768]).sum() == np.count_nonzero(~np.isnan(distance)) > 0.7 * 512 * 256


@given(st.integers(-1024, 1024), st.integers(0, 128), st.integers(342, 1000), st.integers(384, 512))
def test_every_pixel_of_a_part_lands_in_its_place_even_across_the_seam(tmp_path_factory, left, top, width, bottom):
    part = np.roll(ROOM, -left, 1)[top:bottom, :width]
    path = write_photo(tmp_path_factory.getbasetemp() / "part.jpg", part, **crop_tags(left, top, width, bottom - top))
    sphere = read_photo_sphere(path)
    assert (~sphere.hidden).sum() == width * (bottom - top) and not sphere.picture[sphere.hidden].any()
    assert np.abs(sphere.picture - ROOM.astype(int))[~sphere.hidden].mean() < 2.5


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        (crop_tags(400, 200, 200, 100), "partial panorama of 70°×35°"),
        (crop_tags(0, 0, 512, 256), "down to 0° below the horizon"),
        (crop_tags(0, 128, 1024, 256), "is 1024×512, but its GPano tags are for 1024×256"),
        (crop_tags(0, 400, 512, 256), "not a part of a 2:1 sphere"),
        ({"ProjectionType": "cylindrical"}, "call it cylindrical"),
        ({"PosePitchDegrees": "8,5"}, "PosePitchDegrees of room.jpg is '8,5'"),
        ({"PoseRollDegrees": "<"}, "are corrupt"),
    ],
)
def test_tags_that_cannot_be_followed_are_refused(tags, cause):
    with pytest.raises(InputError, match=cause):
        read_photo_sphere(write_photo("room.jpg", ROOM, **tags))


def test_a_real_walks_video_is_more_accurate_than_its_pictures_alone(real_data):
    walk = real_data / "pano/moving/bedroom"
    write_video("walk.mkv", [read_picture(walk / f"{frame}.jpg") for frame in range(3)])
    truth, errors = read_picture(walk / "2.depth.png") / 1000, []
    for options in ([], ["--no-use-motion"]):
        psdepth("pano", "walk.mkv", *options, "--camera-height", 1.39, "--write", "range.pfm", "-o", "out")
        errors.append(distance_errors(pfm("out/000002/range.pfm"), np.where(truth > 0, truth, np.nan)).mre)
    assert errors[0] < 0.9 * errors[1]
