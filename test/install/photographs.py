"""Real pictures whose metres are known, under the names that the README's commands use."""

import json
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
from checkout import ROOT
from rosbags.convert import convert
from rosbags.highlevel import AnyReader
from rosbags.image import message_to_cvimage
from skimage.data import stereo_motorcycle

FOCAL_LENGTH, BASELINE, PRINCIPAL_SHIFT = 994.978, 0.193001, 31.086
CALIBRATION = """cam0=[994.978 0 311.193; 0 994.978 254.877; 0 0 1]
cam1=[994.978 0 342.279; 0 994.978 254.877; 0 0 1]
doffs=31.086
baseline=193.001
ndisp=80
"""
README_HEIGHT = 1.4
TOPICS = {"stereo": "/stereo/depth/image", "pano": "/pano/range/image"}
LARGEST_ERROR = {"stereo": 0.02, "pano": 0.08}  # the median, as a share of the distance


def first_image(bag: Path, topic: str) -> np.ndarray:
    with AnyReader([bag]) as reader:
        (connection,) = (connection for connection in reader.connections if connection.topic == topic)
        _, _, data = next(reader.messages([connection]))
        return message_to_cvimage(reader.deserialize(data, connection.msgtype))


def panorama() -> tuple[np.ndarray, np.ndarray]:
    """A photographed room, or without PSDEPTH_DATA the demo's rendered one; and its range at the README's height."""
    if "PSDEPTH_DATA" not in os.environ:
        bag = ROOT / "demo/bag"
        return first_image(bag, "/pano/image/compressed"), first_image(bag, "/pano/truth/range") / 1000
    room = Path(os.environ["PSDEPTH_DATA"]) / "pano/scored/zind__000__pano_15"
    scale = README_HEIGHT / json.loads((room / "meta.json").read_text())["camera_height_m"]
    return cv2.imread(str(room / "rgb.jpg")), cv2.imread(str(room / "depth.png"), cv2.IMREAD_UNCHANGED) / 1000 * scale


class Photographs:
    """Middlebury's motorcycle, which scikit-image ships, and a room. Also as folders to convert and to train on."""

    # The README's `my_bag` is made of these two.
    CONVERSIONS = ("psdepth convert pairs --calib calib.txt -o pair_bag", "psdepth convert rooms -o room_bag")

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        left, right, disparity = stereo_motorcycle()
        room, distances = panorama()
        self.truth = {"stereo": FOCAL_LENGTH * BASELINE / (disparity + PRINCIPAL_SHIFT), "pano": distances}
        for side, view in (("left", left), ("right", right)):
            self._write(view[..., ::-1], f"{side}.png", f"pairs/{side}/0.png", f"stereo_set/train/a/{side}.png")
        self._write(disparity, "stereo_set/train/a/disparity.pfm")
        self._write(room, "room.jpg", "rooms/0.png", "pano_set/train/a/rgb.png")
        self._write(distances.astype(np.float32), "pano_set/train/a/depth.pfm")
        (folder / "calib.txt").write_text(CALIBRATION)

    def _write(self, picture: np.ndarray, *names: str) -> None:
        for name in names:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(self.folder / name), picture)

    def join_bags(self) -> None:
        shutil.rmtree(self.folder / "my_bag", ignore_errors=True)
        bags = [self.folder / "pair_bag", self.folder / "room_bag"]
        convert(bags, self.folder / "my_bag", "mcap", 8, None, "file", None, None, (), (), (), ())

    def check(self, sensor: str, metres: np.ndarray) -> str:
        truth = self.truth[sensor]
        truth = cv2.resize(truth, metres.shape[::-1], interpolation=cv2.INTER_NEAREST)
        known = truth > 0
        both = known & np.isfinite(metres)
        error = np.median(np.abs(metres[both] / truth[both] - 1))
        summary = f"{sensor} is {error:.2%} off, on {both.sum() / known.sum():.0%} of the pixels"
        assert error < LARGEST_ERROR[sensor] and both.sum() > 0.7 * known.sum(), summary
        return summary

    def check_bag(self, bag: str) -> str:
        return "; ".join(self.check(sensor, first_image(self.folder / bag, topic)) for sensor, topic in TOPICS.items())

    def check_readme_result(self, command: str) -> str:
        """Of one of the README's `psdepth` lines."""
        _, name, *_, output = command.split()
        if name == "bag":
            assert "<img" in (self.folder / output / "report.html").read_text()
            return self.check_bag(f"{output}/bag")
        path = self.folder / output / ("depth.pfm" if name == "stereo" else "range.pfm")
        return self.check(name, cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
