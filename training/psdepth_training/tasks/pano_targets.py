"""What the panorama networks' heads should give."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
import torch

from depth_core.errors import InputError
from depth_core.geometry.cameras import Equirectangular
from pano_depth_ros.networks.conventions import normal_classes, rays_of, turned_to_longitude
from pano_depth_ros.networks.heads import HEAD_STRIDE

from ..datasets.annotation import completed, resized_range
from ..datasets.items import PanoItem
from ..datasets.samples import PanoSample
from .interface import Batch

CENTRE_RADIUS = np.radians(6)  # the standard deviation of the bump at a plane's centre


def labelled(item: PanoItem, size: tuple[int, int], needs_height: bool) -> PanoSample:
    """The sample at a network's input size, with its normals and planes at the heads' size."""
    height, width = size
    sample = item.load()
    truth = completed(sample.truth)
    if needs_height and truth.camera_height is None:
        raise InputError(f"the sample {item.name} shows no floor, so its camera's height is unknown")

    def on_heads(labels: np.ndarray | None) -> np.ndarray:
        assert labels is not None
        stride = len(labels) * HEAD_STRIDE // height
        return labels[stride // 2 :: stride, stride // 2 :: stride]

    rgb = cv2.resize(sample.rgb, (width, height), interpolation=cv2.INTER_AREA)
    distance = resized_range(truth.range, Equirectangular(width, height))
    truth = replace(truth, range=distance, normals=on_heads(truth.normals), planes=on_heads(truth.planes))
    return PanoSample(rgb, truth)


def mean_directions(labels: np.ndarray) -> np.ndarray:
    """Each label's centre as the mean direction of its pixels."""
    rays = rays_of(labels)
    areas = np.hypot(rays[..., :1], rays[..., 1:2])  # Pixels shrink with the cosine of their latitude.
    sums = np.zeros((int(labels.max()) + 1, 3))
    np.add.at(sums, labels, rays * areas)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


def box_centres(labels: np.ndarray) -> np.ndarray:
    """The paper's: the middle of each label's bounding box, here taken the short way round. A ring's is its pole."""
    camera = Equirectangular(labels.shape[1], labels.shape[0])
    centres = np.zeros((int(labels.max()) + 1, 3))
    for label in np.unique(labels):
        rows = np.flatnonzero((labels == label).any(axis=1))
        columns = np.flatnonzero((labels == label).any(axis=0))
        row = (rows[0] + rows[-1]) / 2
        gaps = np.diff(columns, append=columns[0] + camera.width)
        if gaps.max() == 1:  # It goes all the way round.
            centres[label] = [0, 0, 1 if row < camera.height / 2 else -1]
        else:
            middle_of_gap = columns[gaps.argmax()] + gaps.max() / 2
            centres[label] = camera.directions(np.array(middle_of_gap + camera.width / 2), np.array(row))
    return centres


def targets(sample: PanoSample, unit: float, centres_of: Callable[[np.ndarray], np.ndarray]) -> Batch:
    """From a `labelled` sample. Range is measured in `unit` metres."""
    normals, labels = sample.truth.normals, sample.truth.planes
    assert normals is not None and labels is not None
    rays = rays_of(labels)
    centres = centres_of(labels)
    cosine_to_nearest = (rays @ centres[1:].T).max(-1, initial=-1)
    arrays = {
        "log_range": np.log(sample.truth.range / unit)[None],
        "normal_class": normal_classes(normals),
        "centres": np.exp((cosine_to_nearest - 1) / CENTRE_RADIUS**2)[None].astype(np.float32),
        "offsets": turned_to_longitude(centres[labels] - rays, -1).transpose(2, 0, 1).astype(np.float32),
        "planar": labels[None] > 0,
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
