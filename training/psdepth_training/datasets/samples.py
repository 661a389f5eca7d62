"""Training and evaluation samples, and how rendered ones are stored."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from depth_core.files.output_folder import OutputFolder
from depth_core.pictures.files import encoded
from hsm_stereo_ros.rig.calibration import StereoRig

SceneStyle = Literal[
    "plain", "busy", "fitted", "robot", "city", "banked-city", "halls", "car-parks", "shadowless", "homes", "streets"
]
JPEG_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


@dataclass(frozen=True)
class StereoSample:
    left: np.ndarray  # H×W×3 uint8
    right: np.ndarray
    disparity: np.ndarray  # H×W float32 xL − xR, NaN where unknown
    visible: np.ndarray | None = None  # H×W bool: not occluded in the right view
    rig: StereoRig | None = None
    max_disparity: int | None = None  # the range that its benchmark searches

    def save(self, folder: OutputFolder, name: str) -> None:
        folder.write(f"{name}/left.jpg", encoded(self.left, ".jpg", JPEG_QUALITY))
        folder.write(f"{name}/right.jpg", encoded(self.right, ".jpg", JPEG_QUALITY))
        if self.rig:
            folder.write(f"{name}/calib.txt", _middlebury_calibration(self.rig))
        with folder.writing(f"{name}/disparity.npy") as scratch:
            np.save(scratch, self.disparity.astype(np.float32))


def _middlebury_calibration(rig: StereoRig) -> str:
    cameras = [
        f"cam{side}=[{camera.fx} 0 {camera.cx}; 0 {camera.fy} {camera.cy}; 0 0 1]"
        for side, camera in enumerate([rig.camera, rig.right_camera])
    ]
    sizes = [f"width={rig.camera.width}", f"height={rig.camera.height}"]
    return "\n".join([*cameras, f"doffs={-rig.principal_shift}", f"baseline={1000 * rig.baseline}", *sizes, ""])


@dataclass(frozen=True)
class PanoTruth:
    """What is missing here, annotation derives from the range. The maps may differ in size."""

    range: np.ndarray  # float32 metres; +Inf for sky, NaN where unknown
    normals: np.ndarray | None = None  # unit, towards the camera; zero where unknown
    planes: np.ndarray | None = None  # instance labels; 0 is none
    camera_height: float | None = None


@dataclass(frozen=True)
class PanoSample:
    rgb: np.ndarray  # H×2H×3 uint8
    truth: PanoTruth

    def save(self, folder: OutputFolder, name: str) -> None:
        folder.write(f"{name}/rgb.jpg", encoded(self.rgb, ".jpg", JPEG_QUALITY))
        arrays = {
            key: np.asarray(value, np.float16 if key == "normals" else None)
            for key, value in vars(self.truth).items()
            if value is not None
        }
        with folder.writing(f"{name}/truth.npz") as scratch:
            np.savez(scratch, **arrays)  # type: ignore[arg-type]
