"""psdepth convert: a sequence of pairs or of panoramas, in folders or videos, as a bag."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.geometry.rotations import quaternion_of, to_level
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.bag_writer import BagWriter
from depth_core.messages.building import Builder
from depth_core.messages.types import Message
from pano_depth_ros.panorama import Panorama

from ..footage.layouts import layout_of
from ..footage.opening import open_footage
from ..footage.pairs import PairMaker
from ..footage.shots import Shot
from ..footage.tally import Tally

STEREO_FRAME, PANO_FRAME = "stereo_left_optical", "pano"


def convert(options: Namespace) -> None:
    paths = [path for path in (options.source, options.right) if path]
    writer = BagWriter(options.output, options.compress)
    maker = PairMaker(paths, options)
    is_stereo = bool(maker.calibration or options.right or layout_of(paths[0]))
    footage = open_footage(paths, options.stride, options.rate, pairs=is_stereo)
    if is_stereo and not maker.calibration:
        raise InputError(f"{paths[0]} has no calib.txt: name the calibration with --calib")

    tally = Tally()
    with ExitStack() as closing:
        for shot, messages in tally.results(footage, partial(_stereo_messages, maker) if is_stereo else _pano_messages):
            if tally.done == 1:  # Until then, a refusal leaves no bag in the way of the next try.
                closing.enter_context(writer)
                writer.write("/tf_static", _mounting(is_stereo), shot.stamp)
            for topic, message in messages.items():
                writer.write(topic, message, shot.stamp)
    if tally.done:
        print(f"wrote {tally.done} frames to {options.output}")
    tally.finish()


def _mounting(is_stereo: bool) -> Message:
    base = Builder(BagTypes(), 0, "base_link")
    link = base.transform(STEREO_FRAME, OPTICAL_TO_BODY) if is_stereo else base.transform(PANO_FRAME, np.eye(3))
    return base.make("tf2_msgs/TFMessage", transforms=[link])


def _stereo_messages(maker: PairMaker, shot: Shot) -> dict[str, Message]:
    pictures = shot.pictures()
    pair = maker.pair(shot, pictures)
    channels = 0 if all(picture.ndim == 2 for picture in pictures) else slice(None)
    build = Builder(BagTypes(), shot.stamp, STEREO_FRAME)
    return {
        "/stereo/left/camera_info": build.camera_info(pair.rig.camera),
        "/stereo/right/camera_info": build.camera_info(pair.rig.right_camera, -pair.rig.baseline),
        "/stereo/left/image_rect": build.image(pair.left[..., channels]),
        "/stereo/right/image_rect": build.image(pair.right[..., channels]),
    }


def _pano_messages(shot: Shot) -> dict[str, Message]:
    sphere = shot.photo_sphere()
    if sphere.hidden is not None:
        raise InputError("its GPano tags make it only a part of a sphere, which a bag cannot say: use `psdepth pano`")
    try:
        rgb = Panorama.checked(sphere.picture, None).rgb
    except InputError as error:
        raise InputError(f"{error}, or --calib for a side-by-side pair") from error
    build = Builder(BagTypes(), shot.stamp, PANO_FRAME)
    messages = {} if sphere.up is None else {"/pano/imu": _imu(build, sphere.up)}
    return messages | {"/pano/image": build.image(rgb)}


def _imu(build: Builder, up: np.ndarray) -> Message:
    quaternion = dict(zip("xyzw", quaternion_of(to_level(up)).tolist(), strict=True))
    orientation = build.make("geometry_msgs/Quaternion", **quaternion)
    return build.make("sensor_msgs/Imu", header=build.header, orientation=orientation)
