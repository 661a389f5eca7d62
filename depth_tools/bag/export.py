"""Frames with ground truth, as the plain folders that `psdepth train` reads."""

import json

import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.pictures.files import encoded, write_pfm

from .processors import FrameResult


def export_sample(
    folder: OutputFolder, sample: str, result: FrameResult, truth: np.ndarray, camera_height: float | None
) -> None:
    """The picture that a sample is found by comes last, so that an interrupted one is not found at all."""
    if result.rig:
        left, right = result.views
        with folder.writing(f"{sample}/disparity.pfm") as path:
            write_pfm(path, result.rig.shift_at(truth))
        folder.write(f"{sample}/right.png", encoded(right, ".png"))
        folder.write(f"{sample}/left.png", encoded(left, ".png"))
    else:
        with folder.writing(f"{sample}/depth.pfm") as path:
            write_pfm(path, truth)
        folder.write(f"{sample}/meta.json", json.dumps({"camera_height_m": camera_height}))
        folder.write(f"{sample}/rgb.png", encoded(result.views[0], ".png"))
