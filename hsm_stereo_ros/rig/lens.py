"""A raw camera: how its lens bends rays, and how rectifying turns it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

# The names that ROS, Kalibr and EuRoC give the models. OpenCV tells plumb-bob from rational by the count of numbers.
POLYNOMIAL = ("plumb_bob", "rational_polynomial", "radtan", "radial-tangential", "none", "")
EQUIDISTANT = ("equidistant", "equi", "fisheye", "kannala_brandt")
POLYNOMIAL_TERMS, EQUIDISTANT_TERMS = 14, 4
ROTATION_TOLERANCE = 0.01  # of a matrix that was printed with few digits
STRAIGHT_AHEAD = np.zeros(3)
WIDEST_RAY = np.radians(85)
INVERSION_ROUNDS = 30
INVERSION_TOLERANCE = 0.01  # pixels


def is_rotation(matrix: np.ndarray) -> bool:
    return bool(
        np.abs(matrix).max() < 2
        and np.allclose(matrix @ matrix.T, np.eye(3), atol=ROTATION_TOLERANCE)
        and np.linalg.det(matrix) > 0
    )


def intrinsic_matrix(fx: float, fy: float, cx: float, cy: float) -> np.ndarray:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)


@dataclass(frozen=True, eq=False)
class Lens:
    matrix: np.ndarray  # K
    distortion: np.ndarray  # D
    model: str
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))  # R: from its axes to the rectified camera's

    @property
    def is_equidistant(self) -> bool:
        return self.model in EQUIDISTANT

    @property
    def is_ideal(self) -> bool:
        return not (self.is_equidistant or self.distortion.any())

    @property
    def fault(self) -> str:
        """Why its pictures cannot be rectified, or nothing."""
        if self.model not in POLYNOMIAL + EQUIDISTANT:
            return (
                f"the distortion model {self.model!r} is unknown: "
                "calibrate with plumb_bob, rational_polynomial or equidistant"
            )
        if not np.isfinite(self.distortion).all() or self.distortion[self._term_count :].any():
            return f"D = {self.distortion.tolist()} does not fit the {self.model} model: correct one of them"
        if not np.isfinite(self.matrix).all() or min(self.matrix[0, 0], self.matrix[1, 1]) <= 0:
            return f"K = {self.matrix.ravel().tolist()} is not a camera matrix: run a stereo calibration"
        if not is_rotation(self.rotation):
            return f"R = {self.rotation.ravel().tolist()} is not a rotation: run a stereo calibration"
        return ""

    def rectified_points(self, points: np.ndarray, rectified: np.ndarray) -> np.ndarray:
        """N×2 raw pixels, in the camera whose 3×3 matrix is `rectified`. NaN where the model has no such ray."""
        # OpenCV's own inversion stops after five rounds, pixels short in the corners of a wide lens.
        undistort = cv2.fisheye.undistortPoints if self.is_equidistant else cv2.undistortPoints
        plane = undistort(points[:, None].astype(float), self.matrix, self._terms)[:, 0]
        for _ in range(INVERSION_ROUNDS):
            here = self._pixels_of(plane)
            miss = np.linalg.norm(here - points, axis=1)
            if not (miss > INVERSION_TOLERANCE).any():
                break
            step = 1e-6
            slopes = np.stack([(self._pixels_of(plane + step * axis) - here) / step for axis in np.eye(2)], 2)
            plane = plane - (np.linalg.pinv(np.nan_to_num(slopes)) @ (here - points)[..., None])[..., 0]
        pixels = np.column_stack([plane, np.ones(len(plane))]) @ (rectified @ self.rotation).T
        return np.where(miss[:, None] <= INVERSION_TOLERANCE, pixels[:, :2] / pixels[:, 2:], np.nan)

    def source_map(self, rectified: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """The raw column and row of each rectified pixel."""
        build = cv2.fisheye.initUndistortRectifyMap if self.is_equidistant else cv2.initUndistortRectifyMap
        columns, rows = build(self.matrix, self._terms, self.rotation, rectified, size, cv2.CV_32FC1)
        return columns, rows

    def widest_angle(self) -> float:
        """From the axis. Beyond it the polynomial turns back, and would show one part of the picture twice."""
        angles = np.linspace(0, WIDEST_RAY, 200)
        columns = self._pixels_of(np.column_stack([np.tan(angles), 0 * angles]))[:, 0]
        return float(angles[np.argmin(np.append(np.diff(columns) > 0, False))])

    @property
    def _term_count(self) -> int:
        return EQUIDISTANT_TERMS if self.is_equidistant else POLYNOMIAL_TERMS

    @property
    def _terms(self) -> np.ndarray:
        return np.append(self.distortion, np.zeros(self._term_count))[: self._term_count]

    def _pixels_of(self, plane: np.ndarray) -> np.ndarray:
        """Of N×2 points on the plane z = 1."""
        project = cv2.fisheye.projectPoints if self.is_equidistant else cv2.projectPoints
        rays = np.column_stack([plane, np.ones(len(plane))])[:, None]
        return np.asarray(project(rays, STRAIGHT_AHEAD, STRAIGHT_AHEAD, self.matrix, self._terms)[0]).reshape(-1, 2)
