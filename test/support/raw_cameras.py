"""Raw stereo cameras before a wall, and their calibrations in each format. It shares no code with the product."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import yaml
from scenes import BASELINE, CAMERA, texture
from scipy.spatial.transform import Rotation

WALL_TEXTURE = texture(1000, 1400, 3)
TEXELS_PER_METRE = 200


def bent(x, y, model, d):
    """Where a lens puts a point of the plane z = 1."""
    r2 = x * x + y * y
    if model == "equidistant":
        angle = np.arctan(np.sqrt(r2 + 1e-18))
        factor = angle * np.polyval([*d[::-1], 1], angle**2) / np.sqrt(r2 + 1e-18)
        return x * factor, y * factor
    k1, k2, p1, p2, k3, k4, k5, k6 = np.append(d, np.zeros(8))[:8]
    factor = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
    return x * factor + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * factor + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y


@dataclass(frozen=True)
class RawCameras:
    """The left lens is at the origin, the right one on the x axis, and the wall at z = 2 m."""

    model: str
    d: tuple
    size: tuple = (CAMERA.width, CAMERA.height)
    degrees: tuple = ((0.8, 2.0, -1.0), (-0.6, -0.5, 0.7))  # each camera's turn, as a rotation vector
    focal_length: float = 400
    rectified_focal_length: float = 430

    def k(self, side):
        f, (width, height) = self.focal_length + 6 * side, self.size
        return np.array([[f, 0, width / 2 + 5 - 12 * side], [0, f + 1, height / 2 - 3 + 7 * side], [0, 0, 1]])

    def r(self, side):
        """From the raw camera's axes to the wall's."""
        return Rotation.from_rotvec(self.degrees[side], degrees=True).as_matrix()

    def p(self, side):
        f, (width, height) = self.rectified_focal_length, self.size
        return np.array([[f, 0, width / 2, -f * BASELINE * side], [0, f, height / 2, 0], [0, 0, 1, 0]])

    def left_to_right(self):
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = self.r(1).T @ self.r(0), self.r(1).T @ [-BASELINE, 0, 0]
        return pose

    @cache  # noqa: B019
    def pictures(self):
        return [self._photograph(side, self.k(side), self.model, self.d, self.r(side)) for side in (0, 1)]

    def rectified(self):
        return [self._photograph(side, self.p(side), "plumb_bob", (), np.eye(3)) for side in (0, 1)]

    def _photograph(self, side, k, model, d, turn):
        row, column = np.mgrid[: self.size[1], : self.size[0]]
        wanted = np.array([(column - k[0, 2]) / k[0, 0], (row - k[1, 2]) / k[1, 1]])
        plane = wanted.copy()
        for _ in range(25):
            plane += wanted - bent(*plane, model, d)
        x, y, z = np.tensordot(turn, [*plane, np.ones_like(plane[0])], 1)
        across, down = TEXELS_PER_METRE * (2 * x / z + BASELINE * side) + 700, TEXELS_PER_METRE * 2 * y / z + 500
        return cv2.remap(WALL_TEXTURE, np.float32(across), np.float32(down), cv2.INTER_CUBIC)

    def info_fields(self, side):
        matrices = {"k": self.k(side), "d": np.array(self.d, float), "r": self.r(side), "p": self.p(side)}
        size = {"width": self.size[0], "height": self.size[1], "distortion_model": self.model}
        return size | {name: matrix.ravel() for name, matrix in matrices.items()}

    def frame(self, left, right):
        def make(build):
            messages = {}
            for side, name in enumerate(("left", "right")):
                info = build.make("sensor_msgs/CameraInfo", header=build.header, **self.info_fields(side))
                messages |= {f"{name}/camera_info": info, f"{name}/image_rect": build.image((left, right)[side])}
            return messages

        return make

    def ros(self):
        def one(side):
            names = "camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix"
            fields = self.info_fields(side)
            content = {name: {"data": fields[key].tolist()} for name, key in zip(names, "kdrp", strict=True)}
            return _yaml(content, image_width=self.size[0], image_height=self.size[1], distortion_model=self.model)

        return [one(0), one(1)]

    def rtabmap(self):
        return ["%YAML:1.0\n---\n" + text for text in self.ros()]

    def echo(self):
        def one(side):
            content = {name: np.asarray(value).tolist() for name, value in self.info_fields(side).items()}
            roi = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
            return 2 * (yaml.dump(content | {"header": {"frame_id": "camera"}, "binning_x": 0, "roi": roi}) + "---\n")

        return [one(0), one(1)]

    def opencv(self, suffix=".yml"):
        """The two files of OpenCV's sample."""
        d, pose = np.array([self.d], float), self.left_to_right()
        model = {"distortion_model": self.model} if len(self.d) == 4 else {}
        rectified = {"R1": self.r(0), "R2": self.r(1), "P1": self.p(0), "P2": self.p(1)}
        return [
            file_storage(suffix, M1=self.k(0), D1=d, M2=self.k(1), D2=d, **model),
            file_storage(suffix, R=pose[:3, :3], T=pose[:3, 3:], **rectified),
        ]

    def opencv_xml(self):
        """Only what stereoCalibrate gives, under its own names."""
        d, pose = np.array([self.d], float), self.left_to_right()
        lenses = {"cameraMatrix1": self.k(0), "distCoeffs1": d, "cameraMatrix2": self.k(1), "distCoeffs2": d}
        return [file_storage(".xml", **lenses, R=pose[:3, :3], T=pose[:3, 3:], distortion_model=self.model)]

    def kalibr(self):
        first, second = (self._described(side, "distortion_coeffs", "radtan") for side in (0, 1))
        return [_yaml({"cam0": first, "cam1": second | {"T_cn_cnm1": self.left_to_right().tolist()}})]

    def euroc(self):
        body = np.array([[0, -1, 0, 0.2], [1, 0, 0, 0.3], [0, 0, 1, -0.1], [0, 0, 0, 1]])
        poses = body, body @ np.linalg.inv(self.left_to_right())
        return [
            "%YAML:1.0\n"
            + _yaml(
                self._described(side, "distortion_coefficients", "radial-tangential"),
                T_BS={"cols": 4, "rows": 4, "data": poses[side].ravel().tolist()},
            )
            for side in (0, 1)
        ]

    def zed(self):
        """Its size must be 672×376."""
        pose, lines = self.left_to_right(), []
        names = (
            ("k1", "k2", "k3", "k4")
            if self.model == "equidistant"
            else ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
        )
        terms = [f"{name}={value}" for name, value in zip(names, self.d, strict=False)]
        for side, name in enumerate(("LEFT", "RIGHT")):
            for mode, scale in (("HD", 2), ("VGA", 1)):
                (fx, _, cx), (_, fy, cy) = scale * self.k(side)[:2]
                lines += [f"[{name}_CAM_{mode}]", f"fx={fx}", f"fy={fy}", f"cx={cx}", f"cy={cy}", *terms[:5], ""]
            lines += [f"[{name}_DISTO]", *terms, ""] if len(terms) > 5 else []
        x, y, z = 1000 * pose[:3, 3]
        lines += ["[STEREO]", f"Baseline={-x}", f"TY={y}", f"TZ={z}"]
        turn = zip(("RX", "CV", "RZ"), Rotation.from_matrix(pose[:3, :3]).as_rotvec(), strict=True)
        return ["\n".join(lines + [f"{axis}_{mode}={angle}" for axis, angle in turn for mode in ("HD", "VGA")]) + "\n"]

    def _described(self, side, distortion_key, polynomial):
        (fx, _, cx), (_, fy, cy) = self.k(side)[:2].tolist()
        return {
            "camera_model": "pinhole",
            "intrinsics": [fx, fy, cx, cy],
            "distortion_model": self.model if self.model == "equidistant" else polynomial,
            distortion_key: list(self.d),
            "resolution": list(self.size),
        }


def _yaml(content, **more):
    return yaml.dump(content | more, default_flow_style=None)


def file_storage(suffix, **values):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for name, value in values.items():
        storage.write(name, value)
    return storage.releaseAndGetString()


def saved(folder, texts):
    paths = [folder / f"calib{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return paths


RIGS = {
    "plumb_bob": RawCameras("plumb_bob", (-0.28, 0.08, 0.001, -0.002, 0.01)),
    "rational": RawCameras("rational_polynomial", (0.4, -0.1, 0.001, 0.0005, 0.02, 0.7, -0.05, 0.03)),
    "equidistant": RawCameras("equidistant", (-0.02, 0.03, -0.01, 0.002)),
}
