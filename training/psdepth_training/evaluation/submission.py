"""Disparities as the benchmarks' servers want them."""

import os
from pathlib import Path

import cv2
import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.pictures.files import write_pfm

from ..datasets.items import StereoItem
from ..datasets.stereo import PNG_DISPARITY

KITTI_FOLDERS = {"kitti2015": "disp_0", "kitti2012": "."}
KINDS = ("middlebury", *KITTI_FOLDERS)
METHOD = "PSDEPTH"


def write_submission(kind: str, folder: OutputFolder, item: StereoItem, disparity: np.ndarray, seconds: float) -> None:
    if kind == "middlebury":
        scene = Path(os.path.normpath(item.picture.absolute())).parent
        place = Path("submission", kind, scene.parent.name, scene.name)
        with folder.writing(f"{place}/disp0{METHOD}.pfm") as path:
            write_pfm(path, disparity)
        folder.write(f"{place}/time{METHOD}.txt", f"{seconds:.4f}\n")
    else:
        # KITTI's two splits share their file names, and it reads 0 as "no estimate".
        place = Path("submission", kind, item.name.partition("/")[0], KITTI_FOLDERS[kind])
        stored = (disparity / PNG_DISPARITY).round().clip(1, 0xFFFF).astype(np.uint16)
        folder.write(f"{place}/{item.picture.name}", cv2.imencode(".png", stored)[1].tobytes())
