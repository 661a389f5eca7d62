"""The stereo data sets' layouts."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from depth_core.geometry.cameras import Pinhole
from depth_core.pictures.files import read_picture
from hsm_stereo_ros.rig.calibration import StereoRig
from hsm_stereo_ros.rig.calibration_files import read_calibration

from .items import PICTURES, Layout, StereoItem, first_existing, top_folder, with_suffix
from .maps import MILLIMETRE, read_map
from .samples import StereoSample

PNG_DISPARITY = 1 / 256  # pixels for each count
ARGOVERSE_BASELINE = 0.2986  # metres
# The search range of each benchmark, in pixels. Middlebury gives one for each scene.
ETH3D_SEARCH = 64
KITTI_SEARCH = 192
SCENEFLOW_SEARCH = 192
ARGOVERSE_SEARCH = 512
HR_VS_SEARCH = 768
MAPS = (".npy", ".pfm", ".png", ".exr")
VARIANTS = {"exposure": "E", "lighting": "L"}  # Middlebury's marks for other takes of the right view


def _calibrated(sample: StereoSample, path: Path | None) -> StereoSample:
    if path is None:
        return sample
    calibration = read_calibration([path], colour=True)
    height, width = sample.left.shape[:2]
    rig = StereoRig.from_projections(calibration.left, calibration.right, width, height)
    return replace(sample, rig=rig, max_disparity=calibration.max_disparity or sample.max_disparity)


def _scene_truth(folder: Path, truth: Path, search: int | None, sample: StereoSample) -> StereoSample:
    sample = _calibrated(replace(sample, max_disparity=search), first_existing(folder / "calib.txt"))
    if disparity := first_existing(truth / "disp0GT.pfm", truth / "disp0.pfm"):
        sample = replace(sample, disparity=read_map(disparity))
    if mask := first_existing(truth / "mask0nocc.png"):
        sample = replace(sample, visible=np.atleast_3d(read_picture(mask))[..., 0] == 255)
    return sample


def scenes(search: int | None, root: Path) -> Iterator[StereoItem]:
    """Middlebury's layout, which ETH3D and HR-VS follow."""
    for left in root.rglob("im0.png"):
        folder = left.parent
        apart = folder.parent.with_name(folder.parent.name + "_gt") / folder.name if folder.parent.name else folder
        truth = apart if apart.is_dir() else folder
        others = {
            change: first_existing(folder / f"im1{mark}.png", folder.parent / f"{folder.name}{mark}/im1.png")
            for change, mark in VARIANTS.items()
        }
        split = "train" if any(truth.glob("disp0*.pfm")) else "test"
        name = folder.relative_to(root).as_posix() if folder != root else root.resolve().name
        variants = {change: path for change, path in others.items() if path}
        yield StereoItem(name, split, left, folder / "im1.png", partial(_scene_truth, folder, truth, search), variants)


def _kitti_truth(folder: Path, file: str, suffix: str, sample: StereoSample) -> StereoSample:
    calibration = first_existing(*(folder / name / f"{file[:6]}.txt" for name in ("calib_cam_to_cam", "calib")))
    sample = _calibrated(replace(sample, max_disparity=KITTI_SEARCH), calibration)
    everything, visible = (first_existing(folder / f"disp_{pixels}{suffix}" / file) for pixels in ("occ", "noc"))
    if path := everything or visible:
        sample = replace(sample, disparity=read_map(path, PNG_DISPARITY))
    return replace(sample, visible=np.isfinite(read_map(visible))) if visible else sample


def kitti(left_folder: str, right_folder: str, suffix: str, root: Path) -> Iterator[StereoItem]:
    for part, split in (("training", "train"), ("testing", "test")):
        for left in (root / part / left_folder).glob("*_10.png"):
            truth = partial(_kitti_truth, root / part, left.name, suffix)
            yield StereoItem(f"{part}/{left.stem}", split, left, root / part / right_folder / left.name, truth)


def _sceneflow_truth(path: Path, sample: StereoSample) -> StereoSample:
    return replace(sample, disparity=read_map(path), max_disparity=SCENEFLOW_SEARCH)


def sceneflow(root: Path) -> Iterator[StereoItem]:
    for frames in (folder for depth in ("", "*/") for folder in root.glob(f"{depth}frames_cleanpass")):
        for left in frames.rglob("left/*.png"):
            inside = left.relative_to(frames)
            truth = partial(_sceneflow_truth, frames.with_name("disparity") / inside.with_suffix(".pfm"))
            name = left.relative_to(root).with_suffix("").as_posix()
            split = "test" if inside.parts[0] == "TEST" else "train"
            yield StereoItem(name, split, left, left.parents[1] / "right" / left.name, truth)


