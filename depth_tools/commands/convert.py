"""psdepth convert: a KITTI sequence, or a folder of pairs or of panoramas, as a bag."""

from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.geometry.cameras import OPTICAL_TO_BODY
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.bag_writer import BagWriter
from depth_core.messages.building import Builder
from depth_core.messages.types import Message
from depth_core.pictures.arrays import as_rgb
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.calibration_files import CalibrationFile, read_calibration

from ..bag.recording import in_natural_order


class PairLayout(NamedTuple):
    left: str  # the view's folder
    right: str
    colour: bool  # whether KITTI's calibration calls them its colour pair


PAIR_LAYOUTS = (
    PairLayout("left", "right", colour=True),
    PairLayout("image_2", "image_3", colour=True),
    PairLayout("image_02/data", "image_03/data", colour=True),
    PairLayout("image_0", "image_1", colour=False),
    PairLayout("image_00/data", "image_01/data", colour=False),
)
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
STEREO_FRAME, PANO_FRAME = "stereo_left_optical", "pano"
FIRST_STAMP = 1_000_000_000  # ROS takes a stamp of zero for "none".
HIGHEST_RATE = 1e6  # frames a second


def convert(options: Namespace) -> None:
    folder: Path = options.folder
    if not 0 < options.rate < HIGHEST_RATE:
        raise InputError(f"--rate must be above 0, not {options.rate}")
    layout = next((layout for layout in PAIR_LAYOUTS if (folder / layout.left).is_dir()), None)
    frames = _frames(folder, layout)
    calibration = _calibration(folder, options.calib, layout.colour) if layout else None
    times_file = _first_file(folder / "times.txt", (folder / layout.left).parent / "timestamps.txt") if layout else None
    if times_file:
        stamps = _stamps_in(times_file, len(frames))
    else:
        stamps = [FIRST_STAMP + round(index * 1e9 / options.rate) for index in range(len(frames))]
    _messages(FIRST_STAMP, frames[0], calibration)  # A calibration that does not fit is refused before any writing.

    base = Builder(BagTypes(), FIRST_STAMP, "base_link")
    mount = base.transform(STEREO_FRAME, OPTICAL_TO_BODY) if layout else base.transform(PANO_FRAME, np.eye(3))
    with BagWriter(options.output) as bag:
        bag.write("/tf_static", base.make("tf2_msgs/TFMessage", transforms=[mount]), stamps[0])
        for stamp, paths in zip(stamps, tqdm(frames, unit="frame", disable=None), strict=True):
            for topic, message in _messages(stamp, paths, calibration).items():
                bag.write(topic, message, stamp)
    print(f"wrote {len(frames)} frames to {options.output}")


def _frames(folder: Path, layout: PairLayout | None) -> list[tuple[Path, ...]]:
    """Each frame's picture files."""
    views = (
        [_pictures_in(folder / layout.left), _pictures_in(folder / layout.right)] if layout else [_pictures_in(folder)]
    )
    if not views[0]:
        raise InputError(
            f"{folder} has no panoramas, no left/ and right/, and is not a KITTI sequence with image_0/ or image_2/"
        )
    if len(views[0]) != len(views[-1]):
        raise InputError(f"{folder} has {len(views[0])} left pictures but {len(views[1])} right ones")
    return list(zip(*views, strict=True))


def _pictures_in(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return in_natural_order(path for path in visible if path.suffix.lower() in PICTURE_SUFFIXES)


def _first_file(*paths: Path) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _calibration(folder: Path, given: list[Path] | None, colour: bool) -> CalibrationFile:
    if given:
        return read_calibration(given, colour)
    if usual := _first_file(folder / "calib.txt", folder.absolute().parent / "calib_cam_to_cam.txt"):
        return read_calibration([usual], colour)
    raise InputError(f"{folder} has no calib.txt: name the calibration with --calib")


def _stamps_in(path: Path, frames: int) -> list[int]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        stamps = [_stamp_from(line.strip()) for line in lines if line.strip()]
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} must hold one time on each line: {error}") from error
    if len(stamps) != frames:
        raise InputError(f"{path} has {len(stamps)} times for {frames} frames: make them agree, or remove it")
    return stamps


def _stamp_from(text: str) -> int:
    """KITTI's raw sequences give a date and time, and its odometry ones seconds from the start."""
    if ":" in text:
        return int(np.datetime64(text, "ns").astype(int))
    return FIRST_STAMP + round(float(text) * 1e9)


def _messages(stamp: int, paths: tuple[Path, ...], calibration: CalibrationFile | None) -> dict[str, Message]:
    pictures = [read_picture(path) for path in paths]
    if any(picture.dtype != np.uint8 for picture in pictures):
        pictures = as_rgb(*pictures)
    if calibration is None:
        return {"/pano/image": Builder(BagTypes(), stamp, PANO_FRAME).image(pictures[0])}
    left, right = pictures
    height, width = left.shape[:2]
    rig = StereoRig.from_projections(calibration.left, calibration.right, width, height)
    build = Builder(BagTypes(), stamp, STEREO_FRAME)
    return {
        "/stereo/left/camera_info": build.camera_info(rig.camera),
        "/stereo/right/camera_info": build.camera_info(rig.right_camera, -rig.baseline),
        "/stereo/left/image_rect": build.image(left),
        "/stereo/right/image_rect": build.image(right),
    }
