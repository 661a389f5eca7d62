"""Raw pictures give true metres, rectified ones are left alone, and following a refusal's advice works."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from field_cases import assert_metres
from pytest import approx
from raw_cameras import RIGS, RawCameras, file_storage, saved
from rosbags.image import image_to_cvimage
from scenes import CAMERA, wall_at, write

from depth_core.errors import InputError
from depth_core.geometry.cameras import OPTICAL_TO_BODY, pixel_rays
from depth_core.geometry.rotations import rotation_of
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.pictures.files import read_picture
from depth_core.runtime.outputs import Outputs
from hsm_stereo_ros.inputs import IMAGE_TOPICS, INFO_TOPICS, StereoInputs
from hsm_stereo_ros.pipeline import StereoPipeline
from hsm_stereo_ros.rig.calibration_files import CalibrationFile
from hsm_stereo_ros.rig.rectifier import Rectifier
from hsm_stereo_ros.settings import StereoNodeSettings
from hsm_stereo_ros.topics import TOPICS

RIG = RIGS["plumb_bob"]
DEFAULTS = StereoNodeSettings()
BLANK = [np.full((272, 480), 128, np.uint8)] * 2


@pytest.fixture
def paired(tmp_path):
    def pair(pictures, texts, name="", **settings):
        file = CalibrationFile(saved(tmp_path, texts))
        return Rectifier().pair(pictures, file, StereoNodeSettings(**settings), name)

    return pair


def matched(pair, **settings):
    settings = StereoNodeSettings(**settings)
    return StereoPipeline(settings).process(pair, settings)


def assert_on_the_wall(frame, cameras, least_share=0.8):
    points = (pixel_rays(frame.camera) * frame.distance[..., None]) @ frame.pair.turn @ cameras.r(0).T
    errors = np.abs(points[np.isfinite(frame.distance), 2] / 2 - 1)
    assert len(errors) > least_share * frame.distance.size
    assert np.median(errors) < 0.005 and np.mean(errors > 0.05) < 0.001


@pytest.mark.parametrize("kind", ["ros", "kalibr"])
@pytest.mark.parametrize("model", RIGS)
def test_a_raw_pair_gives_the_wall(paired, model, kind):
    cameras = RIGS[model]
    assert_on_the_wall(matched(paired(cameras.pictures(), getattr(cameras, kind)())), cameras)


def test_one_picture_serves_as_the_pair(paired):
    both = np.hstack(RIG.pictures())
    assert_on_the_wall(matched(paired([both], RIG.ros())), RIG)
    with pytest.raises(InputError, match="even width"):
        paired([both[:, 1:]], RIG.ros())
    with pytest.raises(InputError, match="seems to hold both views"):
        paired([both, both], RIG.ros())


@pytest.mark.parametrize(
    "cameras",
    [*RIGS.values(), RawCameras("plumb_bob", (-0.02, 0, 0, 0, 0), degrees=((0, 0, 0), (0, 0, 0)))],
    ids=[*RIGS, "nearly ideal"],
)
def test_the_pictures_overrule_their_name(paired, cameras):
    rectified = cameras.rectified()
    assert paired(rectified, cameras.ros(), "/left/image_raw").left is rectified[0]
    assert paired(cameras.pictures(), cameras.ros(), "/left/image_rect").rectification


def test_lenses_of_unequal_focal_length_do_not_pass_for_rectified(paired):
    class Unequal(RawCameras):
        def k(self, side):
            return self.p(0)[:, :3] * [1 + 0.03 * side, 1 + 0.03 * side, 1]

    cameras = Unequal("plumb_bob", (-0.2, 0.05, 0, 0, 0), degrees=((0, 0, 0), (0, 0, 0)))
    assert_on_the_wall(matched(paired(cameras.pictures(), cameras.ros(), "left.png")), cameras)


def test_distortion_alone_shows_that_pictures_are_raw(paired):
    class Twins(RawCameras):
        def k(self, side):
            return self.p(0)[:, :3]

    cameras = Twins("plumb_bob", (-0.1, 0, 0, 0, 0), degrees=((0, 0, 0), (0, 0, 0)))
    assert paired(cameras.pictures(), cameras.ros()).rectification
    assert not paired(cameras.rectified(), cameras.ros(), "raw").rectification
    with pytest.raises(InputError, match="rectified already"):
        paired(cameras.rectified(), cameras.kalibr())
    calibrated_again = replace(cameras, d=(0.007, -0.009, 0, 0), degrees=((0, 0, 0), (0.02, 0, 0)))
    assert_metres(matched(paired(cameras.rectified(), calibrated_again.kalibr())).distance, 2)


@pytest.mark.parametrize(
    ("name", "rectify", "is_raw"),
    [
        ("/left/image_raw", "auto", True),
        ("/infra1/image_rect_raw", "auto", False),
        ("/left/color/raw/image", "auto", True),
        ("drawer/left.png", "auto", False),
        ("/left/image_rect", "always", True),
        ("/left/image_raw", "never", False),
    ],
)
def test_where_the_pictures_tell_nothing_the_setting_or_the_name_does(paired, name, rectify, is_raw):
    assert bool(paired(BLANK, RIG.ros(), name, rectify=rectify).rectification) == is_raw


def test_a_verdict_outlasts_blank_frames_and_follows_a_restarted_driver(tmp_path):
    file, rectifier = CalibrationFile(saved(tmp_path, RIG.ros())), Rectifier()
    frames = [(BLANK, 0), (RIG.pictures(), 0.1), (BLANK, 5), (RIG.rectified(), 10), (RIG.pictures(), 0)]
    pairs = [rectifier.pair(pictures, file, DEFAULTS, stamp=round(seconds * 1e9)) for pictures, seconds in frames]
    assert [bool(pair.rectification) for pair in pairs] == [False, True, True, False, True]


@pytest.mark.parametrize(
    ("pictures", "texts", "cause"),
    [
        (RIG.rectified(), RIG.kalibr(), "rectified already"),
        (RIG.pictures()[::-1], RIG.kalibr(), "images are exchanged"),
        (RIG.pictures(), replace(RIG, degrees=((0, 0, 0), (3, 0, 0))).ros(), "it is of other cameras"),
        (RIG.pictures(), RIG.euroc()[::-1], "right order, so swap the two calibrations"),
        (RIG.pictures(), RIG.ros()[::-1], "right order, so swap the two calibrations"),
        (RIG.pictures()[::-1], RIG.ros()[::-1], "exchanged too, so swap the cameras"),
        (BLANK, RIG.ros()[::-1], "if the left image is the right camera's"),
    ],
)
def test_pictures_that_are_not_the_calibrations_are_refused(paired, pictures, texts, cause):
    with pytest.raises(InputError, match=cause):
        paired(pictures, texts)


def test_an_unknown_lens_matters_only_to_raw_pictures(paired):
    texts = [text.replace("plumb_bob", "double_sphere") for text in RIG.ros()]
    assert not paired(RIG.rectified(), texts).rectification
    with pytest.raises(InputError, match="'double_sphere' is unknown"):
        paired(RIG.pictures(), texts, "image_raw")


def test_what_no_raw_pixel_shows_is_unknown(paired):
    """This lens's polynomial turns back within so wide a view."""
    cameras = RawCameras("plumb_bob", (-0.2, 0, 0, 0, 0), rectified_focal_length=130)
    frame = matched(paired(cameras.pictures(), cameras.ros()))
    points = pixel_rays(frame.camera)[np.isfinite(frame.distance)]
    assert np.abs(points[:, 0]).max() < 0.75 and np.abs(points[:, 1]).max() < 0.45
    assert np.nanmedian(frame.distance) == approx(2, abs=0.04) and np.nanmax(np.abs(frame.distance - 2)) < 0.3


