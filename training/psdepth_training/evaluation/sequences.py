"""What motion gains over one picture, on the frames of a drive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

import cv2
import numpy as np
from natsort import natsorted

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP, pixel_rays
from depth_core.pictures.colours import colour_scale, distance_colours
from pano_depth_ros.estimator import PanoEstimator, PanoResult
from pano_depth_ros.motion.drive import Drive
from pano_depth_ros.networks.conventions import CAMERA
from pano_depth_ros.panorama import Panorama
from pano_depth_ros.sight import sight_of

from ..datasets.annotation import completed, resized_range
from ..datasets.items import PanoItem
from .pano import FARTHEST, LARGEST_SHOWN, NEAREST_SHOWN, SKY_COUNTS_AS
from .scans import BAND, scan_figures
from .scoring import Figures, SampleScore, Scores

UNSCORED_FRAMES = 2  # at the start, which have little motion to go by
PROTOCOL = (
    "Means over drives, each the mean of its frames after the first two, at 1024×512 and over true ranges up to 10 m. "
    "`mre` is of the dense range, and `kept_mre` of the share that is `kept`. The band is what lies "
    f"{BAND.scan_min_height} to {BAND.scan_max_height} m above the floor. The scan's figures are shares of its beams."
)


@dataclass(frozen=True)
class DriveItem:
    name: str
    frames: list[PanoItem]
    group: str = ""


def drives_of(items: Sequence[PanoItem]) -> list[DriveItem]:
    """The samples in one folder are a drive's frames, in the order of their names."""
    in_order = natsorted(items, key=lambda item: PurePosixPath(item.name).parts)
    folders = groupby(in_order, key=lambda item: PurePosixPath(item.name).parent.as_posix())
    return [DriveItem(name, list(frames)) for name, frames in folders]


class DriveScorer:
    def __init__(self, settings: Mapping[str, object]) -> None:
        self._estimator = PanoEstimator(camera_height=1, **settings)

    def __call__(self, item: DriveItem, illustrate: bool) -> SampleScore:
        if len(item.frames) <= UNSCORED_FRAMES:
            raise InputError(
                f"the drive {item.name} has {len(item.frames)} frames: give at least {UNSCORED_FRAMES + 1}"
            )
        first = item.frames[0].load().truth
        if not (height := first.camera_height or completed(first).camera_height):
            raise InputError(f"the drive {item.name} shows no floor, so its camera's height is unknown")
        settings = self._estimator.settings.replaced(camera_height=height)
        drive, rows = Drive(settings), []
        for number, frame in enumerate(item.frames):
            sample = frame.load()
            alone = self._estimator.estimate(sample.rgb, UP, settings)
            results = {"ours": drive.advance(Panorama(sample.rgb, UP), alone), "one picture": alone}
            if number >= UNSCORED_FRAMES:
                truth = resized_range(sample.truth.range, CAMERA)
                rows.append(SampleScore(frame.name, figures={name: _figures(results[name], truth) for name in results}))
        score = SampleScore(item.name, figures={method: Scores(rows).means(method) for method in results})
        if illustrate:
            score.pictures = {"Last frame": cv2.resize(sample.rgb, (CAMERA.width, CAMERA.height))}
            score.pictures["Range"] = distance_colours(results["ours"].range, NEAREST_SHOWN, FARTHEST)
            for method, result in results.items():
                caption = f"Error, {method}: red is {LARGEST_SHOWN:.0%} or more"
                score.pictures[caption] = colour_scale(_errors(result, truth), 0, LARGEST_SHOWN)
        return score


def _errors(result: PanoResult, truth: np.ndarray) -> np.ndarray:
    return np.abs(np.minimum(result.range, SKY_COUNTS_AS) / np.where(truth <= FARTHEST, truth, np.nan) - 1)


def _figures(result: PanoResult, truth: np.ndarray) -> Figures:
    errors = _errors(result, truth)
    heights = result.camera_height + np.minimum(truth, FARTHEST) * pixel_rays(CAMERA)[..., 2]
    in_band = (heights > BAND.scan_min_height) & (heights < BAND.scan_max_height)
    figures: Figures = {}
    for prefix, region in (("", ~np.isnan(errors)), ("band/", ~np.isnan(errors) & in_band)):
        if (kept := region & (result.valid | result.sky)).any():
            figures |= {
                f"{prefix}mre": float(errors[region].mean()),
                f"{prefix}kept_mre": float(errors[kept].mean()),
                f"{prefix}kept": float(kept[region].mean()),
                f"{prefix}measured": float(result.measured[region].mean()),
            }
    return figures | scan_figures(sight_of(result), truth)
