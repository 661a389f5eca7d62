"""What other topics add to motion, through `psdepth bag`."""

import json

import numpy as np
import pytest
from bags import PERIOD, START, write_bag
from boxes import RIG, Box, panorama, photographed, room
from field_cases import pano_frame, stereo_frame
from pytest import approx
from rosbags.image import image_to_cvimage
from scenes import read_topics

from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_tools.__main__ import main
from hsm_stereo_ros.rig.mounting import pitched

PICTURES = {x: panorama(room(), x)[0] for x in (0, 0.15, 0.3)}


def processed(folder, messages, *options, height=1.2):
    bag = write_bag(folder / "in", sorted(messages, key=lambda entry: entry[1]))
    main(["bag", str(bag), "-o", str(folder / "out"), "--camera-height", str(height), *options])
    return read_topics(folder / "out/bag"), json.loads((folder / "out/metrics.json").read_text())


def at(number, frame, frame_id="pano", namespace="/pano", stamp=None):
    build = Builder(BagTypes(), START + (number if stamp is None else stamp) * PERIOD, frame_id)
    return [(f"{namespace}/{topic}", START + number * PERIOD, message) for topic, message in frame(build).items()]


def links(topic, *transforms):
    return lambda build: {topic: build.make("tf2_msgs/TFMessage", transforms=[build.transform(*t) for t in transforms])}


def measured_shares(topics):
    return [np.mean(image_to_cvimage(image) == 255) for image in topics["/pano/measured"]]


@pytest.mark.parametrize("stamp", [0, 100], ids=["a loop", "a jump"])
def test_a_break_in_time_starts_afresh(tmp_path, stamp):
    frames = zip(PICTURES.values(), (1, 2, stamp), strict=True)
    messages = [entry for number, (rgb, time) in enumerate(frames) for entry in at(number, pano_frame(rgb), stamp=time)]
    topics, metrics = processed(tmp_path, messages, "--topics", "measured")
    assert measured_shares(topics) == [0, approx(0.9, abs=0.1), 0] and "step (m)" in str(metrics)


def test_motion_can_be_turned_off(tmp_path):
    messages = [entry for number, x in enumerate((0, 0.15)) for entry in at(number, pano_frame(PICTURES[x]))]
    assert measured_shares(processed(tmp_path, messages, "--no-use-motion", "--topics", "measured")[0]) == [0, 0]


def by_tf(x):
    return links("tf", ("base_link", np.eye(3), (x, 0, 0)))


def by_topic(x):
    def odometry(build):
        message = build.make("nav_msgs/Odometry", header=build.header)
        message.pose.pose.position.x, message.pose.pose.orientation.w = x, 1.0
        return {"odom": message}

    return odometry


@pytest.mark.parametrize(("odometry", "height"), [(by_tf, 1.5), (by_topic, 0.9), (by_topic, 1.2)])
def test_odometry_that_disagrees_for_long_tells_the_true_height(tmp_path, odometry, height):
    messages = at(0, links("tf_static", ("pano", np.eye(3), (0, 0, 1.2))), "base_link", "")
    for number, x in enumerate(3 * [0, 0.15, 0.3, 0.15]):
        messages += at(number, odometry(x), "odom", "") + at(number, pano_frame(PICTURES[x]))
    notes = str(processed(tmp_path, messages, "--topics", "measured", height=height)[1]["notes"])
    assert ("camera_height looks wrong" in notes) == (height != 1.2)
    assert height == 1.2 or float(notes.split("the camera is ")[1].split()[0]) == approx(1.2, abs=0.04)


def test_the_stereo_pair_measures_what_hangs_in_the_line_of_travel(tmp_path):
    world = [*room(), Box((1.4, -0.5, 0.7), (1.5, 0.5, 1), density=120)]
    pair = photographed(world, pitched(0.9, 0))
    mounts = ("pano", np.eye(3), (0, 0, 1.2)), ("eye", OPTICAL_TO_BODY, (0, 0, 0.9))
    messages = at(0, links("tf_static", *mounts), "base_link", "") + at(0, pano_frame(panorama(world, 0)[0]))
    messages += at(0, stereo_frame(pair.left, pair.right, RIG.camera), "eye", "/stereo")
    topics, _ = processed(tmp_path, messages)
    assert topics["/pano/scan"][0].ranges[170:191] == approx(1.4, abs=0.1)
    assert 0.03 < measured_shares(topics)[0] < 0.15
