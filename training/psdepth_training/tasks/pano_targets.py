"""What the panorama networks' heads should give, and the losses that both networks share."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from depth_core.errors import InputError
from depth_core.geometry.cameras import Equirectangular
from pano_depth_ros.networks.conventions import normal_classes, rays_of, turned_to_longitude
from pano_depth_ros.networks.heads import HEAD_STRIDE, Heads

from ..datasets.annotation import completed, resized_range
from ..datasets.items import PanoItem
from .losses import masked_mean
from ..datasets.samples import PanoSample
from ..loop.trainer import Batch

CENTRE_RADIUS = np.radians(6)
ON_HEADS = (..., slice(HEAD_STRIDE // 2, None, HEAD_STRIDE), slice(HEAD_STRIDE // 2, None, HEAD_STRIDE))


def labelled(item: PanoItem, size: tuple[int, int], needs_height: bool) -> PanoSample:
    """The sample at a network's input size, with its normals and planes at the heads' size."""
    sample, camera = item.load(), Equirectangular(size[1], size[0])
    truth = completed(sample.truth)
    if needs_height and truth.camera_height is None:
        raise InputError(f"the sample {item.name} shows no floor, so its camera's height is unknown")

    def on_heads(labels: np.ndarray | None) -> np.ndarray:
        assert labels is not None
        stride = len(labels) * HEAD_STRIDE // size[0]
        return labels[stride // 2 :: stride, stride // 2 :: stride]

    rgb = cv2.resize(sample.rgb, size[::-1], interpolation=cv2.INTER_AREA)
    return PanoSample(
        rgb,
        replace(
            truth,
            range=resized_range(truth.range, camera),
            normals=on_heads(truth.normals),
            planes=on_heads(truth.planes),
        ),
    )


def rearranged(sample: PanoSample, mirror: bool, yaw: int = 0) -> PanoSample:
    """Mirrored, and then turned by `yaw` of the heads' columns. Normals keep only their tilt true."""
    columns = sample.rgb.shape[1] // HEAD_STRIDE

    def moved(image: np.ndarray) -> np.ndarray:
        return np.roll(image[:, ::-1] if mirror else image, yaw * image.shape[1] // columns, 1)

    maps = {name: moved(image) for name, image in vars(sample.truth).items() if isinstance(image, np.ndarray)}
    return PanoSample(moved(sample.rgb), replace(sample.truth, **maps))  # type: ignore[arg-type]


def mean_directions(labels: np.ndarray) -> np.ndarray:
    """Each label's centre as the mean direction of its pixels."""
    rays, sums = rays_of(labels), np.zeros((int(labels.max()) + 1, 3))
    np.add.at(sums, labels, rays * np.hypot(rays[..., :1], rays[..., 1:2]))
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


def box_centres(labels: np.ndarray) -> np.ndarray:
    """The paper's: the middle of each label's bounding box, here taken the short way round. A ring's is its pole."""
    camera, centres = Equirectangular(labels.shape[1], labels.shape[0]), np.zeros((int(labels.max()) + 1, 3))
    for label in np.unique(labels):
        rows, columns = (np.flatnonzero((labels == label).any(axis)) for axis in (1, 0))
        gaps = np.diff(columns, append=columns[0] + camera.width)
        row, column = (rows[0] + rows[-1]) / 2, columns[gaps.argmax()] + gaps.max() / 2 + camera.width / 2
        pole = [0, 0, 1 if row < camera.height / 2 else -1]
        centres[label] = pole if gaps.max() == 1 else camera.directions(np.array(column), np.array(row))
    return centres


def targets(sample: PanoSample, unit: float, centres_of: Callable[[np.ndarray], np.ndarray]) -> Batch:
    """From a `labelled` sample. Range is measured in `unit` metres."""
    normals, labels = sample.truth.normals, sample.truth.planes
    assert normals is not None and labels is not None
    rays, centres = rays_of(labels), centres_of(labels)
    nearness = (rays @ centres[1:].T).max(-1, initial=-1)
    arrays = {
        "log_range": np.log(sample.truth.range / unit)[None],
        "normal_class": normal_classes(normals),
        "centres": np.exp((nearness - 1) / CENTRE_RADIUS**2)[None].astype(np.float32),
        "offsets": turned_to_longitude(centres[labels] - rays, -1).transpose(2, 0, 1).astype(np.float32),
        "planar": labels[None] > 0,
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def class_loss(heads: Heads, batch: Batch, known: Tensor) -> Tensor:
    return masked_mean(
        F.cross_entropy(heads.normal_class, batch["normal_class"].long(), reduction="none")[:, None], known[ON_HEADS]
    )


def offset_loss(heads: Heads, batch: Batch) -> Tensor:
    return masked_mean((heads.offsets - batch["offsets"].float()).abs().sum(1, keepdim=True), batch["planar"])
