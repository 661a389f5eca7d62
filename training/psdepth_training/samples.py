"""Training samples, and the plain folders that hold them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from depth_core.files import atomic_path
from depth_core.pictures import read_picture, write_picture

JPEG_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


@dataclass(frozen=True)
class StereoSample:
    left: np.ndarray  # H×W×3 uint8
    right: np.ndarray
    disparity: np.ndarray  # H×W pixels, NaN where unknown

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        write_picture(folder / "left.jpg", self.left, JPEG_QUALITY)
        write_picture(folder / "right.jpg", self.right, JPEG_QUALITY)
        with atomic_path(folder / "disparity.npy") as scratch:
            np.save(scratch, self.disparity.astype(np.float32))

    @classmethod
    def load(cls, folder: Path) -> "StereoSample":
        return cls(
            read_picture(folder / "left.jpg"), read_picture(folder / "right.jpg"), np.load(folder / "disparity.npy")
        )


@dataclass(frozen=True)
class PanoSample:
    rgb: np.ndarray  # H×2H×3 uint8
    range: np.ndarray  # metres; +Inf for sky, NaN where unknown
    normals: np.ndarray  # unit, towards the camera
    planes: np.ndarray  # instance labels; 0 is none
    camera_height: float

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        write_picture(folder / "rgb.jpg", self.rgb, JPEG_QUALITY)
        with atomic_path(folder / "truth.npz") as scratch:
            normals = self.normals.astype(np.float16)
            np.savez(scratch, range=self.range, normals=normals, planes=self.planes, camera_height=self.camera_height)

    @classmethod
    def load(cls, folder: Path) -> "PanoSample":
        with np.load(folder / "truth.npz") as truth:
            normals, height = truth["normals"].astype(np.float32), float(truth["camera_height"])
            return cls(read_picture(folder / "rgb.jpg"), truth["range"], normals, truth["planes"], height)
