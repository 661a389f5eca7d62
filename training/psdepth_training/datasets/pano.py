"""The panorama data sets' layouts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .samples import PanoTruth
from .items import PICTURES, Identity, Layout, PanoItem, with_suffix
from .maps import read_map

NEAREST, FARTHEST = 0.02, 1000  # Some sets mark the unknown with 0.01, and some with 1e10.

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
    return PanoItem(
        picture.relative_to(root).with_suffix("").as_posix(), split, picture, partial(_scanned, depth, png_unit)
    )


def matterport(root: Path) -> Iterator[PanoItem]:
    def split(depth: Path) -> str:
        return next(
            (name for name, houses in MATTERPORT_SPLITS.items() if depth.parents[1].name in houses.split()), "train"
        )

    for depth in root.glob("*/pano_depth/*.png"):  # UniFuse's form
        yield _item(root, split(depth), depth.parents[1] / "pano_skybox_color" / f"{depth.stem}.jpg", depth, 1 / 4000)
    for depth in root.glob("*/*/depth.npy"):  # HoHoNet's
        yield _item(root, split(depth), depth.with_name("color.jpg"), depth)


def stanford(root: Path) -> Iterator[PanoItem]:
    for depth in root.glob("area_*/pano/depth/*_depth.png"):
        split = "test" if depth.parents[2].name.startswith("area_5") else "train"
        yield _item(
            root, split, depth.parents[1] / "rgb" / depth.name.replace("_depth.png", "_rgb.png"), depth, 1 / 512
        )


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
    if not (place := match and (match["area"] or match["house"])):
        return "SunCG"
    return next((name for name, places in THREE_D_SIXTY_SPLITS.items() if place in places.split()), "train")


def _three_d_sixty_identity(file_name: str) -> Identity | None:
    if not (match := THREE_D_SIXTY_PICTURE.fullmatch(file_name)):
        return None
    return Identity("Stanford2D3D" if match["area"] else "Matterport3D" if match["house"] else "SunCG", match["view"])


def structured3d(root: Path) -> Iterator[PanoItem]:
    for depth in root.glob("scene_[0-9][0-9][0-9][0-9][0-9]/2D_rendering/*/panorama/full/depth.png"):
        scene = int(depth.parents[4].name[-5:])
        yield _item(
            root,
            "train" if scene < 3000 else "val" if scene < 3250 else "test",
            depth.with_name("rgb_rawlight.png"),
            depth,
            0.001,
        )


def _meta(folder: Path) -> dict[str, Any]:
    path = folder / "meta.json"
    return {key.lower(): value for key, value in dict(json.loads(path.read_bytes())).items()} if path.is_file() else {}


def _folder_truth(folder: Path) -> PanoTruth:
    if (folder / "truth.npz").is_file():
        with np.load(folder / "truth.npz") as truth:
            return PanoTruth(
                truth["range"], truth["normals"].astype(np.float32), truth["planes"], float(truth["camera_height"])
            )
    depth, height = (
        with_suffix(folder / "depth", (".png", ".npy", ".pfm", ".exr")),
        _meta(folder).get("camera_height_m"),
    )
    if depth is None:
        raise ValueError("it has no depth.png, depth.npy, depth.pfm or depth.exr")
    if height is not None and not 0.05 <= float(height) <= 10:
        raise ValueError(f"its camera_height_m of {height} is not between 0.05 and 10 metres")
    return _scanned(depth, 0.001, None if height is None else float(height))


def plain_folder(root: Path) -> Iterator[PanoItem]:
    for picture in root.rglob("rgb.*"):
        if picture.suffix.lower() in PICTURES:
            name, group = picture.parent.relative_to(root).as_posix(), ""
            with suppress(OSError, ValueError, TypeError):  # A broken file is named when its sample is read.
                group = str(_meta(picture.parent).get("kind", ""))
            yield PanoItem(
                name,
                name.partition("/")[0] if "/" in name else "train",
                picture,
                partial(_folder_truth, picture.parent),
                group,
            )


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
