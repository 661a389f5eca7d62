"""A bag's cameras are found by what their topics carry, under each vendor's names."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from bags import CAMERA, PAIR, PERIOD, START, wall_messages, write_bag
from field_cases import dual_fisheye
from pytest import approx
from rosbags.image import image_to_cvimage
from scenes import BASELINE, DEMO_HEIGHT, demo_panorama, imu_message, read_topics, tilted, write
from scipy.spatial.transform import Rotation

from depth_core.errors import InputError
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.metrics import distance_errors
from depth_tools.__main__ import main
from depth_tools.bag.discovery import find_cameras
from depth_tools.bag.recording import Recording

BUILD = Builder(BagTypes(), START, "eye")
ROOM = cv2.resize(demo_panorama()[0], (1024, 512), interpolation=cv2.INTER_AREA)
PANORAMA = Builder(BagTypes(), START, "pano").jpeg(ROOM)
DEPTH = BUILD.image(np.full(PAIR[0].shape[:2], 2000, np.uint16))
INFOS = BUILD.camera_info(CAMERA), BUILD.camera_info(CAMERA, -BASELINE)
COLOUR, GREY = [BUILD.image(view) for view in PAIR], [BUILD.image(view[..., 0]) for view in PAIR]
SIDES = ("left", "right")


def both(pattern, messages, sides=SIDES):
    return {pattern.format(side): message for side, message in zip(sides, messages, strict=True)}


def bag_of(folder, messages):
    return write_bag(folder / "in", [(topic, START, message) for topic, message in messages.items()])


def found(folder, messages, **named):
    with Recording([bag_of(folder, messages)]) as bag:
        return find_cameras(bag, named)


def processed(bag, *options):
    main(["bag", str(bag), "-o", str(bag.parent / "out"), *map(str, options)])
    images = [
        image for topic, each in read_topics(bag.parent / "out/bag").items() if "/image" in topic for image in each
    ]
    return list(map(image_to_cvimage, images)), json.loads((bag.parent / "out/metrics.json").read_text())["notes"]


# The pair's images, its CameraInfos, its words for the two sides, and the driver's other topics.
VENDORS = {
    "MultiSense": (
        "/multisense/{}/image_rect",
        "/multisense/{}/image_rect/camera_info",
        SIDES,
        both("/multisense/{}/image_mono", GREY) | both("/multisense/{}/image_mono/camera_info", INFOS),
    ),
    "ZED 4": (
        "/zed/zed_node/{}/image_rect_color",
        "/zed/zed_node/{}/camera_info",
        SIDES,
        both("/zed/zed_node/{}/image_rect_gray", GREY)
        | both("/zed/zed_node/{}/image_rect_color/compressed", map(BUILD.jpeg, PAIR))
        | both("/zed/zed_node/{}_raw/image_raw_color", COLOUR)
        | both("/zed/zed_node/{}_raw/camera_info", INFOS)
        | {"/zed/zed_node/rgb/image_rect_color": COLOUR[0], "/zed/zed_node/rgb/camera_info": INFOS[0]},
    ),
    "ZED 5": (
        "/zed/{}/color/rect/image",
        "/zed/{}/color/rect/image/camera_info",
        SIDES,
        both("/zed/{}/color/raw/image", COLOUR) | both("/zed/{}/color/raw/camera_info", INFOS),
    ),
    "RealSense": (
        "/depth_camera/{}/image_rect_raw",
        "/depth_camera/{}/camera_info",
        ("infra1", "infra2"),
        {"/depth_camera/depth/image_rect_raw": DEPTH},
    ),
    "words in the namespace": (
        "/left_arm/long_range/mask_bot/{}/image",
        "/left_arm/long_range/mask_bot/{}/camera_info",
        SIDES,
        {},
    ),
    "truth in the namespace": ("/ground_truth_rig/{}/image_raw", "/ground_truth_rig/{}/camera_info", SIDES, {}),
    "words in the image's name": ("/rig/{}/long_range_image", "/rig/{}/camera_info", SIDES, {}),
    "flat names": ("/stereo/{}_image", "/stereo/{}_info", SIDES, {"/stereo/disparity_image": GREY[0]}),
    "no known words": ("/rig/{}/image", "/rig/{}/camera_info", ("port", "starboard"), {}),
    "numbers against the order": ("/camera_{}/image", "/camera_{}/camera_info", (3, 2), {}),
}


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_vendors_pair_is_found_and_nothing_else(tmp_path, vendor):
    image, info, sides, others = VENDORS[vendor]
    images, infos = both(image, COLOUR, sides), both(info, INFOS, sides)
    (camera,) = found(tmp_path, others | images | infos)
    assert (camera.images, camera.infos, camera.truth) == (tuple(images), tuple(infos), None)


def test_two_rigs_on_a_left_and_a_right_arm_are_not_mixed(tmp_path):
    messages = {}
    for arm in SIDES:
        messages |= both(f"/{arm}_arm/{{}}/image", COLOUR) | both(f"/{arm}_arm/{{}}/camera_info", INFOS)
    listing = "".join(f"\n  /{arm}_arm/left/image  /{arm}_arm/right/image" for arm in SIDES)
    with pytest.raises(InputError, match=f"more than one stereo pair.*:{listing}$"):
        found(tmp_path, messages)


@pytest.mark.parametrize(
    ("topic", "others"),
    [
        ("/long_range/left_mast/theta/compressed", {}),
        ("/theta/image_raw/compressed", {"/theta/camera_info": BUILD.make("sensor_msgs/CameraInfo")}),
        ("/equirectangular/image/compressed", {"/dual_fisheye/image": BUILD.image(dual_fisheye())}),
        ("/pano/image/compressed", {"/pano/preview": COLOUR[0], "/pano/normal_class": GREY[0], "/pano/truth": DEPTH}),
        ("/roof/image/compressed", both("/{}_door/image", COLOUR) | both("/{}_door/camera_info", [INFOS[0]] * 2)),
    ],
)
def test_a_panorama_is_found_and_nothing_else(tmp_path, topic, others):
    (camera,) = found(tmp_path, others | {topic: PANORAMA})
    assert camera.images == (topic,)


def test_a_single_odometry_goes_to_the_panorama_and_one_of_several_must_be_named(tmp_path):
    odometry = BUILD.make("nav_msgs/Odometry", header=BUILD.header)
    messages = {"/theta/compressed": PANORAMA, "/wheels": odometry}
    assert found(tmp_path / "one", messages)[0].odometry == "/wheels"
    assert found(tmp_path / "named", messages | {"/vio": odometry}, odom="/vio")[0].odometry == "/vio"
    _, notes = processed(bag_of(tmp_path, messages | {"/vio": odometry}), "--camera-height", DEMO_HEIGHT)
    assert notes == ["No odometry is used, since there are several: give --odom /vio or /wheels."]


@pytest.mark.parametrize(
    ("frame_id", "options"), [("pano", []), ("pano_optical", []), ("pano_optical", ["--imu", "/imu/data_raw"])]
)
def test_an_imu_elsewhere_levels_the_panorama_and_another_devices_is_mentioned(tmp_path, frame_id, options):
    picture, turn = tilted(ROOM, 0, -8)
    build = Builder(BagTypes(), START, frame_id)
    messages = {
        "/equirectangular/image/compressed": build.jpeg(picture),
        "/base/imu": imu_message(build, Rotation.from_euler("x", 40, degrees=True)),
        "/imu/data_raw": imu_message(build, turn, oriented=False),
    }
    (distance,), (note,) = processed(bag_of(tmp_path, messages), "--camera-height", DEMO_HEIGHT, *options)
    assert distance_errors(distance, tilted(demo_panorama()[1], 0, -8, 0, cv2.INTER_NEAREST)[0]).mre < 0.04
    assert note.startswith("The IMU /base/imu is not used, since " + ("/imu/data_raw is" if options else "its zenith"))
    assert '"levelled by": "IMU"' in (tmp_path / "out/metrics.json").read_text()


@pytest.mark.parametrize("is_side_by_side", [False, True])
def test_the_advice_for_a_pair_without_camera_info_works(tmp_path, is_side_by_side):
    images = {"/usb/image_raw": BUILD.image(np.hstack(PAIR))} if is_side_by_side else both("/{}/image_raw", COLOUR)
    bag = bag_of(tmp_path, images)
    with pytest.raises(SystemExit, match=r"needs --calib, .* --side-by-side"):
        processed(bag)
    options = ["--side-by-side"] if is_side_by_side else []
    for side, info in zip(SIDES, INFOS, strict=True):
        write(
            tmp_path / f"{side}.yaml",
            f"image_width: 192\nimage_height: 96\nprojection_matrix:\n  data: {info.p.tolist()}",
        )
        options += ["--calib", tmp_path / f"{side}.yaml"]
    (depth,), _ = processed(bag, *options)
    assert np.nanmedian(depth) == approx(2, abs=0.02)


def test_a_raw_pair_is_rectified_by_its_camera_infos(tmp_path):
    lowered = replace(CAMERA, cy=CAMERA.cy + 8)
    right_info = replace(INFOS[1], k=BUILD.camera_info(lowered).k)
    images = both("/{}/image_raw", [COLOUR[0], BUILD.image(np.roll(PAIR[1], 8, 0))])
    (depth,), _ = processed(bag_of(tmp_path, images | both("/{}/camera_info", [INFOS[0], right_info])))
    assert np.nanmedian(depth) == approx(2, abs=0.02) and np.isfinite(depth).mean() > 0.6


def test_a_camera_whose_first_frame_is_broken_is_found(tmp_path):
    messages = [("/theta/compressed", START, replace(PANORAMA, data=PANORAMA.data[:900]))]
    messages += [*wall_messages([0]), ("/theta/compressed", START + PERIOD, PANORAMA)]
    with Recording([write_bag(tmp_path / "in", messages)]) as bag:
        assert [camera.sensor.name for camera in find_cameras(bag, {})] == ["stereo", "pano"]


def test_a_camera_that_cannot_be_decoded_is_named_with_the_cause(tmp_path):
    video = replace(PANORAMA, format="h264", data=np.frombuffer(b"\0\0\0\1gB", np.uint8))
    with pytest.raises(InputError, match=r"/theta/compressed cannot be decoded, since .* H\.264"):
        found(tmp_path, {"/theta/compressed": video})
