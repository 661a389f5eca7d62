import json
import re
import subprocess

import cv2
import numpy as np
import pytest
import trimesh
from pytest import approx
from scenes import DEMO_HEIGHT, ROOT, WALL, demo_panorama, read_topics, wall_at

from depth_core.metrics import distance_errors
from depth_core.pictures.files import write_picture
from depth_tools.__main__ import main
from depth_tools.reports.reference import GENERATED

CALIBRATION = "cam0=[500 0 239.5; 0 500 135.5; 0 0 1]\ncam1=[500 0 249.5; 0 500 135.5; 0 0 1]\nbaseline=100\nndisp=64\n"
STEREO = ["stereo", "left.png", "right.png", "-o", "out"]
PANO = ["pano", "room.png", "-o", "out"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, picture in zip(("left", "right", "room"), (*wall_at(2, -10), demo_panorama()[0]), strict=True):
        write_picture(tmp_path / f"{name}.png", picture)
    (tmp_path / "calib.txt").write_text(CALIBRATION)
    return tmp_path


def pfm(name):
    return cv2.imread(f"out/{name}.pfm", cv2.IMREAD_UNCHANGED)


def test_stereo_gives_metres_only_with_a_calibration(folder):
    main(STEREO)
    assert sorted(path.name for path in (folder / "out").glob("[!.]*")) == ["disparity.pfm", "preview.png"]
    main([*STEREO, "--calib", "calib.txt"])
    assert np.median(pfm("disparity")[WALL]) == approx(15, abs=0.2)
    assert np.nanmedian(pfm("depth")[WALL]) == approx(2, abs=0.02)
    assert np.median(trimesh.load("out/cloud.ply").vertices[:, 2]) == approx(2, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (PANO, "camera_height is required"),
        (["pano", "left.png", "-o", "out", "--camera-height", "1"], "not 2:1"),
        (["stereo", "left.png", "calib.txt", "-o", "out"], "cannot read the picture calib.txt"),
        ([*STEREO, "--calib", "left.png"], "left.png is not UTF-8 text"),
        (["stereo", "right.png", "left.png", "-o", "out"], "are exchanged"),
        ([*STEREO, "--checkpoint", "none"], "does not exist"),
        (["train", "calib.txt", "-o", "out"], "must be a mapping"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(folder, arguments, cause):
    with pytest.raises(SystemExit, match=f"^error: .*{cause}.*$"):
        main(arguments)
    assert not (folder / "out").exists()


@pytest.mark.parametrize("command", ["stereo", "pano", "bag", "eval", "train"])
def test_help_lists_the_options(command, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([command, "--help"])
    assert "--output" in capsys.readouterr().out


def test_an_input_is_never_overwritten(folder):
    (folder / "left.png").rename("preview.png")
    with pytest.raises(SystemExit, match="would replace an input"):
        main(["stereo", "preview.png", "right.png", "-o", "."])


def test_pano_gives_the_range_and_the_floor_in_metres(folder):
    main([*PANO, "--camera-height", str(DEMO_HEIGHT)])
    assert distance_errors(pfm("range"), demo_panorama()[1]).mre < 0.1
    floor = next(plane for plane in json.loads((folder / "out/planes.json").read_text()) if plane["kind"] == "floor")
    assert floor["equation"] == approx([0, 0, 1, DEMO_HEIGHT], abs=0.04)


def test_the_demo_records_both_nodes_and_reports_their_error(ros, tmp_path):
    printed = subprocess.check_output(["psdepth", "demo", "-o", tmp_path], text=True, timeout=400)
    stereo, pano = map(float, re.findall(r"Mean error ([\d.]+)%", printed))
    assert stereo < 3 and pano < 10 and "scene is rendered" in printed
    assert (tmp_path / "report.html").read_text().count("<img") > 24
    recorded = read_topics(tmp_path / "bag")
    assert len(recorded["/stereo/points2"]) == len(recorded["/pano/planes"]) == len(recorded["/stereo/scan"]) == 6
    first, *_, last = (np.mean(image.data == 255) for image in recorded["/pano/measured"])
    assert first < 0.15 and last > 0.6


def test_play_publishes_a_bag_with_its_clock(ros):
    from harness import Process, connected

    with (
        Process(["psdepth", "play", ROOT / "demo/bag", "--clock", "--loop", "--rate", "4"]) as player,
        connected(player, "/stereo", "", []) as client,
    ):
        client.listen("/clock", "rosgraph_msgs/Clock")
        client.listen("left/camera_info", "sensor_msgs/CameraInfo")
        infos = client.received["left/camera_info"]
        clocks = client.received["/clock"]

        def seconds():
            return [info.header.stamp.sec - 1_700_000_000 for info in infos]

        client.wait(lambda: clocks and len(set(seconds())) >= 6 and seconds() != sorted(seconds()))
        assert set(seconds()) == set(range(6)) and infos[0].p[0] == 480
        assert 0 <= clocks[-1].clock.sec - 1_700_000_000 <= 5
        assert player.interrupt() == 0


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path](), "run `make docs`"
