from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from depth_core.errors import InputError
from depth_core.geometry.cameras import Pinhole
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from hsm_stereo_ros.rig.calibration import Projection, StereoRig
from hsm_stereo_ros.rig.calibration_files import read_calibration

CAMERA = Pinhole(640, 480, 800, 800, 320, 240)
MIDDLEBURY = [
    "cam0=[800 0 320; 0 800 240; 0 0 1]",
    "cam1=[800 0 330; 0 800 240; 0 0 1]",
    "doffs=10",
    "baseline=75",
    "width=640",
    "height=480",
    "ndisp=64",
]
KITTI = [f"P{number}: 8e2 0 320 {tx} 0 800 240 0 0 0 1 0" for number, tx in enumerate((0, -400, 40, -320))]


def rig_of(left_tx, right_tx, size=(640, 480), right_camera=CAMERA, **fields):
    build = Builder(BagTypes(), 0, "camera")
    infos = [
        replace(build.camera_info(camera, tx / 800), **fields)
        for camera, tx in ((CAMERA, left_tx), (right_camera, right_tx))
    ]
    return StereoRig.from_projections(*map(Projection.from_camera_info, infos), *size)


def read(folder, *texts, colour=True):
    paths = [folder / f"calib{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    calibration = read_calibration(paths, colour)
    return StereoRig.from_projections(calibration.left, calibration.right, 640, 480)


def test_either_camera_may_carry_the_baseline():
    assert rig_of(0, -60).baseline == rig_of(60, 0).baseline == approx(0.075)


def test_an_roi_applies_before_binning():
    roi = BagTypes()("sensor_msgs/RegionOfInterest", x_offset=40, y_offset=20, width=400, height=300)
    assert rig_of(0, -60, (200, 150), roi=roi, binning_x=2, binning_y=2) == StereoRig(
        Pinhole(200, 150, 400, 400, 140, 110), 0.075, 0
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 60), "baseline is negative"),
        ((5, 5), "baseline is zero"),
        ((0, -48000), "millimetres given as metres"),
        ((0, -0.08), "metres given as millimetres"),
        ((0, float("nan")), "not calibrated"),
        ((0, -60, (320, 240)), "640×480, but the images are 320×240"),
        ((0, -60, (640, 480), replace(CAMERA, cy=253)), "not of a rectified pair"),
    ],
)
def test_a_calibration_that_would_give_wrong_metres_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        rig_of(*arguments)


@given(
    st.permutations(MIDDLEBURY),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from(["=", " = ", "\t=\t"]),
    st.booleans(),
)
def test_middlebury_files_read_the_same_however_they_were_saved(
    tmp_path_factory, lines, line_end, equals, from_windows
):
    text = line_end.join(lines).replace("=", equals)
    assert read(tmp_path_factory.getbasetemp(), "\ufeff" + text.upper() if from_windows else text) == StereoRig(
        CAMERA, 0.075, -10
    )


@given(
    st.lists(
        st.sampled_from(MIDDLEBURY + KITTI)
        | st.text(max_size=12)
        | st.from_regex(r"(baseline|ndisp|P2|cam0)[=:][-0-9e,. ]{0,9}", fullmatch=True)
    )
)
def test_any_text_gives_a_plausible_rig_or_a_clear_error(tmp_path_factory, lines):
    try:
        assert 0.003 <= read(tmp_path_factory.getbasetemp(), "\n".join(lines)).baseline <= 10
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("line", ["baseline=75,5", "baseline=75\nbaseline=80", "baseline=75 mm", ""])
def test_an_ambiguous_baseline_is_named(tmp_path, line):
    with pytest.raises(InputError, match="baseline"):
        read(tmp_path, "\n".join(MIDDLEBURY).replace("baseline=75", line))


def test_kitti_files_give_the_rig_that_took_the_pictures(tmp_path):
    assert read(tmp_path, "\n".join(KITTI), colour=False).baseline == approx(0.5)
    assert read(tmp_path, "\n".join(KITTI), colour=True).baseline == approx(0.45)


def test_ros_files_come_in_pairs(tmp_path):
    left, right = (
        f"image_width: 640\nimage_height: 480\nprojection_matrix:\n"
        f"  data: [800, 0, 320, {tx}, 0, 800, 240, 0, 0, 0, 1, 0]"
        for tx in (0, -60)
    )
    assert read(tmp_path, left, right) == StereoRig(CAMERA, 0.075, 0)
    with pytest.raises(InputError, match="give --calib twice"):
        read(tmp_path, right)
