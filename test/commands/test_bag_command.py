import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from bags import CAMERA, PAIR, PERIOD, START, true_depth, wall_messages, write_bag
from pytest import approx
from rosbags.image import image_to_cvimage
from scenes import DEMO_HEIGHT, ROOT, demo_panorama, read_topics, write

from depth_core.geometry.cameras import OPTICAL_TO_BODY, pixel_rays
from depth_core.geometry.clouds import POINT
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.types import stamp_of
from depth_core.metrics import Braking
from depth_core.runtime.outputs import Topic
from depth_tools.__main__ import main
from hsm_stereo_ros.sensor import STEREO
from psdepth_training.datasets import find_items


def processed(bag, *options):
    main(["bag", str(bag), "-o", str(bag.parent / "out"), *map(str, options)])
    return json.loads((bag.parent / "out/metrics.json").read_text())


def digest(folder):
    return hashlib.sha256(
        b"".join(path.name.encode() + path.read_bytes() for path in sorted(folder.iterdir()))
    ).digest()


def test_the_result_bag_has_the_nodes_topics_stamps_and_tf(tmp_path):
    bag = write_bag(tmp_path / "in", wall_messages([0, 1, 2, 5, 6], compressed=True), "sqlite3")
    before, figures = digest(bag), processed(bag)["sensors"]["stereo"]["as given"]
    topics = read_topics(tmp_path / "out/bag")
    assert set(topics) == {"/tf_static"} | {f"/stereo/{topic.name}" for topic in STEREO.topics} - {"/stereo/scan"}
    assert [stamp_of(depth) for depth in topics["/stereo/depth/image"]] == [
        START + frame * PERIOD for frame in (0, 1, 2, 5, 6)
    ]
    assert np.nanmedian(image_to_cvimage(topics["/stereo/depth/image"][-1])) == approx(2, abs=0.02)
    assert (figures["frames"], figures["dropped"], figures["good_range_m"]) == (5, 2, None)
    assert figures["medians"]["photometric_error"] < 4 and figures["medians"]["temporal_change"] == 0

    with pytest.raises(SystemExit, match="--overwrite"):
        processed(bag)
    with pytest.raises(SystemExit, match="would replace an input"):
        main(["bag", str(tmp_path / "out/bag"), "-o", str(tmp_path / "out"), "--overwrite"])
    processed(bag, "--overwrite", "--topics", "points2", "--start", "0.3")
    assert {topic: len(messages) for topic, messages in read_topics(tmp_path / "out/bag").items()} == {
        "/tf_static": 1,
        "/stereo/points2": 2,
    }
    assert digest(bag) == before


def test_a_topic_that_a_sensor_gains_can_be_chosen_and_is_recorded(tmp_path, monkeypatch):
    density = Topic(
        "density",
        "std_msgs/Float32",
        "",
        lambda source: source.build.make("std_msgs/Float32", data=source.frame.density),
    )
    monkeypatch.setitem(vars(STEREO), "topics", (*STEREO.topics, density))  # The record is frozen.
    processed(write_bag(tmp_path / "in", wall_messages([0])), "--topics", "density")
    (message,) = read_topics(tmp_path / "out/bag")["/stereo/density"]
    assert 0.5 < message.data <= 1


def test_a_depth_topic_gives_a_verdict_a_comparison_and_training_data(tmp_path):
    messages = [*wall_messages([0, 1], extra=true_depth(2)), *wall_messages([2], extra=true_depth(1.6))]
    runs = processed(write_bag(tmp_path / "in.bag", messages, "ros1"), "--compare", "level=coarse", "--export")[
        "sensors"
    ]["stereo"]
    fine = runs["as given"]
    assert fine["by_range"]["all"]["mre"] == approx(0.25 / 3, abs=0.01) and fine["worst_frames"][0] == approx(
        {"seconds": 0.2, "mre": 0.25}, abs=0.01
    )
    assert fine["good_range_m"] == [0, 2] and fine["stopping_speed_m_s"] == approx(Braking().speed(2))
    assert runs["level=coarse"]["medians"]["mre"] > fine["medians"]["mre"]
    sample = find_items("stereo-folder", tmp_path / "out/export/stereo", "train")[0].load()
    assert np.array_equal(sample.right, PAIR[1]) and sample.disparity == approx(15)


def test_a_lidar_is_placed_by_tf_and_wrong_depth_gives_no_safe_speed(tmp_path):
    def lidar(metres):
        def messages(build):
            points = np.zeros((24, 96), POINT)
            points["x"], points["y"], points["z"] = np.moveaxis(
                metres * pixel_rays(CAMERA)[::4, ::2] @ OPTICAL_TO_BODY.T - [-1, 0, 0.5], 2, 0
            )
            mount = Builder(BagTypes(), stamp_of(build), "base").transform("lidar", np.eye(3), (-1, 0, 0.5))
            return {
                "/points": Builder(BagTypes(), stamp_of(build) + 10**7, "lidar").cloud(points),
                "/tf": build.make("tf2_msgs/TFMessage", transforms=[mount]),
            }

        bag = write_bag(tmp_path / str(metres) / "in", wall_messages(range(2), extra=messages))
        return processed(bag, "--stereo-truth", "/points")["sensors"]["stereo"]["as given"]

    right, wrong = lidar(2), lidar(4)
    assert right["frames_with_truth"] == 2 and right["by_range"]["0–25 m"]["mre"] < 0.01
    assert wrong["by_range"]["2–5 m"]["mre"] == approx(0.5, abs=0.01) and wrong["stopping_speed_m_s"] is None


