"""Frames that break other depth nodes, in either family of message classes, each with what must come of it.

An outcome is the metres in the middle of the depth image (or straight down, for a panorama), NOTHING, or
a part of the refusal's line.
"""

from dataclasses import replace

import cv2
import numpy as np
import skimage.data
from raw_cameras import RIGS
from scenes import BASELINE, CAMERA, DEMO_HEIGHT, demo_panorama, shifted_pair, wall_at

from depth_core.pictures.files import encoded

NOTHING = None
LEFT, RIGHT = wall_at(2)
ROOM = demo_panorama()[0]


def stereo_frame(left, right, camera=CAMERA, baseline=BASELINE, principal_shift=0, left_offset=0):
    def make(build):
        return {
            "left/camera_info": build.camera_info(camera, left_offset),
            "right/camera_info": build.camera_info(
                replace(camera, cx=camera.cx - principal_shift), left_offset - baseline
            ),
            "left/image_rect": build.image(left),
            "right/image_rect": build.image(right),
        }

    return make


def pano_frame(rgb):
    return lambda build: {"image": build.image(rgb)}


def altered(make_frame, ending, **fields):
    """Changes the messages whose topics have this ending. A field's value may be a function of the builder."""

    def make(build):
        messages = make_frame(build)
        values = {name: value(build) if callable(value) else value for name, value in fields.items()}
        kind = build.make("sensor_msgs/CameraInfo" if "info" in ending else "sensor_msgs/Image", **values)
        for topic in (topic for topic in messages if topic.endswith(ending)):
            for name in fields:
                setattr(messages[topic], name, getattr(kind, name))
        return messages

    return make


def encoded_as(encoding, convert, padding=0, big_endian=False):
    frame = TWO_METRES
    for side, view in (("left", LEFT), ("right", RIGHT)):
        data = np.ascontiguousarray(convert(view))
        rows = (data.byteswap() if big_endian else data).reshape(len(data), -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, padding)))
        layout = {"encoding": encoding, "step": rows.shape[1], "is_bigendian": int(big_endian)}
        frame = altered(frame, f"{side}/image_rect", data=rows.ravel(), **layout)
    return frame


def compressed(make_frame, encode):
    def make(build):
        messages = make_frame(build)
        for topic in [topic for topic in messages if "image" in topic]:
            image = messages.pop(topic)
            data = encode(np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3))
            fields = {"header": image.header, "format": "jpeg", "data": np.frombuffer(data, np.uint8)}
            messages[f"{topic}/compressed"] = build.make("sensor_msgs/CompressedImage", **fields)
        return messages

    return make


