"""Stereo figures, as Middlebury, KITTI and the HSM paper define them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from depth_core.errors import InputError
from depth_core.metrics import STOPPING_RANGES, disparity_errors
from depth_core.pictures.colours import colour_scale
from hsm_stereo_ros.estimator import StereoEstimator, StereoResult
from hsm_stereo_ros.rig.pair import StereoPair
from hsm_stereo_ros.sgbm import sgbm
from hsm_stereo_ros.sight import sight_of

from ..datasets.items import StereoItem
from ..datasets.samples import StereoSample
from .robustness import robustness_studies
from .scans import mounting_in, scan_figures
from .scoring import Figures, SampleScore

LARGEST_SHOWN = 4  # pixels of error
PROTOCOL = (
    "Means of per-image figures over every pixel with ground truth, in its pixels. Rates are in per cent. "
    "The scan's figures are shares of its beams, in the calibrated samples that show a floor."
)
Submitter = Callable[[StereoItem, np.ndarray, float], None]


def scored_pixels(sample: StereoSample) -> np.ndarray:
    return np.isfinite(sample.disparity) & (sample.disparity > 0)


def stereo_figures(estimate: np.ndarray, sample: StereoSample, valid: np.ndarray | None = None) -> Figures:
    """A figure for some of the pixels is named "<region>/<metric>"."""
    known = scored_pixels(sample)
    regions = {"": known}
    if sample.visible is not None:
        regions["non-occluded/"] = known & sample.visible
    if valid is not None:
        regions["valid/"] = known & valid
    if sample.rig is not None:
        with np.errstate(divide="ignore"):
            depth = sample.rig.depth_at(sample.disparity - sample.rig.principal_shift)
        regions |= {f"{near}–{far} m/": known & (depth > near) & (depth <= far) for near, far in STOPPING_RANGES}
    figures: Figures = {}
    for region, mask in regions.items():
        if mask.any():
            errors = disparity_errors(estimate[mask], sample.disparity[mask])
            errors["share"] = 100 * float(mask.sum() / known.sum())
            figures |= {region + name: value for name, value in errors.items()}
    return figures


def _scan_figures(sample: StereoSample, result: StereoResult) -> Figures:
    if (rig := sample.rig) is None:
        return {}
    with np.errstate(divide="ignore"):
        depth = rig.depth_at(np.maximum(sample.disparity - rig.principal_shift, 0))
    mounting = mounting_in(depth, rig)
    return (
        scan_figures(sight_of(StereoPair(sample.left, sample.right, rig), result, mounting), depth) if mounting else {}
    )


@dataclass(frozen=True)
class StereoScorer:
    settings: Mapping[str, object]  # the estimator's; each sample's own range applies unless this has one
    baseline: bool = False
    robustness: bool = False
    submit: Submitter | None = None

    def __call__(self, item: StereoItem, illustrate: bool) -> SampleScore:
        sample = item.load()
        estimator = StereoEstimator(**{"max_disparity": sample.max_disparity, **self.settings})
        result = estimator(sample.left, sample.right)
        if self.submit:
            began = time.perf_counter()  # of a second call, since the first may have compiled the model
            self.submit(item, estimator(sample.left, sample.right).disparity, time.perf_counter() - began)
        known = scored_pixels(sample)
        if not known.any():
            raise InputError(f"the sample {item.name} has no ground truth")

        score = SampleScore(item.name, figures={"ours": stereo_figures(result.disparity, sample, result.valid)})
        score.figures["ours"] |= _scan_figures(sample, result)
        methods = {"ours": lambda right: estimator(sample.left, right).disparity}
        if self.baseline:
            methods["SGBM"] = lambda right: sgbm(sample.left, right, result.max_disparity)
            score.figures["SGBM"] = stereo_figures(methods["SGBM"](sample.right), sample)
        if self.robustness:
            for study, rights in robustness_studies(sample.right, item.variants).items():
                score.studies[study] = {method: {} for method in methods}
                for amount, right in rights:
                    for method, match in methods.items():
                        error = np.abs(match(right) - sample.disparity)
                        score.studies[study][method][amount] = float(error[known].mean())
        if illustrate:
            low, high = np.quantile(sample.disparity[known], [0.01, 0.99]).tolist()
            score.pictures = {
                "Left view": sample.left,
                "Disparity": colour_scale(result.disparity, low, high),
                f"Error: red is {LARGEST_SHOWN} px or more": colour_scale(
                    np.where(known, np.abs(result.disparity - sample.disparity), np.nan), 0, LARGEST_SHOWN
                ),
            }
        return score
