"""Everything that scenes are made of: furniture, and one mip-mapped atlas of all textures."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from . import textures
from .furniture import DEBIAN_FOLDER, Model, asset_cache, load_furniture
from .textures import GENERATORS, TEXTURE_SIZE

TEXTURES_PER_KIND = 48
MIP_LEVELS = TEXTURE_SIZE.bit_length()  # Each is half the size of the last, down to one texel.


class Assets:
    def __init__(self, furniture_folder: Path | None = None) -> None:
        self.models = load_furniture(furniture_folder or DEBIAN_FOLDER)
        self._matches: dict[str, list[Model]] = {}
        self._first_photo = len(GENERATORS) * TEXTURES_PER_KIND
        counts = [len(model.mesh["pictures"]) for model in self.models]
        starts = self._first_photo + np.cumsum([0, *counts])
        self.first_picture = {model: int(start) for model, start in zip(self.models, starts, strict=False)}

        pictures = [zlib.crc32(model.mesh["pictures"].tobytes()) for model in self.models]
        key = (zlib.crc32(Path(textures.__file__).read_bytes()), pictures)
        # Texture × texel × RGBA, finest level first.
        self.atlas = asset_cache().arrays(key, lambda: {"atlas": self._build_atlas()})["atlas"]

    def model(self, rng: Generator, pattern: str) -> Model:
        """A random model of a kind, such as those in `catalogue`."""
        if pattern not in self._matches:
            self._matches[pattern] = [model for model in self.models if re.search(pattern, model.label)]
        return self._matches[pattern][rng.integers(len(self._matches[pattern]))]

    def texture(self, rng: Generator, kinds: Sequence[str]) -> int:
        """A random texture of one of the kinds: a name in `GENERATORS`, or "photo" for the furniture's own."""
        kind = kinds[int(rng.integers(len(kinds)))]
        if kind == "photo":
            return int(rng.integers(self._first_photo, len(self.atlas)))
        return list(GENERATORS).index(kind) * TEXTURES_PER_KIND + int(rng.integers(TEXTURES_PER_KIND))

    def _build_atlas(self) -> np.ndarray:
        rng = np.random.default_rng(0)
        pictures = [
            cv2.cvtColor((255 * generate(rng).clip(0, 1)).astype(np.uint8), cv2.COLOR_RGB2RGBA)
            for generate in GENERATORS.values()
            for _ in range(TEXTURES_PER_KIND)
        ]
        pictures += [picture for model in self.models for picture in model.mesh["pictures"]]
        return np.array([_mip_map(picture) for picture in pictures])


def _mip_map(picture: np.ndarray) -> np.ndarray:
    sides = [TEXTURE_SIZE >> level for level in range(MIP_LEVELS)]
    levels = [cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA) for side in sides]
    return np.concatenate([level.reshape(-1, 4) for level in levels])
