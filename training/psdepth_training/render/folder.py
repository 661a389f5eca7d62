"""Renders a data set into a folder. A stopped run continues where it was."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from depth_core.files.output_folder import OutputFolder

from ..datasets.samples import PanoSample, SceneStyle, StereoSample
from .assets.library import Assets
from .sampling.samples import VIEWS_PER_SCENE, panoramas, stereo_pairs

SAMPLERS: dict[str, Callable[[Assets, Generator, SceneStyle], Iterator[StereoSample | PanoSample]]] = {
    "stereo": stereo_pairs,
    "pano": panoramas,
}


def render_folder(
    sensor: str, folder: Path, scenes: int, seed: int, furniture: Path | None = None, style: SceneStyle = "plain"
) -> list[Path]:
    """Returns the samples' folders."""
    names = [f"{seed}-{style}-{scene:06}".replace("-plain", "") for scene in range(scenes)]
    missing = [scene for scene, name in enumerate(names) if not (folder / f".{name}.done").exists()]
    if missing:
        output = OutputFolder(folder, "render")
        output.check(f"{names[scene]}-{view}" for scene in missing for view in range(VIEWS_PER_SCENE))
        assets = Assets(furniture)
        folder.mkdir(parents=True, exist_ok=True)
        for scene in tqdm(missing, f"rendering {sensor}", unit="scene", mininterval=2):
            rng = np.random.default_rng(
                [seed, scene, list(SAMPLERS).index(sensor) + len(SAMPLERS) * get_args(SceneStyle).index(style)]
            )
            for view, sample in enumerate(SAMPLERS[sensor](assets, rng, style)):
                sample.save(output, f"{names[scene]}-{view}")
            (folder / f".{names[scene]}.done").touch()
    return [path for name in names for view in range(VIEWS_PER_SCENE) if (path := folder / f"{name}-{view}").is_dir()]
