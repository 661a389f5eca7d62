"""Each field case through the live node, the bag processor and the command."""

import re

import field_cases as cases
import numpy as np
import pytest
from bags import PERIOD, START, wall_messages, write_bag
from field_cases import assert_metres
from offline import bag_results, command_for, command_result
from pytest import approx
from rosbags.image import image_to_cvimage
from scenes import DEMO_HEIGHT, INSIDE_BOX, WALL, box_before_wall, read_topics, texture, wall_at, write

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.types import stamp_of
from depth_tools.__main__ import main

GROUPS = {
    "stereo": ("hsm_stereo_node", "depth/image", {}, cases.STEREO),
    "compressed": ("hsm_stereo_node", "depth/image", {"image_transport": "compressed"}, cases.STEREO_COMPRESSED),
    "pano": ("pano_depth_node", "range/image", {"camera_height": DEMO_HEIGHT}, cases.PANO),
}


@pytest.mark.parametrize("group", GROUPS)
def test_through_the_node(ros, group):
    from harness import STAMPS, pixels, running

    name, topic, parameters, table = GROUPS[group]
    good = next(case for case in table.values() if isinstance(case[1], int | float))
    with running(name, [topic], stale_after=3600.0, **parameters) as node:
        for frame, outcome in table.values():
            if isinstance(outcome, str):
                node.status(outcome, frame)
                refused_since = next(STAMPS)  # An earlier frame may still be on its way.
                assert node.status(outcome, frame).level == b"\x02"
                assert all(stamp_of(image) < refused_since for image in node.received[topic])
                assert outcome in node.process.output
                frame, outcome = good
            assert_metres(pixels(node.answer(frame)[topic]), outcome)
        assert "Traceback" not in node.process.output


@pytest.mark.parametrize("group", GROUPS)
def test_through_a_bag(tmp_path, group):
    _, topic, _, table = GROUPS[group]
    frames = [frame for frame, _ in table.values()]
    distances, metrics = bag_results(tmp_path, frames, "--camera-height", DEMO_HEIGHT, "--topics", topic)
    refusals = " ".join(next(iter(metrics["sensors"].values()))["as given"]["refusals"])
    for index, (_, outcome) in enumerate(table.values()):
        if isinstance(outcome, str):
            assert index not in distances and outcome in refusals
        else:
            assert_metres(distances[index], outcome)


@pytest.mark.parametrize(
    ("frame", "outcome"),
    [*cases.STEREO_FILES.values(), *cases.PANO_FILES.values()],
    ids=[*cases.STEREO_FILES, *(f"panorama, {name}" for name in cases.PANO_FILES)],
)
def test_through_the_command(tmp_path, frame, outcome):
    if isinstance(outcome, str):
        arguments = command_for(tmp_path, frame)
        with pytest.raises(SystemExit, match=f"^error: .*{re.escape(outcome)}.*$"):
            main(arguments)
        assert not (tmp_path / "out").exists()
    else:
        assert_metres(command_result(tmp_path, frame), outcome)


@pytest.fixture(params=["node", "bag", "command"])
def distances_of(request, tmp_path):
    """One frame's depth or range image, with these settings."""

    def through(frame, **settings):
        options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        if request.param == "command":
            return command_result(tmp_path, frame, *options)
        if request.param == "bag":
            return bag_results(tmp_path, [frame], "--camera-height", DEMO_HEIGHT, *options)[0][0]
        request.getfixturevalue("ros")
        from harness import pixels, running

        name, topic, parameters, _ = GROUPS["pano" if "mask" in settings else "stereo"]
        with running(name, [topic], **parameters, **settings) as node:
            return pixels(node.answer(frame)[topic])

    return through


