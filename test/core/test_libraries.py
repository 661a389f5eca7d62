"""Holds the built-in pairing, decoding and cloud packing, and upstream's, to the same results."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scenes import CAMERA, texture

from depth_core.errors import InputError
from depth_core.geometry.clouds import organised_cloud
from depth_core.messages.bag_types import BagTypes, typestore
from depth_core.messages.building import Builder
from depth_core.messages.decoding import decode
from depth_core.messages.pairing import Pairer
from depth_core.messages.types import stamp_of
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import encoded

RGB = cv2.GaussianBlur(texture(24, 30, 0), (0, 0), 3)
RGB[0, 0] = 255


def pairs_of(matcher, arrivals, tolerance=0):
    """Arrivals are a side and a stamp in milliseconds."""
    from depth_core.ros.message_types import RosTypes

    pairer = Pairer(matcher, 5, tolerance)
    pairs = (pairer.add(side, Builder(RosTypes(), stamp * 1_000_000, "camera"), 0) for side, stamp in arrivals)
    return [tuple(stamp_of(image) // 1_000_000 for image in pair) for pair in pairs if pair]


def test_a_looping_bag_with_missing_frames_gives_the_same_pairs_every_pass(libraries):
    one_pass = [(side, 100 * frame) for frame in range(1, 101) for side in (0, 1) if side == 0 or frame <= 95]
    assert pairs_of(libraries[0], one_pass * 3) == [(100 * frame, 100 * frame) for frame in range(1, 96)] * 3


def test_an_overtaken_pair_is_dropped(libraries):
    assert pairs_of(libraries[0], [(0, 1), (0, 2), (1, 2), (1, 1), (0, 3), (1, 3)]) == [(2, 2), (3, 3)]


def test_skewed_stamps_pair_only_within_the_tolerance(libraries):
    arrivals = [(0, 100), (1, 101), (1, 199), (0, 200), (0, 300), (1, 320)]
    assert pairs_of(libraries[0], arrivals) == []
    assert pairs_of(libraries[0], arrivals, 0.01) == [(100, 101), (200, 199)]


def image(data, encoding, padding=0, big_endian=False):
    rows = np.pad(
        (data.byteswap() if big_endian else data).reshape(len(data), -1).view(np.uint8), ((0, 0), (0, padding))
    )
    return SimpleNamespace(
        height=24, width=30, step=rows.shape[1], encoding=encoding, is_bigendian=big_endian, data=rows.ravel()
    )


def mosaic(order):
    channel = np.tile(np.array(["rgb".index(colour) for colour in order]).reshape(2, 2), (12, 15))
    return np.take_along_axis(RGB, channel[..., None], 2)


GREY = np.repeat(RGB[..., :1], 3, 2)
CASES = {
    "rgb8": (RGB, RGB),
    "bgr8": (RGB[..., ::-1].copy(), RGB),
    "rgba8": (cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA), RGB),
    "bgra8": (cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA), RGB),
    "mono8": (RGB[..., 0].copy(), GREY),
    "mono16": (RGB[..., 0].astype(np.uint16) << 4, GREY),  # 12 bits in 16
    "bgr16": (RGB[..., ::-1].astype(np.uint16) * 257, RGB),
    "yuv422": (cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_UYVY), RGB),
    "yuv422_yuy2": (cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_YUY2), RGB),
} | {f"bayer_{order}8": (mosaic(order), RGB) for order in ("rggb", "bggr", "gbrg", "grbg")}


@pytest.mark.parametrize("encoding", CASES)
def test_every_encoding_gives_the_clean_picture(libraries, encoding):
    data, expected = CASES[encoding]
    for message in (image(data, encoding), image(data, encoding, padding=6, big_endian=True)):
        assert np.abs(as_rgb(decode(message, libraries[1]))[0] - expected.astype(int))[2:-2, 2:-2].mean() < 1.5


def test_compressed_pictures_decode_and_broken_ones_are_refused():
    png, jpeg = encoded(RGB, ".png"), encoded(texture(200, 200, 0), ".jpg")
    assert np.array_equal(decode(SimpleNamespace(format="png", data=png), None), RGB)
    for data, cause in ((b"\0\0\0\1gB", "H.264"), (jpeg[: len(jpeg) // 2], "truncated"), (b"", "not JPEG")):
        with pytest.raises(InputError, match=cause):
            decode(SimpleNamespace(format="jpeg", data=data), None)


def test_a_huge_frame_is_refused_before_its_data_is_read():
    with pytest.raises(InputError, match="above the limit"):
        decode(SimpleNamespace(width=60000, height=30000, step=1, encoding="rgb8", data=b""), None)


def test_clouds_are_the_same_for_ros_and_for_bags(libraries):
    from rclpy.serialization import deserialize_message

    from depth_core.ros.message_types import RosTypes

    points = organised_cloud(CAMERA.resized(30, 24), np.full((24, 30), 2, np.float32), RGB)
    live = libraries[2](RosTypes(), Builder(RosTypes(), 5, "camera").header, points)
    stored = Builder(BagTypes(), 5, "camera").cloud(points)
    assert deserialize_message(bytes(typestore().serialize_cdr(stored, stored.__msgtype__)), type(live)) == live
    assert (live.width, live.height, live.row_step) == (30, 24, 480)


@pytest.mark.parametrize("lost", [(0, 0), (0, 4), (1, 4), (1, 0)])
def test_images_without_stamps_never_slip_by_a_frame(libraries, lost):
    from depth_core.ros.message_types import RosTypes

    pairer, pairs = Pairer(libraries[0], 5, 0), []
    for frame in range(8):
        for side in (side for side in (0, 1) if (side, frame) != lost):
            pair = pairer.add(side, Builder(RosTypes(), 0, str(frame)), frame * 50_000_000 + side * 4_000_000)
            pairs += [tuple(int(image.header.frame_id) for image in pair)] if pair else []
    assert pairs == [(frame, frame) for frame in range(8) if frame != lost[1]]
