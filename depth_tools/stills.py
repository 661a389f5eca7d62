"""psdepth stereo and psdepth pano: picture files in, result files out."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from depth_core.cameras import UP
from depth_core.clouds import write_ply
from depth_core.output_folder import OutputFolder
from depth_core.pictures import read_picture, write_pfm, write_picture
from depth_core.pipeline import refusal_for
from depth_core.planes import Planes
from depth_core.settings import CheckSettings, Group
from hsm_stereo_ros.calibration import StereoRig
from hsm_stereo_ros.calibration_files import read_calibration
from hsm_stereo_ros.drift import measure_drift
from hsm_stereo_ros.estimator import StereoEstimator, as_pair
from hsm_stereo_ros.frame import StereoFrame, disparity_preview, fault_of, reaching_infinity
from hsm_stereo_ros.settings import DriftSettings, StereoSettings
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.frame import PanoFrame, as_panorama
from pano_depth_ros.settings import PanoSettings

from .options import given_settings

PAIR_FILES = ("disparity.pfm", "preview.png")
METRIC_FILES = ("depth.pfm", "cloud.ply")
PANORAMA_FILES = ("range.pfm", "planes.json", "cloud.ply", "preview.png")
WRITERS: dict[str, Callable[[Path, Any], object]] = {
    ".pfm": write_pfm,
    ".png": write_picture,
    ".ply": write_ply,
    ".json": lambda path, content: path.write_text(json.dumps(content, indent=1) + "\n"),
}


def stereo(options: Namespace) -> None:
    names = PAIR_FILES + METRIC_FILES if options.calib else PAIR_FILES
    folder = _output_folder(options.output, names, [options.left, options.right])
    pictures = read_picture(options.left), read_picture(options.right)
    left, right = as_pair(*pictures)
    settings, corrects = given_settings(options, StereoSettings), _switches(options, DriftSettings).correct_drift
    if options.calib:
        calibration = read_calibration(options.calib, colour=pictures[0].ndim == 3)
        rig = StereoRig.from_projections(calibration.left, calibration.right, left.shape[1], left.shape[0])
        estimator = reaching_infinity(StereoEstimator(**{"max_disparity": calibration.max_disparity} | settings), rig)
    else:
        rig, estimator = None, StereoEstimator(**settings)
    result = estimator(left, right)
    _check(options, lambda: fault_of(left, right, result, rig.principal_shift if rig else result.min_disparity))
    if drift := measure_drift(left, right, result.disparity):
        if corrects and drift.is_worth_correcting(left.shape[1]):
            result = estimator(left, drift.undone(right))
        if advice := drift.advice(left.shape[1]):
            print(f"warning: {advice}", file=sys.stderr)
    frame = rig and StereoFrame(left, right, result, rig)
    metric = {"depth.pfm": frame.depth, "cloud.ply": frame.cloud()} if frame else {}
    outputs = {"disparity.pfm": result.disparity, "preview.png": disparity_preview(result)} | metric
    _write(folder, outputs, PAIR_FILES + METRIC_FILES)
    print(f"{result.valid.mean():.0%} of the pixels are valid")


def pano(options: Namespace) -> None:
    folder = _output_folder(options.output, PANORAMA_FILES, [options.image])
    estimator = PanoEstimator(**given_settings(options, PanoSettings))
    frame = PanoFrame.measure(estimator, as_panorama(read_picture(options.image)), np.array(options.up or UP))
    _check(options, frame.fault)
    outputs = {
        "range.pfm": frame.result.kept_range,
        "planes.json": _records(frame.planes),
        "cloud.ply": frame.cloud(),
        "preview.png": frame.preview(),
    }
    _write(folder, outputs, PANORAMA_FILES)
    print(f"{frame.density:.0%} of the pixels are valid, with {len(frame.planes)} planes")


def _switches(options: Namespace, group: type[Group]) -> Group:
    return group.checked(**given_settings(options, group))


def _check(options: Namespace, find_fault: Callable[[], str]) -> None:
    if _switches(options, CheckSettings).check_pictures and (fault := find_fault()):
        raise refusal_for(fault)


def _records(planes: Planes) -> list[dict[str, Any]]:
    return [
        {
            "id": plane.id,
            "kind": plane.kind.name.lower(),
            "equation": np.round(plane.equation, 6).tolist(),
            "area": round(plane.area, 4),
            "outline": np.round(plane.outline, 4).tolist(),
        }
        for plane in planes
    ]


def _output_folder(path: Path, names: Sequence[str], inputs: Sequence[Path]) -> OutputFolder:
    # The two commands share the names of their cloud and preview, and so each may replace the other's.
    folder = OutputFolder(path, "stereo or pano")
    folder.check(names, inputs)
    return folder


def _write(folder: OutputFolder, outputs: Mapping[str, Any], outdated: Sequence[str]) -> None:
    folder.clear(outdated)
    for name, content in outputs.items():
        with folder.writing(name) as scratch:
            WRITERS[scratch.suffix](scratch, content)
    print(f"wrote {', '.join(outputs)} to {folder.path}")
