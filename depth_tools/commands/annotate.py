"""psdepth annotate: labels a set of depth panoramas, in parallel."""

import json
from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from pano_depth_ros.networks.conventions import NormalClass, normal_classes
from psdepth_training.datasets import find_items, sensor_of
from psdepth_training.datasets.annotation import cached_annotation
from psdepth_training.datasets.items import PanoItem

from ..reports import plots
from ..sensors import PANO

ANGLES = np.arange(181)  # degrees between a normal and up: the edges of the histogram's bins
HEIGHT_BIN = 0.02  # metres
EMPTY_BINS = 2  # on each side of the heights


@dataclass(frozen=True)
class Finding:
    """What one panorama adds to the summary and the plots."""

    figures: dict[str, float | None] = field(default_factory=dict)
    angle_counts: np.ndarray = field(default_factory=lambda: np.zeros(len(ANGLES) - 1))
    problem: str = ""

    def summary(self) -> dict[str, object]:
        return {**self.figures, "problem": self.problem} if self.problem else {**self.figures}


def annotate(options: Namespace) -> None:
    if sensor_of(options.kind) != PANO.name:
        raise InputError(f"{options.kind} is not a set of panoramas")
    if options.workers is not None and options.workers < 1:
        raise InputError("--workers must be at least 1")
    items = cast(list[PanoItem], find_items(options.kind, options.path, options.split))
    folder = OutputFolder(options.output, "annotate")
    folder.check(["summary.json", "normal_angles.png", "camera_heights.png", *map(_labels_name, items)])
    folder.clear()
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        work = pool.map(partial(_annotate_one, folder), items)
        progress = tqdm(work, "annotating", len(items), disable=None)
        findings = {item.name: finding for item, finding in zip(items, progress, strict=True)}

    summary = {name: finding.summary() for name, finding in findings.items()}
    folder.write("summary.json", json.dumps(summary, indent=1) + "\n")
    for name, finding in findings.items():
        if finding.problem:
            print(f"{name}: {finding.problem}")
    angle_counts = np.sum([finding.angle_counts for finding in findings.values()], axis=0)
    if not angle_counts.any():
        raise InputError(f"no panorama in {options.path} could be annotated")
    heights = [height for finding in findings.values() if (height := finding.figures.get("camera_height"))]
    folder.write("normal_angles.png", _angles_plot(angle_counts))
    folder.write("camera_heights.png", _heights_plot(heights))
    print(f"found the camera's height in {len(heights)} of {len(items)} panoramas; wrote {options.output}")


def _angles_plot(counts: np.ndarray) -> bytes:
    return plots.histogram(100 * counts / counts.sum(), ANGLES, "Angle between normal and up (degrees)", "Pixels (%)")


def _heights_plot(heights: Sequence[float]) -> bytes:
    first_edge = min(heights, default=1) // HEIGHT_BIN - EMPTY_BINS
    last_edge = max(heights, default=1) // HEIGHT_BIN + 1 + EMPTY_BINS
    counts, edges = np.histogram(heights, np.arange(first_edge, last_edge + 1) * HEIGHT_BIN)
    return plots.histogram(counts, edges, "Camera height (m)", "Panoramas")


def _labels_name(item: PanoItem) -> str:
    return f"{item.name}.npz"


@threadpool_limits.wrap(1)
def _annotate_one(folder: OutputFolder, item: PanoItem) -> Finding:
    try:
        labels = cached_annotation(item.truth().range)
    except InputError as error:
        return Finding(problem=str(error))
    classes = normal_classes(labels.normals)
    arrays = {
        "points": labels.points,
        "normals": labels.normals.astype(np.float16),
        "normal_class": classes,
        "planes": labels.planes,
        "equations": labels.equations,
    }
    if labels.camera_height is not None:
        arrays |= {
            "camera_height": np.array(labels.camera_height),
            "normalised_range": labels.range / np.float32(labels.camera_height),
        }
    with folder.writing(_labels_name(item)) as scratch:
        np.savez(scratch, **arrays)  # type: ignore[arg-type]

    known = labels.normals.any(2)
    figures = {"camera_height": labels.camera_height, "planes": len(labels.equations)}
    for label in NormalClass:
        figures[label.name.lower()] = round(float(np.sum(classes[known] == label) / max(known.sum(), 1)), 4)
    angles = np.degrees(np.arccos(labels.normals[known, 2].clip(-1, 1)))
    problem = "no floor is visible, so the camera's height is unknown" if labels.camera_height is None else ""
    return Finding(figures, np.histogram(angles, ANGLES)[0], problem)