def test_a_reduced_size_gives_the_same_metres_and_nothing_between_a_box_and_a_wall(distances_of):
    depth = distances_of(cases.stereo_frame(*box_before_wall()), scale=0.5)
    assert depth.shape == (272, 480) and np.nanmedian(depth[INSIDE_BOX]) == approx(1, abs=0.02)
    assert np.nanmedian(depth[WALL]) == approx(4, abs=0.12) and np.mean((depth > 1.2) & (depth < 3.3)) < 0.002


def test_neither_what_is_too_near_nor_the_sky_gets_a_distance(distances_of):
    left, right = box_before_wall()
    left[:50] = right[:50] = (0.1 * texture(50, 480, 2) + [120, 160, 220]).astype(np.uint8)
    depth = distances_of(cases.stereo_frame(left, right), max_disparity=24)
    assert np.mean(depth[INSIDE_BOX] > 0) < 0.01 and np.isfinite(depth[:40]).mean() < 0.02
    assert np.nanmedian(depth[WALL][60:]) == approx(4, abs=0.08)


def test_a_mask_hides_the_robots_body(distances_of, tmp_path):
    write(tmp_path / "mask.png", np.repeat(np.uint8([[255], [255], [255], [255], [0]]), 10, 1))
    distance = distances_of(cases.pano_frame(cases.ROOM), mask=tmp_path / "mask.png")
    assert np.isnan(distance[415:]).all() and np.isfinite(distance[370:400]).mean() > 0.7


@pytest.mark.parametrize("command", ["stereo", "bag"])
@pytest.mark.parametrize(
    ("setting", "cause"), [("device=cuda:99", "cuda:99 is not available"), ("checkpoint=bad", "bad is corrupt")]
)
def test_a_bad_set_up_stops_a_command(tmp_path, monkeypatch, command, setting, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "bad", "not weights")
    if command == "bag":
        write_bag(tmp_path / "in", wall_messages([0]))
        arguments = ["bag", "in", "-o", "out", "--" + setting.replace("checkpoint", "stereo-checkpoint")]
    else:
        arguments = [*command_for(tmp_path, cases.TWO_METRES), f"--{setting}"]
    with pytest.raises(SystemExit, match=cause):
        main(arguments)


def test_a_bag_with_one_unstamped_calibration_and_disorder_gives_pairs_in_order(tmp_path):
    frames = [cases.TWO_METRES(Builder(BagTypes(), START + number * PERIOD, "camera")) for number in range(4)]
    infos = [item for item in cases.TWO_METRES(Builder(BagTypes(), 0, "camera")).items() if "info" in item[0]]
    one_pass = [(0, "left"), (1, "left"), (1, "right"), (0, "right"), (2, "left"), (2, "right"), (3, "left")]
    images = [(f"{side}/image_rect", frames[number][f"{side}/image_rect"]) for number, side in one_pass * 2]
    bag = write_bag(tmp_path / "in", [(f"/{t}", START + i * PERIOD, m) for i, (t, m) in enumerate(infos + images)])
    main(["bag", str(bag), "-o", str(tmp_path / "out")])
    topics = read_topics(tmp_path / "out/bag")
    assert [(stamp_of(depth) - START) // PERIOD for depth in topics["/stereo/depth/image"]] == [1, 2, 1, 2]
    assert_metres(image_to_cvimage(topics["/stereo/depth/image"][-1]), 2)
    assert [planes.planes[0].id for planes in topics["/stereo/planes"]] == [1] * 4


def test_a_bag_with_skewed_stamps_says_how_to_pair_them(tmp_path, capsys):
    def skewed(build):
        late = Builder(BagTypes(), stamp_of(build) + 1_000_000, "camera")
        return cases.TWO_METRES(build) | {"right/image_rect": late.image(wall_at(2)[1])}

    with pytest.raises(SystemExit, match="no stereo frame"):
        bag_results(tmp_path, [skewed] * 2)
    assert "+1.000 ms from the left. Try --approximate-sync" in capsys.readouterr().out
    (tmp_path / "again").mkdir()
    assert_metres(bag_results(tmp_path / "again", [skewed] * 2, "--approximate-sync")[0][1], 2)