def test_a_mask_is_drawn_on_the_raw_picture(paired, tmp_path):
    left, right = (picture.copy() for picture in RIG.pictures())
    left[20:70, 380:450] = 0
    write(tmp_path / "mask.png", 255 * left.any(2).astype(np.uint8))
    frame = matched(paired([left, right], RIG.ros()), mask=tmp_path / "mask.png")
    painted = ~frame.pair.left.any(2)
    assert painted.sum() > 3000 and np.isnan(frame.distance[painted]).all()
    assert frame.result.hidden[:100, 300:470].sum() < 1.25 * painted.sum()


def test_outputs_are_in_the_rectified_cameras_own_frame():
    build, inputs = Builder(BagTypes(), 1, "camera"), StereoInputs()
    messages, base = RIG.frame(*RIG.pictures())(build), Builder(BagTypes(), 1, "base_link")
    mount = base.transform("camera", OPTICAL_TO_BODY @ RIG.r(0), (0, 0, 1.5))
    inputs.transforms.add(base.make("tf2_msgs/TFMessage", transforms=[mount]), static=True)
    for topic in INFO_TOPICS:
        inputs.add(topic, messages[topic], DEFAULTS)
    capture = inputs.capture([messages[topic] for topic in IMAGE_TOPICS], DEFAULTS)
    frame = matched(capture.decode(image_to_cvimage))
    assert frame.mounting.to_level == approx(OPTICAL_TO_BODY, abs=1e-6)
    outputs = dict(Outputs(TOPICS, BagTypes()).messages(frame, capture.image, ["depth/camera_info", "planes"]))
    (link,), info = outputs["/tf"].transforms, outputs["depth/camera_info"]
    assert (link.header.frame_id, link.child_frame_id, info.header.frame_id) == ("camera", *["camera_rectified"] * 2)
    turn = link.transform.rotation
    assert rotation_of(np.array([turn.x, turn.y, turn.z, turn.w])) == approx(RIG.r(0).T)
    assert info.p == approx(RIG.p(0).ravel()) and not info.d.any()
    assert outputs["planes"].planes[0].plane.coef == approx([0, 0, -1, 2], abs=0.01)