def mosaic(rgb):
    return np.take_along_axis(rgb, np.tile([[0, 1], [1, 2]], (len(rgb) // 2, rgb.shape[1] // 2))[..., None], 2)


def dual_fisheye():
    circles = np.zeros((512, 1024, 1), np.uint8)
    for centre in (256, 768):
        cv2.circle(circles, (centre, 256), 256, 1, -1)
    return ROOM * circles


def region(build):
    return build.make("sensor_msgs/RegionOfInterest", x_offset=100, y_offset=60, width=480, height=272)


TWO_METRES = stereo_frame(LEFT, RIGHT)
DOUBLE = replace(CAMERA, width=960, height=544, fx=1000.0, fy=1000.0, cx=479.0, cy=271.0)
HALVED = replace(CAMERA, fx=250.0, fy=250.0, cx=120.0, cy=68.0)
ODD = replace(CAMERA, width=333, height=97, cx=166.0, cy=48.0)
STARS = np.random.default_rng(0).random((512, 1024, 1)) < 1e-4
CAPPED = np.random.default_rng(0).integers(0, 6, LEFT.shape, np.uint8)

# These can be written as picture and calibration files too.
STEREO_FILES = {
    "a negative baseline": (stereo_frame(LEFT, RIGHT, baseline=-0.075), "right order, so negate p[3]"),
    "cameras that are swapped": (stereo_frame(RIGHT, LEFT, baseline=-0.075), "exchanged too, so swap the cameras"),
    "a baseline in centimetres": (stereo_frame(LEFT, RIGHT, baseline=7.5), "probably centimetres"),
    "intrinsics for half the size": (stereo_frame(LEFT, RIGHT, HALVED), "far off the centre of 480×272"),
    "the baseline in the left P": (stereo_frame(LEFT, RIGHT, baseline=0.075, left_offset=0.075), 1.5),
    "equal p[3]": (stereo_frame(LEFT, RIGHT, baseline=0, left_offset=0.1), "left p[3] = 50, right p[3] = 50"),
    "P all zeros": (altered(TWO_METRES, "camera_info", p=np.zeros(12)), "P = [0.0, 0.0"),
    "a baseline of 60 m": (stereo_frame(LEFT, RIGHT, baseline=60), "millimetres given as metres"),
    "a baseline of 0.1 mm": (stereo_frame(LEFT, RIGHT, baseline=1e-4), "metres given as millimetres"),
    "principal points apart": (stereo_frame(*wall_at(2, 10), principal_shift=10), 2),
    "negative raw disparities": (stereo_frame(*wall_at(2, -40), principal_shift=-40), 2),
    "a calibration for another size": (stereo_frame(LEFT, RIGHT, DOUBLE), "960×544, but the images are 480×272"),
    "an unrectified pair": (stereo_frame(LEFT, np.roll(RIGHT, 13, 0)), "not rectified"),
    "an odd size": (stereo_frame(*shifted_pair(25, 333, 97), ODD), 2),
    "exchanged images": (stereo_frame(RIGHT, LEFT), "are exchanged"),
    "the same picture twice": (stereo_frame(LEFT, LEFT), "same camera's picture"),
    "cameras that have turned apart": (stereo_frame(*shifted_pair(-4)), "turned apart"),
    "unequal sizes": (stereo_frame(LEFT, RIGHT[:200]), "480×272 but the right is 480×200"),
    "black": (stereo_frame(0 * LEFT, 0 * RIGHT), NOTHING),
    "white": (stereo_frame(LEFT | 255, RIGHT | 255), NOTHING),
    "one lens capped": (stereo_frame(LEFT, CAPPED), NOTHING),
}
STEREO = STEREO_FILES | {
    "binning": (altered(stereo_frame(LEFT, RIGHT, DOUBLE), "camera_info", binning_x=2, binning_y=2), 2),
    "P binned twice": (
        altered(
            stereo_frame(LEFT, RIGHT, replace(CAMERA, width=960, height=544)), "camera_info", binning_x=2, binning_y=2
        ),
        "binned twice",
    ),
    "a size that is binned already": (
        altered(TWO_METRES, "camera_info", binning_x=2, binning_y=2),
        "set its binning to 1",
    ),
    **{f"raw, {name}": (rig.frame(*rig.pictures()), 2) for name, rig in RIGS.items()},
    "rectified, with the raw cameras' CameraInfo": (RIGS["plumb_bob"].frame(*RIGS["plumb_bob"].rectified()), 2),
    "an ROI": (
        altered(stereo_frame(LEFT, RIGHT, replace(CAMERA, width=800, height=600)), "camera_info", roi=region),
        2,
    ),
    "bgr8 in padded rows": (encoded_as("bgr8", lambda rgb: rgb[..., ::-1], padding=32), 2),
    "rgba8": (encoded_as("rgba8", lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)), 2),
    "bgra8": (encoded_as("bgra8", lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)), 2),
    "mono8": (encoded_as("mono8", lambda rgb: rgb[..., 1]), 2),
    "12 bits, big-endian": (encoded_as("mono16", lambda rgb: rgb[..., 1].astype(np.uint16) << 4, big_endian=True), 2),
    "Bayer": (encoded_as("bayer_rggb8", mosaic), 2),
    "YUV": (encoded_as("yuv422", lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY)), 2),
    "an unknown encoding": (altered(TWO_METRES, "image_rect", encoding="nv99"), "'nv99' is unknown"),
    "truncated data": (altered(TWO_METRES, "right/image_rect", data=np.zeros(100, np.uint8)), "is truncated"),
    "a huge frame": (altered(TWO_METRES, "image_rect", width=60000, height=30000), "above the limit"),
}
STEREO_COMPRESSED = {
    "JPEG": (compressed(TWO_METRES, lambda rgb: encoded(rgb, ".jpg")), 2),
    "PNG": (compressed(TWO_METRES, lambda rgb: encoded(rgb, ".png")), 2),
    "H.264": (compressed(TWO_METRES, lambda _: b"\0\0\0\1gB" * 99), "H.264"),
    "half a JPEG": (compressed(TWO_METRES, lambda rgb: encoded(rgb, ".jpg")[:9999]), "truncated"),
}
PANO_FILES = {
    "a room": (pano_frame(ROOM), DEMO_HEIGHT),
    "not 2:1": (pano_frame(ROOM[:400]), "not 2:1"),
    "dual fisheye": (pano_frame(dual_fisheye()), "dual fisheye"),
    "an odd size": (pano_frame(cv2.resize(ROOM, (1001, 501))), DEMO_HEIGHT),
    "a flat photo": (pano_frame(cv2.resize(skimage.data.stereo_motorcycle()[0], (1024, 512))), "not a flat photo"),
    "noise": (pano_frame(np.random.default_rng(0).integers(0, 256, ROOM.shape, np.uint8)), NOTHING),
    "darkness with a few lit pixels": (pano_frame(ROOM // 60 | 255 * STARS.astype(np.uint8)), NOTHING),
    "a black nadir": (pano_frame(ROOM * (np.arange(512) < 440)[:, None, None]), NOTHING),
    "white": (pano_frame(ROOM | 255), NOTHING),
}
PANO = PANO_FILES | {"a huge frame": (altered(pano_frame(ROOM), "image", width=20000, height=10000), "above the limit")}


def middle_of(distance):
    height, width = distance.shape
    return distance[-30:] if width == 2 * height else distance[height // 4 : -height // 4, width // 4 : -width // 4]


def assert_metres(distance, metres):
    if metres is NOTHING:
        assert np.isnan(middle_of(distance)).all()
    else:
        assert np.mean(np.abs(middle_of(distance) / metres - 1) < 0.04) > 0.9
