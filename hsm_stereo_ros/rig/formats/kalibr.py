"""Kalibr's camchain, and EuRoC's sensor.yaml, which describes a camera in the same words."""

import numpy as np

from depth_core.errors import InputError

from ..calibration import Calibration
from ..lens import Lens, intrinsic_matrix, is_rotation
from ..rectification import RawRig
from .fields import Fields


def is_camchain(fields: Fields) -> bool:
    return isinstance(camera := fields.values.get("cam0"), dict) and "intrinsics" in camera


def is_euroc(fields: Fields) -> bool:
    return "t_bs" in fields and "intrinsics" in fields


def camchain(fields: Fields) -> Calibration:
    if "cam1" not in fields:
        raise InputError(f"{fields.path} is Kalibr's camchain of one camera: calibrate both together")
    first, second = fields.section("cam0"), fields.section("cam1")
    if "t_cn_cnm1" not in second and "t_imu_cam" in second:
        between = _between(first, second, "t_imu_cam")
    elif "t_cn_cnm1" not in second and "t_cam_imu" in second:
        between = _pose(second, "t_cam_imu") @ np.linalg.inv(_pose(first, "t_cam_imu"))
    else:
        between = _pose(second, "t_cn_cnm1")
    return _rig(first, second, between, "distortion_coeffs").left_first().calibration()


def euroc(left: Fields, right: Fields) -> Calibration:
    return _rig(left, right, _between(left, right, "t_bs"), "distortion_coefficients").calibration()


def _pose(camera: Fields, key: str) -> np.ndarray:
    pose = camera.matrix(key, 4, 4)
    if not is_rotation(pose[:3, :3]) or pose[3].tolist() != [0, 0, 0, 1]:
        raise InputError(f"{key} in {camera.path} is not a rotation and a translation, row by row: correct it")
    return pose


def _between(first: Fields, second: Fields, key: str) -> np.ndarray:
    """From the first camera to the second, where `key` takes each to one body."""
    return np.linalg.solve(_pose(second, key), _pose(first, key))


def _rig(first: Fields, second: Fields, between: np.ndarray, distortion_key: str) -> RawRig:
    size = first.size("resolution")
    if second.size("resolution") != size:
        raise InputError(f"the cameras in {second.path} differ in resolution: both must give one size")
    return RawRig(_lens(first, distortion_key), _lens(second, distortion_key), between[:3, :3], between[:3, 3], size)


def _lens(camera: Fields, distortion_key: str) -> Lens:
    if (model := camera.word("camera_model", "pinhole")) != "pinhole":
        raise InputError(
            f"{camera.path} has Kalibr's {model!r} camera model: calibrate with pinhole-radtan or pinhole-equi"
        )
    distortion = camera.numbers(distortion_key, 0, 1, 4, 5, 8)
    return Lens(intrinsic_matrix(*camera.numbers("intrinsics", 4)), distortion, camera.word("distortion_model", "?"))
