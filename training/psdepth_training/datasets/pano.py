"""The panorama data sets' layouts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from .items import PICTURES, Identity, Layout, PanoItem, top_folder, with_suffix
from .maps import MILLIMETRE, read_map
from .samples import PanoTruth

NEAREST, FARTHEST = 0.02, 1000  # metres. Some sets mark the unknown with 0.01, and some with 1e10.
LOWEST_CAMERA, HIGHEST_CAMERA = 0.05, 10  # metres
# Metres for each count of a 16-bit PNG.
MATTERPORT_UNIT = 1 / 4000
STANFORD_UNIT = 1 / 512
# Structured3D's official split is by the scene's number.
FIRST_VAL_SCENE, FIRST_TEST_SCENE = 3000, 3250

# Matterport3D's official split. The other 61 houses are for training.
MATTERPORT_SPLITS = {
    "val": "2azQ1b91cZZ 8194nk5LbLH EU6Fwq7SyZv QUCTc6BB5sX TbHJrupSAjP X7HyMhZNoso Z6MFQCViBuw oLBMNvg9in8 "
    "pLe4wQe7qrG x8F5xyUWy9e zsNo4HB9uLZ",
    "test": "2t7WUuJeko7 5ZKStnWn8Zo ARNzJeq3xxb RPmz2sHmrrY UwV83HsGsw3 Vt2qJdWjCF2 WYY7iVyf5p8 YFuZgdQ5vWj "
    "YVUC4YcDtcY fzynW3qQPVF gYvKGZ5eRqb gxdoqLR6rwA jtcxE69GiFV pa4otMbVnkk q9vSo1VnCiC rqfALeAoiTq wc2JMjhGNzB "
    "yqstnuAEVhm",
}
# 3D60 calls those same houses by their meshes' ids, which start like this. It also holds out three Stanford areas.
THREE_D_SIXTY_SPLITS = {
    "val": "0685d2c5 2aa12c37 7812e14d 9266ab00 9f2deaf4 a2577698 a641c3f4 bd8722e7 e0166dba eef1d4cc f9aeabd9 area_3",
    "test": "0151156d 0b217f59 0b724f78 2797de2c 3086b4ad 331000ad 38091481 3e02d80e 3f6062ee 6cbebf6c 72e0512c "
    "95d83883 a48996e5 d4f8bb56 e440fec9 ed1e790a ef0f394c fa5f164b area_5",
}
# The last number is a turn about the vertical. Older lists have four of each view, and the download has only 0.0.
THREE_D_SIXTY_PICTURE = re.compile(
    r"(?P<view>(?:\d+_(?:(?P<area>area_\d)|(?P<house>[0-9a-f]{8})(?=[0-9a-f]{24})))?.*_color_0_\w+)_\d+\.\d+\.png"
)


def _scanned(path: Path, png_unit: float, camera_height: float | None = None) -> PanoTruth:
    distance = read_map(path, png_unit)
    return PanoTruth(
        np.where((distance > NEAREST) & (distance < FARTHEST), distance, np.nan), camera_height=camera_height
    )


def _item(root: Path, split: str, picture: Path, depth: Path, png_unit: float = 1) -> PanoItem:
    name = picture.relative_to(root).with_suffix("").as_posix()
    return PanoItem(name, split, picture, partial(_scanned, depth, png_unit), truth_files=(depth,))


def matterport(root: Path) -> Iterator[PanoItem]:
    def split(depth: Path) -> str:
        return next(
            (name for name, houses in MATTERPORT_SPLITS.items() if depth.parents[1].name in houses.split()), "train"
        )

    for depth in root.glob("*/pano_depth/*.png"):  # UniFuse's form
        yield _item(
            root, split(depth), depth.parents[1] / "pano_skybox_color" / f"{depth.stem}.jpg", depth, MATTERPORT_UNIT
        )
    for depth in root.glob("*/*/depth.npy"):  # HoHoNet's
        yield _item(root, split(depth), depth.with_name("color.jpg"), depth)


def stanford(root: Path) -> Iterator[PanoItem]:
    for depth in root.glob("area_*/pano/depth/*_depth.png"):
        split = "test" if depth.parents[2].name.startswith("area_5") else "train"
        picture = depth.parents[1] / "rgb" / depth.name.replace("_depth.png", "_rgb.png")
        yield _item(root, split, picture, depth, STANFORD_UNIT)


def three_d_sixty(root: Path) -> Iterator[PanoItem]:
    for view in ("Left_Down", "Right"):
        for depth in root.rglob(f"*_depth_0_{view}_*.exr"):
            picture = depth.with_name(depth.name.replace("_depth_0_", "_color_0_")).with_suffix(".png")
            folders = depth.relative_to(root).parts[:-1]
            own = next((name for name in folders if name in ("train", "val", "test")), None)  # as the user sorted them
            yield replace(_item(root, own or _three_d_sixty_split(picture.name), picture, depth), folders=folders)


def _three_d_sixty_split(file_name: str) -> str:
    """SunCG's scenes were split at random, so only the lists know theirs."""
    match = THREE_D_SIXTY_PICTURE.fullmatch(file_name)
    place = (match["area"] or match["house"]) if match else None
    if not place:
        return "SunCG"
    return next((name for name, places in THREE_D_SIXTY_SPLITS.items() if place in places.split()), "train")


