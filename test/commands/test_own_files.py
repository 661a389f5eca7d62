"""No command deletes or replaces what it did not write, and none leaves its older results beside new ones."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from bags import true_depth, wall_messages, write_bag
from scenes import DEMO_HEIGHT, box_room, demo_panorama, read_topics, wall_at, write, write_walls

from depth_core.files.output_folder import JOURNAL, OutputFolder
from depth_core.inference.checkpoints import read_checkpoint, write_checkpoint
from depth_tools.__main__ import main
from hsm_stereo_ros import StereoEstimator

STEREO = ["stereo", "left.png", "right.png", "-o", "out"]
CALIBRATED = [*STEREO, "--calib", "calib.txt"]
PANO = ["pano", "room.png", "--camera-height", str(DEMO_HEIGHT), "-o", "out"]
BAG = ["bag", "in", "-o", "out", "--overwrite"]
EVAL = ["eval", "stereo-folder", "walls", "--no-baseline", "-o", "out"]
ANNOTATE = ["annotate", "matterport3d", "scans", "--workers", "1", "-o", "out"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, picture in zip(("left", "right", "room"), (*wall_at(2), demo_panorama()[0]), strict=True):
        write(tmp_path / f"{name}.png", picture)
    matrix = "[500 0 239.5; 0 500 135.5; 0 0 1]"
    write(tmp_path / "calib.txt", f"cam0={matrix}\ncam1={matrix}\nbaseline=100\n")
    write_bag(tmp_path / "in", wall_messages(range(2), extra=true_depth(2)))
    write_walls(tmp_path / "walls", [10])
    write(tmp_path / "scans/house/room/depth.npy", box_room())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != JOURNAL)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (STEREO, "disparity.pfm"),
        (CALIBRATED, "cloud.ply"),
        (PANO, "planes.json"),
        (BAG, "bag/recording_0.mcap"),
        (BAG, "report.html"),
        ([*BAG, "--export"], "export/stereo/1600000000000000000/disparity.pfm"),
        (EVAL, "metrics.json"),
        (ANNOTATE, "house/room/color.npz"),
        (["export", "pano", "-o", "out"], "pano.onnx"),
        (["render", "stereo", "--scenes", "1", "-o", "out"], "0-000000-0/left.jpg"),
        (["render", "demo", "-o", "out"], "params.yaml"),
        (["convert", "walls/wall10", "-o", "out"], "metadata.yaml"),
        (["train", "hsm-lite-finetune", "--data", "walls", "-o", "out"], "weights.safetensors"),
    ],
)
def test_a_users_file_in_the_way_stops_the_command(tmp_path, arguments, name):
    write(tmp_path / "out" / name, "mine")
    with pytest.raises(SystemExit, match=r"^error: (checkpoint )?out"):
        main(arguments)
    assert contents(tmp_path / "out") == {name: b"mine"}


def test_overwriting_replaces_the_results_and_keeps_the_users_things_among_them(tmp_path):
    main([*BAG, "--export"])
    labelled = "export/stereo/1600000000000000000"
    mine = {"export/labels.json", "export/run/weights.safetensors", f"{labelled}/labels.txt"}
    for name in mine:
        write(tmp_path / "out" / name, "mine")
    main([*BAG, "--topics", "planes"])
    results = {"bag/bag.mcap", "bag/metadata.yaml", "metrics.json", "report.html"}
    sample = {f"{labelled}/{name}" for name in ("left.png", "right.png", "disparity.pfm")}
    assert set(contents(tmp_path / "out")) == mine | sample | results
    assert set(read_topics(tmp_path / "out/bag")) == {"/tf_static", "/stereo/planes"}


def test_results_that_were_moved_and_linked_to_are_the_users(tmp_path):
    main([*BAG, "--export"])
    (tmp_path / "out/export").rename(tmp_path / "dataset")
    (tmp_path / "out/export").symlink_to(tmp_path / "dataset")
    before = contents(tmp_path / "dataset")
    main(BAG)
    assert len(before) == 6 and contents(tmp_path / "dataset") == before


def test_a_start_beyond_the_bags_end_keeps_the_earlier_results(tmp_path):
    main(BAG)
    before = contents(tmp_path / "out")
    with pytest.raises(SystemExit, match=r"lasts only 0\.10 s"):
        main([*BAG, "--start", "500"])
    assert contents(tmp_path / "out") == before


def test_a_copied_run_resumes_but_weights_that_were_edited_are_the_users(tmp_path):
    train = ["train", "hsm-lite-finetune", "--data", "walls", "--set", "phases=[{steps: 1, batch: 1}]", "-o"]
    main([*train, "out"])
    shutil.copytree("out", "copy", copy_function=shutil.copyfile)
    os.utime("copy/state.safetensors", (0, 0))
    main([*train, "copy"])
    tensors, description = read_checkpoint(tmp_path / "copy/weights.safetensors")
    tensors["stem.0.0.weight"] *= 0
    write_checkpoint(tmp_path / "copy/weights.safetensors", tensors, description)
    with pytest.raises(SystemExit, match="has changed since"):
        main([*train, "copy"])


def test_a_recording_put_in_the_place_of_a_result_bag_is_the_users(tmp_path):
    main(BAG)
    shutil.rmtree(tmp_path / "out/bag")
    write_bag(tmp_path / "out/bag", wall_messages(range(3)))
    before = contents(tmp_path / "out")
    with pytest.raises(SystemExit, match="has changed since"):
        main(BAG)
    assert contents(tmp_path / "out") == before


def test_one_commands_report_is_not_anothers_to_replace(tmp_path):
    main(BAG)
    with pytest.raises(SystemExit, match="not a result of this command"):
        main(EVAL)
    assert "sensors" in json.loads((tmp_path / "out/metrics.json").read_text())


def test_the_bag_of_a_killed_run_can_be_overwritten_but_not_a_whole_one_in_its_place(tmp_path):
    write_bag(tmp_path / "long", wall_messages(range(700), compressed=True))
    with subprocess.Popen(["psdepth", "bag", "long", "-o", "out"]) as process:
        while not (tmp_path / "out/bag/bag.mcap").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    (tmp_path / "out/bag/bag.mcap").rename("unfinished")
    shutil.copyfile("in/in.mcap", "out/bag/bag.mcap")
    with pytest.raises(SystemExit, match="has changed since"):
        main(BAG)
    (tmp_path / "unfinished").replace("out/bag/bag.mcap")
    main(BAG)
    assert len(read_topics(tmp_path / "out/bag")["/stereo/depth/image"]) == 2


@pytest.mark.parametrize(("first", "left_over"), [(CALIBRATED, set()), (PANO, {"range.pfm", "planes.json"})])
def test_no_earlier_cloud_stays_beside_a_new_disparity(tmp_path, first, left_over):
    main(first)
    main(STEREO)
    assert set(contents(tmp_path / "out")) == {"disparity.pfm", "preview.png"} | left_over


def test_a_users_depth_stays_where_nothing_needs_its_name(tmp_path):
    write(tmp_path / "out/depth.pfm", box_room())
    main(STEREO)
    assert set(contents(tmp_path / "out")) == {"disparity.pfm", "preview.png", "depth.pfm"}


def test_a_refused_run_keeps_the_earlier_results(tmp_path):
    main(CALIBRATED)
    before = contents(tmp_path / "out")
    with pytest.raises(SystemExit, match="exchanged"):
        main(["stereo", "right.png", "left.png", "-o", "out"])
    assert contents(tmp_path / "out") == before


def test_labels_of_a_sample_that_has_gone_go_too(tmp_path):
    main(ANNOTATE)
    (tmp_path / "scans/house/room").rename(tmp_path / "scans/house/hall")
    main(ANNOTATE)
    assert [name for name in contents(tmp_path / "out") if name.endswith(".npz")] == ["house/hall/color.npz"]


def test_a_journal_that_is_damaged_or_points_outside_deletes_nothing(tmp_path):
    write(tmp_path / "out" / JOURNAL, '{"name": "../calib.txt", "command": "bag"}\n[]\n{"name": "metr')
    OutputFolder(tmp_path / "out", "bag").clear()
    assert (tmp_path / "calib.txt").exists()


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_checkpoint_and_a_bag_follow_the_umask(tmp_path, umask, mode):
    usual = os.umask(umask)
    try:
        write_checkpoint(tmp_path / "copy.safetensors", *read_checkpoint(StereoEstimator.shipped_weights))
        main(BAG)
    finally:
        os.umask(usual)
    assert (tmp_path / "copy.safetensors").stat().st_mode & 0o777 == mode
    assert (tmp_path / "out/bag").stat().st_mode & 0o777 == 0o777 - umask
