"""pano-lite's backbone is frozen, so it is quantised once, and each panorama's features are computed once."""

import hashlib
import sys
from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from depth_core.errors import InputError
from depth_core.files.disk_cache import DiskCache
from depth_core.inference.layers import imagenet_normalised
from depth_core.inference.source_digest import source_digest
from pano_depth_ros.networks.pano_lite.backbone import Backbone
from pano_depth_ros.networks.pano_lite.network import INPUT_SIZE, PanoLite

from .. import datasets
from ..augment.choices import Augmentation, happens
from ..augment.pano import MIRROR_CHANCE, maybe_from_ring, photographed, rearranged
from ..datasets.items import PanoItem
from ..datasets.mixture import Mixture
from ..datasets.samples import PanoSample
from .interface import Batch
from .pano_targets import labelled, mean_directions, targets
from .pretrained import published_backbone
from .quantisation import quantise
from .zenith import tilted

CALIBRATION_PANORAMAS = 24
TILTED_EVERY = 4  # panoramas, one is also kept at a tilt
ROOM_PER_PANORAMA = 3_500_000  # bytes. Its entries take two thirds of that, so only stale ones are pushed out.


class CachedPanorama(NamedTuple):
    item: PanoItem
    key: object
    is_tilted: bool


class FeatureCache:
    """Features can be turned afterwards, but not mirrored or recoloured: that is decided once for each panorama."""

    def __init__(
        self, backbone: Backbone, mixture: Mixture[PanoItem], without: Collection[Augmentation], folder: Path
    ) -> None:
        self._backbone = deepcopy(backbone)
        self._mixture = mixture
        self._mirrors = "flip" not in without
        self._recolours = "colour" not in without
        count = sum(len(items) for _, items in mixture.sets)
        self._disk = DiskCache(folder / "features", count * ROOM_PER_PANORAMA)
        weights = _digest(tensor.cpu().numpy() for tensor in backbone.state_dict().values())
        self._shared_key = (_code_digest(), weights, backbone.grid, self._mirrors, self._recolours)

    def fill(self, device: torch.device, at_a_tilt: bool = False) -> Mixture[CachedPanorama]:
        """Compute what is missing or damaged, and return the panoramas that can be used."""
        self._backbone.to(device)
        sets = []
        for source, items in self._mixture.sets:
            usable = []
            for item in tqdm(items[:: TILTED_EVERY if at_a_tilt else 1], "features", mininterval=2, delay=2):
                key = (self._shared_key, item.name, item.file_versions(), at_a_tilt)
                panorama = CachedPanorama(item, key, at_a_tilt)
                try:
                    self.read(panorama)
                    usable.append(panorama)
                except InputError as error:
                    print(f"skipping: {error}", file=sys.stderr)
            if not usable:
                raise InputError(f"none of the {source.kind} samples can be used")
            sets.append((source, usable))
        self._backbone.cpu()  # The processes that load data mend later damage themselves, and cannot use the GPU.
        return Mixture(sets)

    def read(self, panorama: CachedPanorama) -> Batch:
        """Its `features`, its `rgb` and the heads' targets; or at a tilt, its `features` and its `zenith`."""
        arrays = self._disk.arrays(panorama.key, lambda: self._computed(panorama))
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _computed(self, panorama: CachedPanorama) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([*hashlib.sha256(panorama.item.name.encode()).digest()[:8], panorama.is_tilted])
        sample = labelled(panorama.item, INPUT_SIZE, needs_height=True)
        if panorama.is_tilted:
            rgb, zenith = tilted(rng, sample, self._recolours)
            return {"features": self._features(rgb).half().contiguous().numpy(), "zenith": zenith.astype(np.float32)}
        sample = rearranged(sample, mirror=self._mirrors and happens(rng, MIRROR_CHANCE))
        if self._recolours:
            sample = maybe_from_ring(rng, PanoSample(photographed(rng, sample.rgb), sample.truth))
        maps = {"features": self._features(sample.rgb), "rgb": torch.from_numpy(sample.rgb)}
        maps |= targets(sample, sample.truth.camera_height or 1, mean_directions)
        return {
            name: (image.half() if image.is_floating_point() else image).contiguous().numpy()
            for name, image in maps.items()
        }

    @torch.no_grad()
    def _features(self, rgb: np.ndarray) -> Tensor:
        return self._backbone(_as_input(torch.from_numpy(rgb)[None].to(self._backbone.positions.device)))[0].cpu()


def quantised_weights(items: Iterable[PanoItem], folder: Path) -> dict[str, Tensor]:
    """The published backbone's, packed to suit the first few of these panoramas."""
    pictures = list(islice(_usable_pictures(items), CALIBRATION_PANORAMAS))
    if not pictures:
        raise InputError("none of the first data set's samples can be used")

    def compute() -> dict[str, np.ndarray]:
        backbone = published_backbone()
        quantise(backbone, _as_input(torch.from_numpy(np.stack(pictures))))
        return {name: tensor.contiguous().numpy() for name, tensor in backbone.state_dict().items()}

    arrays = DiskCache(folder / "backbone").arrays((_code_digest(), _digest(pictures)), compute)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _usable_pictures(items: Iterable[PanoItem]) -> Iterator[np.ndarray]:
    for item in items:
        try:
            yield labelled(item, INPUT_SIZE, needs_height=True).rgb
        except InputError:
            continue  # It is named when the features are computed.


def _code_digest() -> str:
    return source_digest(__name__, datasets.__name__, PanoLite.__module__)


def _digest(arrays: Iterable[np.ndarray]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def _as_input(rgb: Tensor) -> Tensor:
    return imagenet_normalised(rgb.permute(0, 3, 1, 2).float())
