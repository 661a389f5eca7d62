"""Every format gives the same cameras, however it was saved."""

import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from raw_cameras import RIGS, bent, file_storage, saved
from scenes import BASELINE

from depth_core.errors import InputError
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.calibration_files import KNOWN, CalibrationFile

FORMATS = "ros", "rtabmap", "echo", "opencv", "opencv_xml", "kalibr", "euroc", "zed"
VGA = {name: replace(rig, size=(672, 376)) for name, rig in RIGS.items()}
RIG = VGA["plumb_bob"]
POINTS = np.random.default_rng(0).uniform([-0.5, -0.3, 1], [0.5, 0.3, 6], (50, 3))


def assert_describes(cameras, paths):
    """Points that the true cameras see must come back, in the left camera's own axes."""
    calibration = CalibrationFile(paths).for_pictures(cameras.size, colour=True)
    rig = StereoRig.from_projections(calibration.left, calibration.right, *cameras.size)
    views = []
    for side, camera in enumerate((calibration.left, calibration.right)):
        x, y, z = ((POINTS - [BASELINE * side, 0, 0]) @ cameras.r(side)).T
        raw = cameras.k(side)[:2] @ [*bent(x / z, y / z, cameras.model, cameras.d), np.ones(len(z))]
        views.append(camera.lens.rectified_points(raw.T, camera.intrinsics))
    left, right = views
    assert left[:, 1] == approx(right[:, 1], abs=0.03)
    points = rig.camera.directions(*left.T) * rig.depth_at(left[:, :1] - right[:, :1] - rig.principal_shift)
    assert points @ calibration.left.lens.rotation == approx(POINTS @ cameras.r(0), rel=0.003, abs=0.002)


@pytest.mark.parametrize("model", VGA)
@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_the_true_points(tmp_path, kind, model):
    assert_describes(VGA[model], saved(tmp_path, getattr(VGA[model], kind)()))


@given(st.lists(st.floats(-8, 8), min_size=6, max_size=6), st.floats(250, 900), st.sampled_from(list(VGA)))
def test_any_raw_rig_is_rectified(tmp_path_factory, degrees, focal_length, model):
    cameras = replace(VGA[model], degrees=(tuple(degrees[:3]), tuple(degrees[3:])), focal_length=focal_length)
    assert_describes(cameras, saved(tmp_path_factory.getbasetemp(), cameras.kalibr()))


def reordered(text):
    """Whole entries, or a section's lines."""
    if text.startswith("["):
        sections = [section.splitlines() for section in text.split("\n\n")]
        return "\n".join(line for name, *lines in sections[::-1] for line in (name, *lines[::-1]))
    if text.startswith("<"):
        return text
    head, *entries = re.split(r"(?m)^(?=\w)", text.partition("\n---\n")[0] + "\n" if "roi" in text else text)
    return head + "".join(entries[::-1])


WAYS = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "upper case": str.upper,
    "blank lines and trailing spaces": lambda text: "\n" + text.replace("\n", " \t\n\n"),
    "spaces around separators": lambda text: re.sub(r"(?m)^( *\w+)([:=])", r"\1 \2  ", text).replace(",", " , "),
    "no spaces": lambda text: re.sub(r"([:,]) (?=\S)", r"\1", text),
    "tabs": lambda text: re.sub(r"(?m)^(?:  )+", lambda indent: "\t" * (len(indent[0]) // 2), text),
    "key order": reordered,
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", FORMATS)
def test_how_a_file_was_saved_changes_nothing(tmp_path, kind, way):
    assert_describes(RIG, saved(tmp_path, [WAYS[way](text) for text in getattr(RIG, kind)()]))


def test_opencvs_files_come_in_either_order_or_as_json(tmp_path):
    assert_describes(RIG, saved(tmp_path, RIG.opencv()[::-1]))
    assert_describes(RIG, saved(tmp_path, RIG.opencv(".json")))


def test_a_camchain_may_name_the_right_camera_first(tmp_path):
    left, right = yaml.safe_load(RIG.kalibr()[0]).values()
    left["T_cn_cnm1"] = np.linalg.inv(right.pop("T_cn_cnm1")).tolist()
    assert_describes(RIG, saved(tmp_path, [yaml.dump({"cam0": right, "cam1": left})]))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# oST version 5.0 parameters\n[image]\nwidth\n640\n",
        '{"cameraData": [[0, {"width": 1280}]]}',
        "p1: 0.001\np2: 0.002\n",
        "<html><body>Not found</body></html>",
        "a: [1, 2\nb: }",
        "[" * 5000,
        "%YAML:1.0\nM1: !!opencv-matrix\n   data: [ 1., 2.\n",
    ],
    ids=lambda text: text[:12],
)
def test_any_other_file_gets_the_list_of_known_ones(tmp_path, text):
    with pytest.raises(InputError, match=f"^[^\n]*{re.escape(KNOWN)}$"):
        CalibrationFile(saved(tmp_path, [text]))


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (RIG.euroc()[:1], "describes one camera"),
        (RIG.opencv()[:1], "its intrinsics and its extrinsics file together"),
        ([RIG.ros()[0], RIG.euroc()[1]], "not two halves of one calibration"),
        (2 * RIG.zed(), "give it alone"),
        (2 * RIG.euroc()[:1], "apart: run a stereo calibration"),
        ([RIG.kalibr()[0].replace("pinhole", "omni")], "calibrate with pinhole-radtan or pinhole-equi"),
        ([RIG.kalibr()[0].replace("radtan", "fov")], "distortion model 'fov' is unknown"),
        ([RIG.kalibr()[0].partition("cam1")[0]], "camchain of one camera"),
        ([RIG.zed()[0].replace(".", ",")], "stereo.rx_vga in .* with decimal points, not '0,02"),
        ([RIG.ros()[0], RIG.ros()[1] + "image_width: 3\n"], "image_width twice"),
        ([text.replace("distortion_model", "x") for text in VGA["equidistant"].opencv()], "add `distortion_model"),
        ([file_storage(".yml", P1=RIG.p(0))], "has no p2"),
    ],
)
def test_a_file_that_cannot_serve_says_why(tmp_path, texts, cause):
    with pytest.raises(InputError, match=cause):
        CalibrationFile(saved(tmp_path, texts))


def test_a_zed_file_is_only_for_its_own_sizes(tmp_path):
    with pytest.raises(InputError, match="raw cameras at 672×376 or 1280×720, but the images are 640×360"):
        CalibrationFile(saved(tmp_path, RIG.zed())).for_pictures((640, 360), colour=True)


@settings(max_examples=300)
@given(st.sampled_from(FORMATS), st.floats(0, 1), st.integers(0, 60), st.text("-0159.e:,[]{}<>&*!#=\n x", max_size=4))
def test_a_damaged_file_gives_a_rig_or_one_line(tmp_path_factory, kind, place, length, scribble):
    *whole, text = getattr(RIG, kind)()
    start = round(place * len(text))
    paths = saved(tmp_path_factory.getbasetemp(), [*whole, text[:start] + scribble + text[start + length :]])
    try:
        calibration = CalibrationFile(paths).for_pictures(RIG.size, colour=True)
        assert StereoRig.from_projections(calibration.left, calibration.right, *RIG.size).baseline > 0
    except InputError as error:
        assert "\n" not in str(error) and len(str(error)) < 600