def extrinsics(tx=-50, scale=1):
    left = np.array([[CAMERA.fx, 0, CAMERA.cx, 0], [0, CAMERA.fy, CAMERA.cy, 0], [0, 0, 1, 0]])
    right = left.copy()
    right[0, 3] = tx
    return [file_storage(".yml", P1=left * [[scale], [scale], [1]], P2=right * [[scale], [scale], [1]])]


@pytest.mark.parametrize(
    ("tx", "cause"),
    [(50, "negate"), (-5000, "centimetres"), (-4, "centimetres"), (-50_000, "millimetres"), (0, "is zero")],
)
def test_the_baseline_setting_mends_what_its_advice_says(paired, tx, cause):
    with pytest.raises(InputError, match=f"{cause}.*set baseline"):
        paired(wall_at(2), extrinsics(tx))
    assert_metres(matched(paired(wall_at(2), extrinsics(tx), baseline=0.1)).distance, 2)


def test_a_rig_that_really_is_odd_has_a_setting(paired):
    assert_metres(matched(paired(wall_at(2), extrinsics(-1000), check_calibration=False)).distance, 40)
    assert paired(wall_at(2), extrinsics(scale=0.5), check_calibration=False).rig.camera.fx == 250


@pytest.mark.parametrize("scale", [0.25, 0.5, 0.8, 1.25, 2])
def test_a_file_without_a_size_is_refused_for_resized_pictures(paired, scale):
    with pytest.raises(InputError, match="far off the centre"):
        paired(wall_at(2), extrinsics(scale=scale))


def test_a_picture_whose_foot_was_cropped_is_not_taken_for_a_resized_one(paired):
    assert paired([view[:140] for view in wall_at(2)], extrinsics()).rig.baseline == approx(0.1)


@pytest.mark.parametrize("size", [(620, 188), (1024, 320), (1280, 384)])
def test_kittis_file_is_refused_for_resized_pictures(real_data, size):
    sequence = real_data / "stereo/kitti_odometry/sequences/01"
    pictures = [cv2.resize(read_picture(sequence / side / "000000.png"), size) for side in ("image_0", "image_1")]
    with pytest.raises(InputError, match="give them at their own size"):
        Rectifier().pair(pictures, CalibrationFile([sequence / "calib.txt"]), DEFAULTS)


def test_no_real_calibration_is_refused(real_data):
    scenes = [path.parent for path in (real_data / "stereo").rglob("calib.txt") if (path.parent / "im0.png").exists()]
    assert len(scenes) > 15
    for scene in scenes:
        pictures = [read_picture(scene / name) for name in ("im0.png", "im1.png")]
        assert 0.05 < Rectifier().pair(pictures, CalibrationFile([scene / "calib.txt"]), DEFAULTS).rig.baseline < 0.6


def test_eurocs_raw_pictures_give_a_square_room(real_data):
    folders = [real_data / f"stereo/euroc_raw/mav0/cam{side}" for side in (0, 1)]
    file = CalibrationFile([folder / "sensor.yaml" for folder in folders])
    pair = Rectifier().pair([read_picture(min(folder.glob("data/*"))) for folder in folders], file, DEFAULTS)
    frame = matched(pair)
    floor, *others = frame.planes
    assert pair.rig.baseline == approx(0.110, abs=0.001) and frame.density > 0.8
    assert floor.equation[3] == approx(0.94, abs=0.03)
    assert min(abs(floor.equation[:3] @ wall.equation[:3]) for wall in others[:2]) < 0.3
    with pytest.raises(InputError, match="rectified already"):
        Rectifier().pair([pair.left, pair.right], file, DEFAULTS)
