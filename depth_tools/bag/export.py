"""Frames with ground truth, as the plain folders that `psdepth train` reads."""

import json

import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.pictures.files import encoded, write_pfm

from .estimation import Answer


def export_sample(
    folder: OutputFolder, sample: str, answer: Answer, truth: np.ndarray, camera_height: float | None
) -> None:
    if answer.rig:
        shift = answer.rig.camera.fx * answer.rig.baseline / truth + answer.rig.principal_shift
        with folder.writing(f"{sample}/disparity.pfm") as path:
            write_pfm(path, shift)
    else:
        with folder.writing(f"{sample}/depth.pfm") as path:
            write_pfm(path, truth)
        folder.write(f"{sample}/meta.json", json.dumps({"camera_height_m": camera_height}))
    # The picture that a sample is found by comes last, so that an interrupted one is not found at all.
    for name, view in reversed(list(zip(("left", "right") if answer.rig else ("rgb",), answer.views, strict=True))):
        folder.write(f"{sample}/{name}.png", encoded(view, ".png"))
