"""The scan from photographed pairs, with the shipped weights."""

import numpy as np
import pytest
import yaml
from boxes import Box, ahead, hall, photographed
from PIL import Image
from pytest import approx
from scenes import ROOT

from depth_core.geometry.cameras import Pinhole
from depth_core.pictures.files import read_picture
from depth_core.settings import ScanSettings
from hsm_stereo_ros.pipeline import StereoPipeline
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.mounting import pitched
from hsm_stereo_ros.rig.pair import StereoPair, as_pair
from hsm_stereo_ros.settings import StereoNodeSettings

YELLOW, BLUE = (210, 180, 40), (40, 70, 190)
KITTI = StereoRig(Pinhole(1241, 376, 718.856, 718.856, 607.1928, 185.2157), 0.53717, 0)


def frame_of(pair, mounting_height=0.5, **given):
    settings = StereoNodeSettings.checked(mounting_height=mounting_height, **given)
    return StereoPipeline(settings).process(pair, settings)


def scanned(*boxes):
    return frame_of(photographed([*hall(), *boxes], pitched(0.5, 0))).scan


@pytest.mark.parametrize(
    "screen",
    [
        Box((1.4, -6, 0.7), (1.43, 6, 0.76), YELLOW),
        Box((1.4, -6, 0), (1.43, 6, 0.4), YELLOW),
        Box((0.2, -6, 0.46), (0.22, 6, 0.54), density=400),
        Box((0.2, -6, 0.46), (0.22, 6, 0.54)),
        Box((0.2, -6, 0.46), (0.22, 6, 0.54), YELLOW),
    ],
    ids=[
        "a rail",
        "a plain low wall",
        "something too near",
        "something blurred and too near",
        "something plain and too near",
    ],
)
def test_what_has_no_match_is_never_seen_past(screen):
    assert np.mean(ahead(scanned(screen), 25) > 1.1 * screen.low[0] + 0.1) < 0.03


def test_a_belt_takes_the_distance_of_its_posts():
    posts = [Box((1.7, y, 0), (1.75, y + 0.05, 1), BLUE) for y in (-0.65, 0.6)]
    belt = ahead(scanned(Box((1.7, -0.6, 0.85), (1.72, 0.6, 0.9), YELLOW), *posts), 17)
    assert np.mean(np.abs(belt - 1.7) < 0.2) > 0.6 and not (belt > 2).any()


def test_a_masked_bonnet_is_unknown_and_the_scan_goes_on(tmp_path):
    rgba = np.full((96, 128, 4), 255, np.uint8)
    rgba[72:, :, 3] = 0
    Image.fromarray(rgba).save(tmp_path / "mask.png")
    pair = photographed([*hall(), Box((0.3, -1, 0), (0.6, 1, 0.33)), Box((3, 0, 0), (3.5, 6, 1))], pitched(0.5, 0))
    frame = frame_of(pair, mask=tmp_path / "mask.png")
    assert np.isnan(frame.distance[290:]).all()
    assert frame.scan.ranges[frame.scan.bearings > 0.05][:20] == approx(3.1, abs=0.25)
    assert np.isposinf(frame.scan.ranges[frame.scan.bearings < -0.1]).mean() > 0.9


def costmap_sources():
    costmap = yaml.safe_load((ROOT / "config/nav2_costmap.yaml").read_text())["local_costmap"]["local_costmap"]
    return {sensor: costmap["ros__parameters"][f"{sensor}_layer"]["scan"] for sensor in ("stereo", "pano")}


def test_the_nav2_example_clears_on_infinity_without_marking_it():
    for sensor, source in costmap_sources().items():
        assert source["topic"] == f"/{sensor}/scan" and source["inf_is_valid"] and source["clearing"]
        assert source["obstacle_max_range"] < ScanSettings.checked().scan_range_max - 0.01
        assert source["max_obstacle_height"] > 2.5


def update_costmap(marked, scan, x):
    """As Nav2's obstacle layer does: it clears along each beam that is not NaN, and then marks the beams' ends."""
    source = costmap_sources()["stereo"]
    ranges = np.where(np.isposinf(scan.ranges), scan.reach - 1e-4, scan.ranges)
    beams = [(bearing, distance) for bearing, distance in zip(scan.bearings, ranges, strict=True) if distance >= 0]

    def cell(bearing, distance):
        return int((x + distance * np.cos(bearing)) // 0.05), int(distance * np.sin(bearing) // 0.05)

    for bearing, distance in beams:
        along = np.arange(source["raytrace_min_range"], min(distance, source["raytrace_max_range"]), 0.02)
        marked -= {cell(bearing, step) for step in along}
    marked |= {cell(bearing, distance) for bearing, distance in beams if distance < source["obstacle_max_range"]}


def test_a_low_box_stays_in_the_costmap_as_the_robot_closes_in_and_one_that_is_taken_away_does_not():
    marked = set()
    for x in (0, 0.7, 1.2, 1.4, 1.6, 1.75):
        scan = scanned(Box((2 - x, -0.125, 0), (2.25 - x, 0.125, 0.25)))
        update_costmap(marked, scan, x)
        assert len({row for column, row in marked if abs(0.05 * column - 2) < 0.1}) >= 4
    assert np.isposinf(ahead(scan)).all()  # It has left the view.
    update_costmap(marked, scanned(), 0.3)
    assert not marked


def test_an_empty_sloping_road_is_free(real_data):
    sequence = real_data / "stereo/kitti_odometry/sequences/01"
    for name in ("000000.png", "000007.png", "000014.png"):
        pair = StereoPair(*as_pair(*(read_picture(sequence / side / name) for side in ("image_0", "image_1"))), KITTI)
        lane = ahead(frame_of(pair, 1.65, scan_range_max=12).scan, 10)
        assert not np.isfinite(lane).any() and np.isposinf(lane).mean() > 0.8


def test_a_near_van_is_marked_although_much_of_it_is_unknown(real_data):
    views = [read_picture(real_data / f"stereo/kitti2015/training/image_{side}/000153_10.png") for side in "23"]
    height, width = views[0].shape[:2]
    rig = StereoRig(Pinhole(width, height, 721.5, 721.5, 609.6, 172.9), 0.54, 0)
    ranges = frame_of(StereoPair(*views, rig), 1.65, scan_range_max=10).scan.ranges[:15]
    assert np.sum((ranges > 2.5) & (ranges < 7)) >= 13
