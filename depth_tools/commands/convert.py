"""psdepth convert: a KITTI sequence, or a folder of pairs or of panoramas, as a bag."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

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

from ..bag.recording import natural_order

# The two views' folders, and whether KITTI's calibration calls them its colour pair.
PAIR_FOLDERS = [
    ("left", "right", True),
    ("image_2", "image_3", True),
    ("image_02/data", "image_03/data", True),
    ("image_0", "image_1", False),
    ("image_00/data", "image_01/data", False),
]
FIRST_STAMP = 1_000_000_000  # ROS takes a stamp of zero for "none".


def convert(options: Namespace) -> None:
    folder: Path = options.folder
    if not 0 < options.rate < 1e6:
        raise InputError(f"--rate must be above 0, not {options.rate}")
    pair = next((names for names in PAIR_FOLDERS if (folder / names[0]).is_dir()), None)
    views = [_pictures(folder / name) for name in (pair[:2] if pair else ["."])]
    if not views[0]:
        raise InputError(
            f"{folder} has no panoramas, no left/ and right/, and is not a KITTI sequence with image_0/ or image_2/"
        )
    if len(views[0]) != len(views[-1]):
        raise InputError(f"{folder} has {len(views[0])} left pictures but {len(views[1])} right ones")
    calibration = _calibration(folder, options.calib, pair[2]) if pair else None
    frames = zip(_stamps(folder, views[0], options.rate), *views, strict=True)
    for _ in _messages(FIRST_STAMP, [paths[0] for paths in views], calibration):
        pass  # A calibration that does not fit is refused before anything is written.
    with BagWriter(options.output) as bag:
        base = Builder(BagTypes(), FIRST_STAMP, "base_link")
        mount = base.transform("stereo_left_optical", OPTICAL_TO_BODY) if pair else base.transform("pano", np.eye(3))
        for index, (stamp, *paths) in enumerate(tqdm(frames, total=len(views[0]), unit="frame", disable=None)):
            if index == 0:
                bag.write("/tf_static", base.make("tf2_msgs/TFMessage", transforms=[mount]), stamp)
            for topic, message in _messages(stamp, paths, calibration):
                bag.write(topic, message, stamp)
    print(f"wrote {len(views[0])} frames to {options.output}")


def _pictures(folder: Path) -> list[Path]:
    return sorted(
        (path for path in folder.iterdir() if path.suffix.lower() in (".png", ".jpg", ".jpeg") and path.name[0] != "."),
        key=natural_order,
    )


def _calibration(folder: Path, given: list[Path] | None, colour: bool) -> CalibrationFile:
    usual = [
        path for path in (folder / "calib.txt", folder.absolute().parent / "calib_cam_to_cam.txt") if path.is_file()
    ]
    if not given and not usual:
        raise InputError(f"{folder} has no calib.txt: name the calibration with --calib")
    return read_calibration(given or usual[:1], colour)


def _stamps(folder: Path, pictures: list[Path], rate: float) -> list[int]:
    """From KITTI's times.txt or timestamps.txt if there is one, and otherwise from the rate."""
    path = (
        next(
            (path for path in (folder / "times.txt", pictures[0].parents[1] / "timestamps.txt") if path.is_file()), None
        )
        if pictures[0].parent != folder
        else None
    )
    if path is None:
        return [FIRST_STAMP + round(index * 1e9 / rate) for index in range(len(pictures))]
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
        stamps = [
            int(np.datetime64(line, "ns").astype(int)) if ":" in line else FIRST_STAMP + round(float(line) * 1e9)
            for line in lines
        ]
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} must hold one time on each line: {error}") from error
    if len(stamps) != len(pictures):
        raise InputError(f"{path} has {len(stamps)} times for {len(pictures)} frames: make them agree, or remove it")
    return stamps


def _messages(stamp: int, paths: list[Path], calibration: CalibrationFile | None) -> Iterator[tuple[str, Message]]:
    pictures = [read_picture(path) for path in paths]
    if any(picture.dtype != np.uint8 for picture in pictures):
        pictures = as_rgb(*pictures)
    if calibration is None:
        yield "/pano/image", Builder(BagTypes(), stamp, "pano").image(pictures[0])
        return
    build = Builder(BagTypes(), stamp, "stereo_left_optical")
    rig = StereoRig.from_projections(calibration.left, calibration.right, pictures[0].shape[1], pictures[0].shape[0])
    yield "/stereo/left/camera_info", build.camera_info(rig.camera)
    yield (
        "/stereo/right/camera_info",
        build.camera_info(replace(rig.camera, cx=rig.camera.cx - rig.principal_shift), -rig.baseline),
    )
    for side, picture in zip(("left", "right"), pictures, strict=True):
        yield f"/stereo/{side}/image_rect", build.image(picture)
