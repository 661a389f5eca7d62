import json

import numpy as np
from pytest import approx
from scenes import box_room, write

from depth_core.geometry.cameras import pixel_rays
from depth_tools.__main__ import main
from pano_depth_ros.networks.conventions import NormalClass, normal_classes
from psdepth_training.datasets import annotation, find_items
from psdepth_training.datasets.annotation import CAMERA, annotate, cached_annotation

RAYS = pixel_rays(CAMERA)


def with_table(distance):
    """A top of 1.6 m square, 0.6 m below the camera: it fills more of the picture than the floor does."""
    to_top = -0.6 / RAYS[..., 2]
    return np.where((to_top > 0) & (np.abs(RAYS[..., :2] * to_top[..., None]).max(2) < 0.8), to_top, distance)


def test_a_noisy_room_gets_its_planes_classes_and_height():
    labels = annotate(box_room(1.3, 1024) * np.random.default_rng(0).normal(1, 0.001, (512, 1024)))
    assert labels.camera_height == approx(1.3, rel=0.002)
    assert sorted(labels.equations[:, 3]) == approx([1.3, 2.5, 3, 4, 4, 5], abs=0.02)
    assert labels.points[200, 77, 2] == approx(-1.3, abs=0.01) and labels.normals[128, 256] == approx(
        [-1, 0, 0], abs=0.05
    )
    classes = normal_classes(labels.normals)
    assert (classes[170:230] == NormalClass.HORIZONTAL).mean() > 0.95 and (
        classes[110:140] == NormalClass.VERTICAL
    ).mean() > 0.95


def test_a_table_is_never_taken_for_the_floor():
    room = box_room(1.4)
    assert annotate(with_table(room)).camera_height == approx(1.4, rel=0.002)
    assert annotate(with_table(np.where(room * RAYS[..., 2] < -1.39, np.nan, room))).camera_height is None


def test_annotations_are_cached_until_the_code_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = cached_annotation(box_room())
    monkeypatch.setattr(annotation, "annotate", lambda distance: annotate(2 * distance))
    second = cached_annotation(box_room())
    assert all(np.array_equal(value, getattr(second, name)) for name, value in vars(first).items())
    monkeypatch.setattr(annotation, "source_digest", lambda *_: "after an upgrade")
    assert cached_annotation(box_room()).camera_height == approx(2 * first.camera_height, rel=0.01)


def test_the_command_reports_what_it_cannot_label(tmp_path, capsys):
    depths = {
        "room": box_room(1.2),
        "floorless": np.where(RAYS[..., 2] < -0.1, 0, box_room()),
        "square": np.ones((9, 9)),
    }
    for name, depth in depths.items():
        write(tmp_path / f"data/house/{name}/depth.npy", depth)
    main(["annotate", "matterport3d", str(tmp_path / "data"), "-o", str(tmp_path / "out"), "--workers", "2"])
    summary, printed = json.loads((tmp_path / "out/summary.json").read_text()), capsys.readouterr().out
    assert [record.get("camera_height") for record in summary.values()] == [None, approx(1.2, rel=0.002), None]
    assert "floorless/color: no floor" in printed and "not a 2:1" in printed
    assert np.load(tmp_path / "out/house/room/color.npz")["normalised_range"][-1] == approx(1, abs=0.002)
    assert {path.name for path in tmp_path.glob("out/*.png")} == {"normal_angles.png", "camera_heights.png"}


def test_real_scans_give_their_cameras_heights(real_data):
    scans = [item.truth() for item in find_items("pano-folder", real_data / "pano/scored") if item.group == "scan"]
    assert len(scans) >= 5
    assert [annotate(scan.range).camera_height for scan in scans] == approx(
        [scan.camera_height for scan in scans], rel=0.03
    )
