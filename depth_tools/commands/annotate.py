"""psdepth annotate: labels a set of depth panoramas, in parallel."""

import json
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, cast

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

ANGLES = np.arange(181)


def annotate(options: Namespace) -> None:
    if sensor_of(options.kind) != "pano":
        raise InputError(f"{options.kind} is not a set of panoramas")
    if options.workers is not None and options.workers < 1:
        raise InputError("--workers must be at least 1")
    items = cast(list[PanoItem], find_items(options.kind, options.path, options.split))
    folder = OutputFolder(options.output, "annotate")
    folder.check(["summary.json", "normal_angles.png", "camera_heights.png", *map(_labels_name, items)])
    folder.clear()
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        work = pool.map(partial(_annotate_one, folder), items)
        records = dict(
            zip((item.name for item in items), tqdm(work, "annotating", len(items), disable=None), strict=True)
        )

    angles = sum((record.pop("angles", 0) for record in records.values()), np.zeros(len(ANGLES) - 1))
    heights = [record["camera_height"] for record in records.values() if record.get("camera_height")]
    folder.write("summary.json", json.dumps(records, indent=1) + "\n")
    for name, record in records.items():
        if "problem" in record:
            print(f"{name}: {record['problem']}")
    if not angles.any():
        raise InputError(f"no panorama in {options.path} could be annotated")
    folder.write(
        "normal_angles.png",
        plots.histogram(100 * angles / angles.sum(), ANGLES, "Angle between normal and up (degrees)", "Pixels (%)"),
    )
    counts, edges = np.histogram(
        heights, np.arange(min(heights, default=1) // 0.02 - 2, max(heights, default=1) // 0.02 + 4) * 0.02
    )
    folder.write("camera_heights.png", plots.histogram(counts, edges, "Camera height (m)", "Panoramas"))
    print(f"found the camera's height in {len(heights)} of {len(items)} panoramas; wrote {options.output}")


def _labels_name(item: PanoItem) -> str:
    return f"{item.name}.npz"


@threadpool_limits.wrap(1)
def _annotate_one(folder: OutputFolder, item: PanoItem) -> dict[str, Any]:
    try:
        labels = cached_annotation(item.truth().range)
    except InputError as error:
        return {"problem": str(error)}
    classes, known = normal_classes(labels.normals), labels.normals.any(2)
    arrays = {
        "points": labels.points,
        "normals": labels.normals.astype(np.float16),
        "normal_class": classes,
        "planes": labels.planes,
        "equations": labels.equations,
    }
    record: dict[str, Any] = {"camera_height": labels.camera_height, "planes": len(labels.equations)}
    record |= {
        label.name.lower(): round(float(np.sum(classes[known] == label) / max(known.sum(), 1)), 4)
        for label in NormalClass
    }
    if labels.camera_height is None:
        record["problem"] = "no floor is visible, so the camera's height is unknown"
    else:
        arrays |= {
            "camera_height": np.array(labels.camera_height),
            "normalised_range": labels.range / np.float32(labels.camera_height),
        }
    with folder.writing(_labels_name(item)) as scratch:
        np.savez(scratch, **arrays)  # type: ignore[arg-type]
    return record | {"angles": np.histogram(np.degrees(np.arccos(labels.normals[known, 2].clip(-1, 1))), ANGLES)[0]}
