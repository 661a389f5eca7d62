"""Disparities as the benchmarks' servers want them."""

from pathlib import Path

import cv2
import numpy as np

from depth_core.pictures import write_pfm

from ..datasets.items import StereoItem

KITTI_FOLDERS = {"kitti2015": "disp_0", "kitti2012": "."}
KINDS = ("middlebury", *KITTI_FOLDERS)
METHOD = "PSDEPTH"


def write_submission(kind: str, folder: Path, item: StereoItem, disparity: np.ndarray, seconds: float) -> None:
    if kind == "middlebury":
        scene = item.picture.absolute().parent
        folder = folder / scene.parent.name / scene.name
        folder.mkdir(parents=True, exist_ok=True)
        write_pfm(folder / f"disp0{METHOD}.pfm", disparity)
        (folder / f"time{METHOD}.txt").write_text(f"{seconds:.4f}\n")
    else:
        # KITTI's two splits share their file names, and it reads 0 as "no estimate".
        folder = folder / item.name.partition("/")[0] / KITTI_FOLDERS[kind]
        folder.mkdir(parents=True, exist_ok=True)
        stored = (256 * disparity).round().clip(1, 0xFFFF).astype(np.uint16)
        (folder / item.picture.name).write_bytes(cv2.imencode(".png", stored)[1].tobytes())
