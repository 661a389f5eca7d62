import json
import runpy
import subprocess

import cv2
import numpy as np
import pytest
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama, shifted_pair, write

from depth_core.metrics import Braking, disparity_errors, distance_errors
from depth_tools.__main__ import main
from psdepth_training.evaluation.published import HEADING

MPH = 0.44704
CALIBRATION = "cam0=[500 0 80; 0 500 48; 0 0 1]\ncam1=[500 0 80; 0 500 48; 0 0 1]\nbaseline=600\nndisp=32\n"


@pytest.mark.parametrize(
    ("deceleration", "metres"), [(0.30, [26.36, 78.01]), (0.24, [31.67, 95.20]), (0.15, [47.58, 146.76])]
)
def test_stopping_distances_are_the_papers(deceleration, metres):
    braking = Braking(deceleration=deceleration)
    assert [braking.distance(speed * MPH) for speed in (25, 45)] == approx(metres, abs=0.011)
    assert braking.speed(metres[1]) == approx(45 * MPH, abs=0.01)


def test_metrics_on_known_errors():
    figures = disparity_errors(np.array([10.5, 11.5, 13.5, 104.5]), np.array([10, 10, 10, 100]))
    assert figures == approx(
        {"avgerr": 2.5, "rms": 8.75**0.5, "a99": 4.47, "bad1": 75, "bad2": 50, "bad4": 25, "d1": 25}
    )
    errors = distance_errors(np.array([1, 2.2, 10, np.nan, 5]), np.array([1, 2, 1, 1, 0]))
    assert (errors.coverage, errors.mre, errors.mae) == approx((0.75, 9.1 / 3, 9.2 / 3))
    assert (errors.delta025, errors.delta05, errors.delta2) == approx((1 / 3, 2 / 3, 2 / 3))
    assert errors.rmse_log == approx(((np.log10(1.1) ** 2 + 1) / 3) ** 0.5)


def evaluated(folder, *arguments):
    main(["eval", *map(str, arguments), "-o", str(folder / "out")])
    return json.loads((folder / "out/metrics.json").read_text())["sets"]


def write_scene(folder, shift):
    left, right = shifted_pair(shift, 160, 96)
    visible = np.tile(np.where(np.arange(160) < shift, 128, 255).astype(np.uint8), (96, 1))
    files = {
        "im0.png": left,
        "im1.png": right,
        "im1L.png": right // 2,
        "disp0GT.pfm": np.full((96, 160), shift),
        "mask0nocc.png": visible,
    }
    for name, content in (files | {"calib.txt": CALIBRATION}).items():
        write(folder / name, content)


def test_stereo_has_regions_a_baseline_studies_and_a_submission(tmp_path):
    write_scene(tmp_path / "trainingQ/<b>near", 20)  # 15 m
    write_scene(tmp_path / "trainingQ/broken", 20)
    (tmp_path / "trainingQ/broken/im1.png").write_text("")
    (result,) = evaluated(tmp_path, "middlebury", tmp_path / "trainingQ", "--robustness", "--submission").values()
    ours = result["means"]["ours"]
    assert ours["non-occluded/avgerr"] < 0.3 and result["means"]["SGBM"]["non-occluded/bad1"] < 5
    assert (
        ours["non-occluded/share"] == approx(87.5)
        and ours["0–25 m/avgerr"] == ours["avgerr"]
        and "25–60 m/avgerr" not in ours
    )
    assert len(result["robustness"]) == 5 and "broken" in result["skipped"][0]
    shifted = result["robustness"]["Vertical shift (px)"]["SGBM"]
    assert shifted["0"] == approx(result["means"]["SGBM"]["avgerr"]) and shifted["4"] > shifted["0"]
    submitted = cv2.imread(
        str(tmp_path / "out/submission/middlebury/trainingQ/<b>near/disp0PSDEPTH.pfm"), cv2.IMREAD_UNCHANGED
    )
    assert np.median(submitted) == approx(20, abs=0.2)
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;near" in page and "<b>" not in page and page.count("<img") == 8