def _three_d_sixty_identity(file_name: str) -> Identity | None:
    if not (match := THREE_D_SIXTY_PICTURE.fullmatch(file_name)):
        return None
    if match["area"]:
        return Identity("Stanford2D3D", match["view"])
    return Identity("Matterport3D" if match["house"] else "SunCG", match["view"])


def structured3d(root: Path) -> Iterator[PanoItem]:
    for depth in root.glob("scene_[0-9][0-9][0-9][0-9][0-9]/2D_rendering/*/panorama/full/depth.png"):
        scene = int(depth.parents[4].name[-5:])
        split = "train" if scene < FIRST_VAL_SCENE else "val" if scene < FIRST_TEST_SCENE else "test"
        yield _item(root, split, depth.with_name("rgb_rawlight.png"), depth, MILLIMETRE)


def _meta(folder: Path) -> dict[str, float | str]:
    path = folder / "meta.json"
    return {key.lower(): value for key, value in dict(json.loads(path.read_bytes())).items()} if path.is_file() else {}


def _folder_truth(folder: Path) -> PanoTruth:
    if (folder / "truth.npz").is_file():
        with np.load(folder / "truth.npz") as truth:
            normals = truth["normals"].astype(np.float32) if "normals" in truth else None
            return PanoTruth(truth["range"], normals, truth.get("planes"), float(truth["camera_height"]))
    depth = with_suffix(folder / "depth", (".png", ".npy", ".pfm", ".exr"))
    height = _meta(folder).get("camera_height_m")
    if depth is None:
        raise ValueError("it has no depth.png, depth.npy, depth.pfm or depth.exr")
    if height is not None and not LOWEST_CAMERA <= float(height) <= HIGHEST_CAMERA:
        raise ValueError(f"its camera_height_m of {height} is not between {LOWEST_CAMERA} and {HIGHEST_CAMERA} metres")
    return _scanned(depth, MILLIMETRE, None if height is None else float(height))


def plain_folder(root: Path) -> Iterator[PanoItem]:
    for picture in root.rglob("rgb.*"):
        if picture.suffix.lower() in PICTURES:
            folder = picture.parent
            name = folder.relative_to(root).as_posix()
            group = ""
            with suppress(OSError, ValueError, TypeError):  # A broken file is named when its sample is read.
                group = str(_meta(folder).get("kind", ""))
            truth_files = (folder / "truth.npz", folder / "meta.json", *sorted(folder.glob("depth.*")))
            yield PanoItem(name, top_folder(name), picture, partial(_folder_truth, folder), truth_files, group=group)


LAYOUTS = {
    "matterport3d": Layout(
        matterport, "<house>/{pano_skybox_color/<id>.jpg, pano_depth/<id>.png}, or <house>/<id>/{color.jpg, depth.npy}"
    ),
    "stanford2d3d": Layout(stanford, "area_<n>/pano/{rgb/<camera>_rgb.png, depth/<camera>_depth.png}"),
    "3d60": Layout(
        three_d_sixty,
        "<source>/<n>_<scene>_{color_0_Left_Down_0.0.png, depth_0_Left_Down_0.0.exr}",
        _three_d_sixty_identity,
    ),
    "structured3d": Layout(structured3d, "scene_<n>/2D_rendering/<room>/panorama/full/{rgb_rawlight.png, depth.png}"),
    "pano-folder": Layout(plain_folder, "[<split>/]<sample>/{rgb.jpg, depth.png, optionally meta.json}"),
}
