"""Renders a data set into a folder. A stopped run continues where it was."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from .assets import Assets
from .samples import panoramas, stereo_pairs

SAMPLERS = {"stereo": stereo_pairs, "pano": panoramas}


def render_folder(assets: Assets, sensor: str, folder: Path, scenes: range, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for scene in tqdm(scenes, f"rendering {sensor}", unit="scene", mininterval=2):
        name = f"{seed}-{scene:06}"
        done = folder / f".{name}.done"
        if not done.exists():
            rng = np.random.default_rng([seed, scene, list(SAMPLERS).index(sensor)])
            for view, sample in enumerate(SAMPLERS[sensor](assets, rng)):
                sample.save(folder / f"{name}-{view}")
            done.touch()
