"""psdepth stereo and psdepth pano: picture files in, result files out."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.geometry.clouds import write_ply
from depth_core.geometry.planes import Planes
from depth_core.pictures.files import read_picture, write_pfm, write_picture
from hsm_stereo_ros.frame import StereoFrame
from hsm_stereo_ros.pipeline import StereoPipeline
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.calibration_files import read_calibration
from hsm_stereo_ros.rig.pair import StereoPair, as_pair
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.panorama import Panorama
from pano_depth_ros.pipeline import PanoPipeline
from pano_depth_ros.settings import PanoNodeSettings

from ..arguments.settings import given_settings

PAIR_FILES = ("disparity.pfm", "preview.png")
METRIC_FILES = ("depth.pfm", "cloud.ply")
PANORAMA_FILES = ("range.pfm", "planes.json", "cloud.ply", "preview.png")

Writer = Callable[[Path], object]


def stereo(options: Namespace) -> None:
    names = PAIR_FILES + METRIC_FILES if options.calib else PAIR_FILES
    folder = _output_folder(options.output, names, [options.left, options.right])
    frame = _matched(*_read_pair(options))
    writers: dict[str, Writer] = {
        "disparity.pfm": lambda path: write_pfm(path, frame.result.disparity),
        "preview.png": lambda path: write_picture(path, frame.preview()),
    }
    if options.calib:
        cloud = frame.cloud()  # If it does not fit in memory, the earlier results stay.
        writers["depth.pfm"] = lambda path: write_pfm(path, frame.distance)
        writers["cloud.ply"] = lambda path: write_ply(path, cloud)
    _write(folder, writers, outdated=PAIR_FILES + METRIC_FILES)
    print(f"{frame.density:.0%} of the pixels are valid")


def pano(options: Namespace) -> None:
    folder = _output_folder(options.output, PANORAMA_FILES, [options.image])
    settings = PanoNodeSettings.checked(**given_settings(options, PanoNodeSettings))
    panorama = Panorama.checked(read_picture(options.image), options.up and np.array(options.up))
    frame = PanoPipeline(settings).process(panorama, settings)
    planes = _planes_json(frame.planes)
    cloud = frame.cloud()
    writers: dict[str, Writer] = {
        "range.pfm": lambda path: write_pfm(path, frame.distance),
        "planes.json": lambda path: path.write_text(planes),
        "cloud.ply": lambda path: write_ply(path, cloud),
        "preview.png": lambda path: write_picture(path, frame.preview()),
    }
    _write(folder, writers, outdated=PANORAMA_FILES)
    if frame.result.fault:
        print(f"warning: {frame.result.fault}", file=sys.stderr)
    print(f"{frame.density:.0%} of the pixels are valid, with {len(frame.planes)} planes")


def _read_pair(options: Namespace) -> tuple[StereoPair, StereoNodeSettings]:
    """A calibration file may give the search range too."""
    pictures = read_picture(options.left), read_picture(options.right)
    left, right = as_pair(*pictures)
    height, width = left.shape[:2]
    given = given_settings(options, StereoNodeSettings)
    if options.calib:
        calibration = read_calibration(options.calib, colour=pictures[0].ndim == 3)
        rig = StereoRig.from_projections(calibration.left, calibration.right, width, height)
        given.setdefault("max_disparity", calibration.max_disparity)
    else:
        rig = StereoRig.uncalibrated(width, height, least_shift=options.min_disparity or 0)
    return StereoPair(left, right, rig), StereoNodeSettings.checked(**given)


def _matched(pair: StereoPair, settings: StereoNodeSettings) -> StereoFrame:
    """A node corrects drift from the next frame on. Here the same pair serves as the next."""
    pipeline = StereoPipeline(settings)
    frame = pipeline.process(pair, settings)
    pipeline.review(frame)
    if drift := pipeline.drift_corrector.drift:
        width = pair.rig.camera.width
        if advice := drift.advice(width):
            print(f"warning: {advice}", file=sys.stderr)
        if settings.correct_drift and drift.is_worth_correcting(width):
            frame = pipeline.process(pair, settings)
    return frame


def _planes_json(planes: Planes) -> str:
    records = [
        {
            "id": plane.id,
            "kind": plane.kind.name.lower(),
            "equation": np.round(plane.equation, 6).tolist(),
            "area": round(plane.area, 4),
            "outline": np.round(plane.outline, 4).tolist(),
        }
        for plane in planes
    ]
    return json.dumps(records, indent=1) + "\n"


def _output_folder(path: Path, names: Sequence[str], inputs: Sequence[Path]) -> OutputFolder:
    # The two commands share the names of their cloud and preview, and so each may replace the other's.
    folder = OutputFolder(path, "stereo or pano")
    folder.check(names, inputs)
    return folder


def _write(folder: OutputFolder, writers: Mapping[str, Writer], outdated: Sequence[str]) -> None:
    folder.clear(outdated)
    for name, write in writers.items():
        with folder.writing(name) as scratch:
            write(scratch)
    print(f"wrote {', '.join(writers)} to {folder.path}")
