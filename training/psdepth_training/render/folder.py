"""Renders a data set into a folder. A stopped run continues where it was."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from depth_core.files.output_folder import OutputFolder

from ..datasets.samples import PanoSample, SceneStyle, StereoSample
from .assets.library import Assets
from .sampling.pano import panoramas
from .sampling.places import VIEWS_PER_SCENE
from .sampling.stereo import stereo_pairs
from .scenes.styles import STYLES, Style


class Sampler(NamedTuple):
    samples: Callable[[Assets, Generator, Style], Iterator[StereoSample | PanoSample]]  # of one scene
    stream: int  # see `Style.stream`


SAMPLERS = {"stereo": Sampler(stereo_pairs, stream=0), "pano": Sampler(panoramas, stream=1)}


def render_folder(
    sensor: str, folder: Path, scenes: int, seed: int, furniture: Path | None = None, style: SceneStyle = "plain"
) -> list[Path]:
    """Returns the samples' folders."""
    sampler = SAMPLERS[sensor]
    scene_style = STYLES[style]
    names = [f"{seed}-{scene_style.prefix}{scene:06}" for scene in range(scenes)]
    missing = [scene for scene, name in enumerate(names) if not (folder / f".{name}.done").exists()]
    if missing:
        output = OutputFolder(folder, "render")
        output.check(f"{names[scene]}-{view}" for scene in missing for view in range(VIEWS_PER_SCENE))
        assets = Assets(furniture)
        folder.mkdir(parents=True, exist_ok=True)
        for scene in tqdm(missing, f"rendering {sensor}", unit="scene", mininterval=2):
            rng = np.random.default_rng([seed, scene, scene_style.stream + sampler.stream])
            for view, sample in enumerate(sampler.samples(assets, rng, scene_style)):
                sample.save(output, f"{names[scene]}-{view}")
            (folder / f".{names[scene]}.done").touch()
    views = [folder / f"{name}-{view}" for name in names for view in range(VIEWS_PER_SCENE)]
    return [path for path in views if path.is_dir()]
