"""Panorama figures, as He et al. define them, with the quality of the classes and planes."""

from collections.abc import Mapping
from dataclasses import asdict

import cv2
import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP
from depth_core.geometry.planes import Planes
from depth_core.metrics import distance_errors
from depth_core.pictures.colours import colour_scale, distance_colours
from pano_depth_ros.estimator import PanoEstimator
from pano_depth_ros.networks.conventions import CAMERA, NormalClass, normal_classes
from pano_depth_ros.sight import sight_of

from ..datasets.annotation import completed, resized_range
from ..datasets.items import PanoItem
from .scans import scan_figures
from .scoring import Figures, SampleScore

FARTHEST = 10.0  # metres
SKY_COUNTS_AS = 20.0  # metres
NEAREST_SHOWN = 0.7  # metres
LARGEST_SHOWN = 0.3  # relative error
MATCHING_OVERLAP = 0.5  # Above this, a plane can match only one other.
PROTOCOL = (
    "Means of per-image figures at 1024×512, over true ranges up to 10 m, with no alignment to the truth. "
    "Sky counts as 20 m, and rmse_log is of log10. Unless a set has exact ones, "
    "the true classes and planes are fitted to its depth. The scan's figures are shares of its beams."
)


class PanoScorer:
    def __init__(self, settings: Mapping[str, object]) -> None:
        self._estimator = PanoEstimator(camera_height=1, **settings)

    def __call__(self, item: PanoItem, illustrate: bool) -> SampleScore:
        sample = item.load()
        network = self._estimator.network
        truth = completed(sample.truth)
        assert truth.normals is not None and truth.planes is not None
        if truth.camera_height is None and network.normalised:
            raise InputError(f"the sample {item.name} shows no floor, so its camera's height is unknown")
        settings = self._estimator.settings.replaced(camera_height=truth.camera_height or 1)
        result = self._estimator.estimate(sample.rgb, UP, settings)
        whole_truth = resized_range(truth.range, CAMERA)
        distance = np.where(whole_truth <= FARTHEST, whole_truth, np.nan)
        estimate = np.nan_to_num(result.range, posinf=SKY_COUNTS_AS)
        if np.isnan(distance).all():
            raise InputError(f"the sample {item.name} has no ground truth within {FARTHEST:g} m")

        figures = asdict(distance_errors(estimate, distance))
        del figures["coverage"]
        if truth.camera_height:
            figures |= scan_figures(sight_of(result), whole_truth)
        known = _resized_like(truth.planes, np.isfinite(distance).astype(np.uint8)).astype(bool) & truth.normals.any(2)
        if known.any() and network.normal_head:
            figures |= class_quality(
                _resized_like(truth.planes, result.normal_class)[known], normal_classes(truth.normals)[known]
            )
        if truth.planes[known].any():
            figures |= plane_quality(
                result.planes,
                _resized_like(truth.planes, result.planes.instance_map)[known],
                truth.planes[known],
                truth.normals[known],
            )
        score = SampleScore(item.name, item.group, {"ours": figures})
        if illustrate:
            score.pictures = {
                "Panorama": cv2.resize(sample.rgb, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA),
                "Range": distance_colours(result.range, NEAREST_SHOWN, FARTHEST),
                f"Error: red is {LARGEST_SHOWN:.0%} or more": colour_scale(
                    np.abs(estimate / distance - 1), 0, LARGEST_SHOWN
                ),
            }
        return score


def _resized_like(reference: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return cv2.resize(labels, reference.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _overlaps(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The intersection over union of each found label with each true one."""
    shape = int(found.max()) + 1, int(true.max()) + 1
    shared = np.bincount(np.ravel_multi_index((found, true), shape), minlength=shape[0] * shape[1]).reshape(shape)
    return shared / np.maximum(shared.sum(0) + shared.sum(1, keepdims=True) - shared, 1)


def class_quality(found: np.ndarray, true: np.ndarray) -> Figures:
    present = [label for label in NormalClass if (true == label).any() or (found == label).any()]
    overlaps = [
        np.sum((found == label) & (true == label)) / np.sum((found == label) | (true == label)) for label in present
    ]
    return {"classes/accuracy": float(np.mean(found == true)), "classes/mean_iou": float(np.mean(overlaps))}


def plane_quality(planes: Planes, found: np.ndarray, true: np.ndarray, true_normals: np.ndarray) -> Figures:
    """Planes match at an overlap above one half. Panoptic quality also charges for the missed and the spurious."""
    overlaps = _overlaps(found, true)[1:, 1:]
    matches = np.argwhere(overlaps > MATCHING_OVERLAP) + 1
    found_count, true_count = (len(np.unique(labels[labels > 0])) for labels in (found, true))
    figures = {
        "planes/panoptic_quality": float(2 * overlaps[overlaps > MATCHING_OVERLAP].sum() / (found_count + true_count)),
        "planes/recall": len(matches) / true_count,
        "planes/pixel_recall": float(np.isin(true[true > 0], matches[:, 1]).mean()),
    }
    if len(matches):
        angles = []
        for found_label, true_label in matches.tolist():
            normal = planes[found_label - 1].normal
            true_normal = np.median(true_normals[true == true_label], 0)
            angles.append(np.arctan2(np.linalg.norm(np.cross(normal, true_normal)), normal @ true_normal))
        figures["planes/normal_degrees"] = float(np.degrees(np.mean(angles)))
    return figures