def _argoverse_truth(log: Path, disparity: Path | None, sample: StereoSample) -> StereoSample:
    cameras = json.loads((log / "vehicle_calibration_stereo_info.json").read_bytes())["camera_data_"]
    left = {camera["key"]: camera["value"] for camera in cameras}["image_raw_stereo_front_left_rect"]
    intrinsics = (left[f"focal_{name}_px_"] for name in ("length_x", "length_y", "center_x", "center_y"))
    rig = StereoRig(Pinhole(sample.left.shape[1], sample.left.shape[0], *intrinsics), ARGOVERSE_BASELINE, 0)
    return replace(
        sample,
        rig=rig,
        max_disparity=ARGOVERSE_SEARCH,
        disparity=read_map(disparity, PNG_DISPARITY) if disparity else sample.disparity,
    )


def argoverse(root: Path) -> Iterator[StereoItem]:
    for log in root.glob("rectified_stereo_images_v1.1/*/*/"):
        split = log.parent.name
        rights = sorted(log.glob("stereo_front_right_rect/*.jpg"))
        truths = {
            _stamp(path): path
            for path in (root / "disparity_maps_v1.1" / split / log.name).glob("stereo_front_left_rect_disparity/*.png")
        }
        for left in log.glob("stereo_front_left_rect/*.jpg") if rights else ():
            right = rights[int(np.argmin([abs(_stamp(path) - _stamp(left)) for path in rights]))]
            yield StereoItem(
                f"{split}/{log.name}/{_stamp(left)}",
                split,
                left,
                right,
                partial(_argoverse_truth, log, truths.get(_stamp(left))),
            )


def _stamp(path: Path) -> int:
    return int(path.stem.rpartition("_")[2])


def _folder_truth(folder: Path, root: Path, sample: StereoSample) -> StereoSample:
    sample = _calibrated(sample, first_existing(folder / "calib.txt", root / "calib.txt"))
    if disparity := with_suffix(folder / "disparity", MAPS):
        return replace(sample, disparity=read_map(disparity, PNG_DISPARITY))
    depth_path = with_suffix(folder / "depth", MAPS)
    if depth_path is None or sample.rig is None:
        raise ValueError("it needs a disparity file, or a depth file and a calib.txt")
    depth = read_map(depth_path, MILLIMETRE)
    return replace(sample, disparity=sample.rig.shift_at(np.where(depth > 0, depth, np.nan)))


def plain_folder(root: Path) -> Iterator[StereoItem]:
    for left in root.rglob("left.*"):
        if left.suffix.lower() in PICTURES:
            name = left.parent.relative_to(root).as_posix()
            right = with_suffix(left.with_name("right"), PICTURES) or left.with_stem("right")
            yield StereoItem(name, top_folder(name), left, right, partial(_folder_truth, left.parent, root))


SCENE = "<scene>/{im0.png, im1.png, calib.txt, disp0GT.pfm or disp0.pfm}"
LAYOUTS = {
    "middlebury": Layout(partial(scenes, None), SCENE),
    "eth3d": Layout(
        partial(scenes, ETH3D_SEARCH),
        "two_view_training/<scene>/{im0.png, im1.png}, two_view_training_gt/<scene>/disp0GT.pfm",
    ),
    "hr-vs": Layout(partial(scenes, HR_VS_SEARCH), "trainingF/<frame>/{im0.png, im1.png, disp0GT.pfm}"),
    "kitti2012": Layout(
        partial(kitti, "colored_0", "colored_1", ""),
        "training/{colored_0, colored_1, disp_occ, disp_noc}/<number>_10.png",
    ),
    "kitti2015": Layout(
        partial(kitti, "image_2", "image_3", "_0"),
        "training/{image_2, image_3, disp_occ_0, disp_noc_0}/<number>_10.png",
    ),
    "sceneflow": Layout(
        sceneflow, "[<subset>/]{frames_cleanpass/.../{left, right}/<n>.png, disparity/.../left/<n>.pfm}"
    ),
    "argoverse": Layout(argoverse, "{rectified_stereo_images_v1.1, disparity_maps_v1.1}/<split>/<log>/stereo_front_*/"),
    "stereo-folder": Layout(
        plain_folder, "[<split>/]<sample>/{left.png, right.png, disparity.pfm or depth.png with calib.txt}"
    ),
}