def test_published_figures_stand_apart_from_a_runs_own(tmp_path, capsys):
    write_scene(tmp_path / "trainingQ/wall", 20)
    evaluated(tmp_path, "middlebury", tmp_path / "trainingQ", "--no-baseline", "--backend", "torch")
    for text in (capsys.readouterr().out, (tmp_path / "out/report.html").read_text()):
        own, _, published = text.partition(HEADING)
        assert "non-occluded" in own and "HSM-" not in own
        assert "in full-size pixels" in published and "HSM-F" in published and "2.07" in published


def test_kittis_test_split_gives_submission_files(tmp_path):
    for folder, view in zip(("image_2", "image_3"), shifted_pair(20, 320, 96), strict=True):
        write(tmp_path / f"kitti/testing/{folder}/000007_10.png", view)
    evaluated(tmp_path, "kitti2015", tmp_path / "kitti", "--split", "test", "--submission")
    stored = cv2.imread(str(tmp_path / "out/submission/kitti2015/testing/disp_0/000007_10.png"), cv2.IMREAD_UNCHANGED)
    assert stored.dtype == np.uint16 and np.median(stored) / 256 == approx(20, abs=0.2)


def test_two_ranks_give_what_one_does(tmp_path, torchrun):
    for shift in (4, 10, 20):
        write_scene(tmp_path / f"data/wall{shift}", shift)
    arguments = ["middlebury", tmp_path / "data", "--backend", "torch"]
    (alone,) = evaluated(tmp_path, *arguments).values()
    subprocess.run([*torchrun, "eval", *arguments, "-o", tmp_path / "shared"], check=True, timeout=300)
    (shared,) = json.loads((tmp_path / "shared/metrics.json").read_text())["sets"].values()
    assert list(shared["samples"]) == list(alone["samples"]) and shared["means"]["ours"] == approx(
        alone["means"]["ours"], abs=0.02
    )


def test_a_panorama_is_scored_with_the_height_found_in_its_depth(tmp_path):
    rgb, truth = demo_panorama()
    write(tmp_path / "data/room/rgb.png", rgb)
    write(tmp_path / "data/room/depth.png", truth * 1000)
    found = evaluated(tmp_path, "pano-folder", tmp_path / "data").popitem()[1]["means"]["ours"]
    write(tmp_path / "data/room/meta.json", json.dumps({"camera_height_m": DEMO_HEIGHT}))
    assert evaluated(tmp_path, "pano-folder", tmp_path / "data").popitem()[1]["means"]["ours"]["mre"] == approx(
        found["mre"], abs=0.003
    )
    assert found["mre"] < 0.1 and found["classes/accuracy"] > 0.75
    assert found["planes/pixel_recall"] > 0.6 and found["planes/normal_degrees"] < 8


def test_figures_agree_with_the_independent_scorer(real_data, tmp_path):
    reference = runpy.run_path(str(real_data.parent / "score.py"))
    for scene in ("stereo/MiddEval3/trainingQ/ArtL", "pano/scored/matterport3d__yqstnuAEVhm__6f4d1970"):
        (tmp_path / scene).mkdir(parents=True)
        for file in (real_data / scene).iterdir():
            (tmp_path / scene / file.name).symlink_to(file)
    theirs = reference["means"](reference["score_stereo"](tmp_path / "stereo"))
    ours = evaluated(tmp_path, "middlebury", tmp_path / "stereo").popitem()[1]["means"]
    # SGBM's errors often equal a threshold exactly, and the other scorer's rescaled truth rounds those either way.
    for method, tolerance in (("ours", 1e-3), ("SGBM", 0.1)):
        expected = {
            name: theirs["middlebury-Q (bad2)", method.lower()][name] for name in ("avgerr", "bad1", "bad2", "d1")
        }
        assert {name: ours[method][name] for name in expected} == approx(expected, abs=tolerance)
        assert ours[method]["avgerr"] == approx(expected["avgerr"], abs=1e-4)
    theirs = reference["means"](reference["score_pano"](tmp_path / "pano/scored"))["scan", "ours"]
    ours = evaluated(tmp_path, "pano-folder", tmp_path / "pano").popitem()[1]["means"]["ours"]
    assert [ours[name] for name in ("mre", "delta025", "delta1")] == approx(
        [theirs[name] for name in ("mre", "d0.25", "d1")], abs=1e-4
    )
