"""Both scans through `psdepth bag`, placed by TF."""

import json

import numpy as np
import pytest
from bags import PERIOD, START, write_bag
from boxes import RIG, Box, hall, photographed, true_distance
from field_cases import pano_frame, stereo_frame
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama, imu_message, read_topics, tilted, write

from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.geometry.rotations import rotation_from_degrees
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.transforms import Transforms
from depth_core.obstacles.sight import Mounting
from depth_tools.__main__ import main

RGB, TRUTH = demo_panorama()
MOUNTING = Mounting(0.8, rotation_from_degrees([6, 12, 0]) @ OPTICAL_TO_BODY)
WORLD = [*hall(), Box((2, -0.4, 0), (2.4, 0.4, 0.5))]


def processed(folder, frame, *options, mount=None, frame_id="camera"):
    """The result bag's topics, and the figures. `mount` is the camera's rotation and height on base_link."""
    base, build = Builder(BagTypes(), START, "base_link"), Builder(BagTypes(), START, frame_id)
    messages = [(f"/camera/{topic}", START, message) for topic, message in frame(build).items()]
    if mount:
        link = base.transform(frame_id, mount[0], (0.3, 0, mount[1]))
        messages.append(("/tf_static", START + 5 * PERIOD, base.make("tf2_msgs/TFMessage", transforms=[link])))
    main(["bag", str(write_bag(folder / "in", messages)), "-o", str(folder / "out"), *map(str, options)])
    metrics = json.loads((folder / "out/metrics.json").read_text())
    return read_topics(folder / "out/bag"), next(iter(metrics["sensors"].values()))["as given"] | metrics


def stereo_with_truth(truth_world):
    pair = photographed(WORLD, MOUNTING)
    views, truth = stereo_frame(pair.left, pair.right, RIG.camera), true_distance(truth_world, RIG.camera, MOUNTING)
    return lambda build: views(build) | {"truth/depth": build.image(truth)}


def pose_on_base(topics, scan):
    transforms = Transforms()
    for topic in ("/tf", "/tf_static"):
        for message in topics.get(topic, []):
            transforms.add(message, topic == "/tf_static")
    return transforms.mounting(scan, "")


def test_a_rolled_and_turned_stereo_camera_is_placed_by_tf_alone(tmp_path):
    turn = rotation_from_degrees([0, 0, 90])
    topics, figures = processed(tmp_path, stereo_with_truth(WORLD), mount=(turn @ MOUNTING.to_level, 0.8))
    (scan,) = topics["/stereo/scan"]
    assert scan.ranges[round(-scan.angle_min / scan.angle_increment)] == approx(2, abs=0.08)
    pose = pose_on_base(topics, scan)
    assert pose[:3, :3] == approx(turn, abs=1e-6) and pose[:3, 3] == approx([0.3, 0, 0.8])
    assert figures["scan"]["right"] > 0.85 and figures["scan"]["unsafe"] < 0.02


def test_the_verdict_rests_on_the_scan_too(tmp_path, capsys):
    wire = Box((1.5, -6, 0.5), (1.51, 6, 0.52))  # only in the truth, and too few pixels to spoil the mean error
    _, figures = processed(tmp_path, stereo_with_truth([*WORLD, wire]), mount=(MOUNTING.to_level, 0.8))
    assert figures["scan"]["unsafe"] > 0.8 and "not good enough to drive on" in capsys.readouterr().out


def panorama_with_truth(roll, pitch):
    picture, turn = tilted(RGB, roll, pitch)
    truth = tilted(TRUTH.astype(np.float32), roll, pitch, interpolation=0)[0]
    return lambda build: pano_frame(picture)(build) | {"truth/range": build.image(truth)}, turn.as_matrix()


@pytest.mark.parametrize(("roll", "pitch", "has_tf"), [(0, 7, False), (180, 0, False), (20, 10, True)])
def test_a_tilted_panorama_is_levelled_by_tf_or_by_its_picture(tmp_path, roll, pitch, has_tf):
    frame, turn = panorama_with_truth(roll, pitch)
    mount = (turn, DEMO_HEIGHT) if has_tf else None
    topics, figures = processed(tmp_path, frame, "--camera-height", DEMO_HEIGHT, mount=mount)
    assert figures["readings"]["levelled by"] == ("TF" if has_tf else "picture")
    assert figures["medians"]["mre"] < 0.05 and figures["scan"]["right"] > 0.6 and figures["scan"]["unsafe"] < 0.05
    (scan,) = topics["/pano/scan"]
    assert scan.header.frame_id == "camera_level"
    if has_tf:
        assert pose_on_base(topics, scan)[:3, :3] == approx(np.eye(3), abs=1e-6)


def test_a_panorama_in_an_optical_frame_is_not_taken_for_a_tilted_one(tmp_path):
    topics, _ = processed(tmp_path, pano_frame(RGB), "--camera-height", 1.4, mount=(OPTICAL_TO_BODY, 1.4))
    assert pose_on_base(topics, topics["/pano/scan"][0])[:3, :3] == approx(np.eye(3), abs=1e-6)
    floor = next(plane for plane in topics["/pano/planes"][0].planes if plane.kind == 3)
    assert floor.plane.coef == approx([0, -1, 0, 1.4], abs=0.05)


@pytest.mark.parametrize("roll", [9, 180])
def test_an_imu_that_contradicts_the_picture_is_noticed_in_the_first_frame(tmp_path, capsys, roll):
    def frame(build):
        return pano_frame(RGB)(build) | {"imu": imu_message(build, tilted(RGB, roll, 0)[1])}

    with pytest.raises(SystemExit, match="no pano frame"):
        processed(tmp_path, frame, "--camera-height", DEMO_HEIGHT)
    assert "contradicts the picture" in capsys.readouterr().out


def test_a_masked_body_leaves_the_scan_working_and_darkness_is_a_warning(tmp_path):
    write(tmp_path / "mask.png", np.repeat(np.uint8([[255]] * 5 + [[0]]), 12, 1))
    options = "--camera-height", DEMO_HEIGHT, "--mask", tmp_path / "mask.png"
    _, figures = processed(tmp_path, panorama_with_truth(0, 0)[0], *options)
    assert figures["scan"]["right"] > 0.6 and figures["scan"]["unknown"] < 0.05
    (tmp_path / "dark").mkdir()
    topics, figures = processed(tmp_path / "dark", pano_frame(RGB // 80), *options)
    assert np.isnan(topics["/pano/scan"][0].ranges).all()
    assert "100% of the scan is unknown" in str(figures["notes"]) and "dark" in str(figures["notes"])
