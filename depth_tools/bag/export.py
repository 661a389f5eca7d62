"""Frames with ground truth, as the plain folders that `psdepth train` reads."""

import json
from pathlib import Path

import numpy as np

from depth_core.pictures import write_pfm, write_picture

from .answers import Answer


def export_sample(folder: Path, answer: Answer, truth: np.ndarray, camera_height: float | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if answer.rig:
        write_pfm(
            folder / "disparity.pfm", answer.rig.camera.fx * answer.rig.baseline / truth + answer.rig.principal_shift
        )
    else:
        write_pfm(folder / "depth.pfm", truth)
        (folder / "meta.json").write_text(json.dumps({"camera_height_m": camera_height}))
    # The picture that a sample is found by comes last, so that an interrupted one is not found at all.
    for name, view in reversed(list(zip(("left", "right") if answer.rig else ("rgb",), answer.views, strict=True))):
        write_picture(folder / f"{name}.png", view)
