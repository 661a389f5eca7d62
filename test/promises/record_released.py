"""Writes released/results.npz. It runs only on the first release's code, so that no later change can move the mark:

git archive --prefix=release/ 0a5b599 | tar -x -C /tmp
PYTHONPATH=/tmp/release python test/promises/record_released.py
"""

import json
import tempfile
from pathlib import Path

import first_release as release
import numpy as np

import hsm_stereo_ros
import pano_depth_ros


def record(folder):
    for package in (hsm_stereo_ros, pano_depth_ros):
        code = Path(package.__file__).with_name("estimator.py")
        assert code.read_bytes() == release.from_history(f"{package.__name__}/estimator.py", folder).read_bytes()
        assert not code.is_relative_to(release.RELEASED.resolve().parents[2]), "this is the checkout's own code"
    weights = {sensor: release.from_history(name, folder) for sensor, name in release.WEIGHTS.items()}
    cases, layouts = {"pano-lite": release.pano_outputs(weights["pano"], backend="torch")}, {}
    for level in ("coarse", "medium", "fine"):
        pair = release.demo_pair(folder)
        cases[f"hsm-lite {level}"] = release.stereo_outputs(weights["stereo"], pair, level=level, backend="torch")
    networks = hsm_stereo_ros.StereoEstimator.architectures | pano_depth_ros.PanoEstimator.architectures
    for case, (architecture, settings) in release.TRAINABLE.items():
        ranges = "range over camera height" if settings.get("normalised", True) else "range in metres"
        layouts[case] = {
            "tensors": {
                name: list(tensor.shape) for name, tensor in networks[architecture](**settings).state_dict().items()
            },
            "metadata": {
                "format_version": "1",
                "architecture": architecture,
                "normalisation": "disparity in pixels" if case.startswith("hsm") else ranges,
                "settings": json.dumps(settings),
                "recipe": "{}",
            },
        }
        cases[case] = release.seeded_outputs(case, release.write_seeded_checkpoint(folder / case, **layouts[case]))
    arrays = {f"{case}/{name}": values for case, outputs in cases.items() for name, values in outputs.items()}
    np.savez_compressed(release.RELEASED / "results.npz", layouts=json.dumps(layouts).encode(), **arrays)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
