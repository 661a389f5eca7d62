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
from .sampling.drives import FRAMES, drive
from .sampling.pano import panoramas
from .sampling.places import VIEWS_PER_SCENE
from .sampling.stereo import stereo_pairs
from .scenes.styles import STYLES, Style


class Sampler(NamedTuple):
    samples: Callable[[Assets, Generator, Style], Iterator[StereoSample | PanoSample]]  # of one scene
    stream: int  # see `Style.stream`
    most_samples: int = VIEWS_PER_SCENE
    sample_name: str = "{scene}-{view}"


SAMPLERS = {
    "stereo": Sampler(stereo_pairs, stream=0),
    "pano": Sampler(panoramas, stream=1),
    "drives": Sampler(drive, stream=1000, most_samples=FRAMES, sample_name="{scene}/{view}"),
}


def render_folder(
    sensor: str, folder: Path, scenes: int, seed: int, furniture: Path | None = None, style: SceneStyle = "plain"
) -> list[Path]:
    """Returns the samples' folders."""
    sampler = SAMPLERS[sensor]
    scene_style = STYLES[style]
    names = [f"{seed}-{scene_style.prefix}{scene:06}" for scene in range(scenes)]
    samples = [
        [sampler.sample_name.format(scene=name, view=view) for view in range(sampler.most_samples)] for name in names
    ]
    missing = [scene for scene, name in enumerate(names) if not (folder / f".{name}.done").exists()]
    if missing:
        output = OutputFolder(folder, "render")
        output.check(sample for scene in missing for sample in samples[scene])
        assets = Assets(furniture)
        folder.mkdir(parents=True, exist_ok=True)
        for scene in tqdm(missing, f"rendering {sensor}", unit="scene", mininterval=2):
            rng = np.random.default_rng([seed, scene, scene_style.stream + sampler.stream])
            for view, sample in enumerate(sampler.samples(assets, rng, scene_style)):
                sample.save(output, samples[scene][view])
            (folder / f".{names[scene]}.done").touch()
    views = [folder / sample for of_scene in samples for sample in of_scene]
    return [path for path in views if path.is_dir()]