def test_both_cameras_of_the_demo_bag_are_found_with_their_truth(tmp_path):
    bag = shutil.copytree(ROOT / "demo/bag", tmp_path / "in")
    with pytest.raises(SystemExit, match="camera_height is required"):
        processed(bag)
    sensors = processed(bag, "--camera-height", DEMO_HEIGHT, "--end", 0, "--export")["sensors"]
    assert (
        sensors["stereo"]["as given"]["by_range"]["all"]["mre"] < 0.03
        and sensors["pano"]["as given"]["by_range"]["all"]["mre"] < 0.1
    )
    exported = find_items("pano-folder", tmp_path / "out/export/pano")[0].truth()
    assert exported.camera_height == DEMO_HEIGHT and np.nanmax(np.abs(exported.range - demo_panorama()[1])) < 1e-5


def test_a_cut_bag_says_where_it_broke(tmp_path):
    bag = write_bag(tmp_path / "in.bag", wall_messages(range(6)), "ros1")
    bag.write_bytes(bag.read_bytes()[: bag.stat().st_size * 6 // 10])
    result = processed(bag)
    assert result["sensors"]["stereo"]["as given"]["frames"] == 3 and "damaged after 0." in result["notes"][0]


def test_a_full_disk_leaves_a_valid_bag(tmp_path, monkeypatch):
    bag, usage = write_bag(tmp_path / "in", wall_messages(range(9))), shutil.disk_usage(tmp_path)
    free = iter([usage.free] * 4)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=next(free, 10**6)))
    with pytest.raises(SystemExit, match="disk is full"):
        processed(bag)
    assert len(read_topics(tmp_path / "out/bag")["/stereo/points2"]) == 4


def test_ctrl_c_leaves_a_valid_bag_and_memory_stays_flat(tmp_path):
    bag = write_bag(tmp_path / "in", wall_messages(range(700), compressed=True, extra=true_depth(2)))
    script = (
        "import sys; sys.modules['rclpy'] = sys.modules['psdepth_training'] = None; "
        "from depth_tools.__main__ import main; main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, "bag", bag, "-o", tmp_path / "out"], stderr=subprocess.PIPE, text=True
    ) as process:
        pages = []
        for megabytes in (6, 50):
            while sum(path.stat().st_size for path in tmp_path.glob("out/bag/*")) < megabytes << 20:
                assert process.poll() is None
                time.sleep(0.02)
            pages.append(int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]))
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == "error: the run ended early, since it was interrupted"
    assert pages[1] < 1.05 * pages[0]
    counts = {len(messages) for topic, messages in read_topics(tmp_path / "out/bag").items() if topic != "/tf_static"}
    assert counts == {
        json.loads((tmp_path / "out/metrics.json").read_text())["sensors"]["stereo"]["as given"]["frames"]
    }


def test_the_page_shows_its_pictures_and_names_stay_text_in_a_browser(tmp_path):
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    name = "<img src=x onerror=document.title='ran'>"
    processed(
        write_bag(tmp_path / "in", wall_messages(range(2), f"/{name}", name, extra=true_depth(2, "/d"))),
        "--stereo-truth",
        "/d",
    )
    probe = (
        "<script>onload = () => "
        "document.title += ` ${[...document.images].filter(image => !image.naturalWidth).length} broken`</script>"
    )
    (tmp_path / "probed.html").write_text((tmp_path / "out/report.html").read_text() + probe)
    disabled = ("gpu", "background-networking", "component-update", "sync", "quic")
    quiet = ["--headless", "--no-first-run", *(f"--disable-{feature}" for feature in disabled)]
    options = [*quiet, "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}/profile"]
    if os.geteuid() == 0:
        options.append("--no-sandbox")
    page = subprocess.check_output(
        [browser, *options, "--dump-dom", (tmp_path / "probed.html").as_uri()], text=True, timeout=120
    )
    assert "<title>Depth report 0 broken</title>" in page and "/&lt;img src=x" in page and page.count("<img") > 10


def test_a_kitti_sequence_and_a_folder_of_panoramas_convert(tmp_path):
    for frame in (9, 10):
        write(tmp_path / f"panoramas/{frame}.png", np.full((8, 16, 3), frame, np.uint8))
        for side, view in enumerate(PAIR):
            write(tmp_path / f"kitti/image_{side}/{frame:06}.png", view[..., 0].copy())
    write(
        tmp_path / "kitti/calib.txt",
        "".join(f"P{side}: 300 0 95.5 {-30 * side} 0 300 47.5 0 0 0 1 0\n" for side in (0, 1)),
    )
    write(tmp_path / "kitti/times.txt", "0.0\r\n1.036e-01\r\n")
    for name in ("kitti", "panoramas"):
        main(["convert", str(tmp_path / name), "-o", str(tmp_path / f"{name}-bag")])
    assert [image.data[0] for image in read_topics(tmp_path / "panoramas-bag")["/pano/image"]] == [9, 10]
    processed(tmp_path / "kitti-bag")
    first, second = read_topics(tmp_path / "out/bag")["/stereo/depth/image"]
    assert stamp_of(second) - stamp_of(first) == 103_600_000 and np.nanmedian(image_to_cvimage(first)) == approx(
        2, abs=0.03
    )
