"""What users stored with the first release opens whole: checkpoints and training state. Bags are with the nodes."""

import json
import shutil

import cv2
import first_release as release
import numpy as np
import pytest
from pytest import approx
from safetensors.numpy import load_file

from hsm_stereo_ros import StereoEstimator


@pytest.fixture(scope="module")
def recorded():
    with np.load(release.RELEASED / "results.npz") as results:
        return dict(results)


def assert_as_released(outputs, recorded, case):
    """CPUs round differently, and at a few pixels that tips the choice between two surfaces."""
    tolerances = {"disparity": {"atol": 0.02}, "range": {"rtol": 0.002}, "confidence": {"atol": 0.01}}
    for name, values in outputs.items():
        expected = recorded[f"{case}/{name}"]
        assert (values.shape, values.dtype) == (expected.shape, expected.dtype), name
        assert np.isclose(values, expected, **tolerances.get(name, {})).mean() > 0.99, name


@pytest.mark.parametrize(
    ("level", "backend"), [("fine", "auto"), ("fine", "torch"), ("medium", "torch"), ("coarse", "torch")]
)
def test_the_released_stereo_weights_give_the_same_result(tmp_path, recorded, level, backend):
    weights = release.from_history(release.WEIGHTS["stereo"], tmp_path)
    outputs = release.stereo_outputs(
        weights, release.demo_pair(tmp_path), level=level, backend=backend, min_confidence=0.7
    )
    assert_as_released(outputs, recorded, f"hsm-lite {level}")


@pytest.mark.parametrize("backend", ["auto", "torch"])
def test_the_released_panorama_weights_give_the_same_result(tmp_path, recorded, backend):
    outputs = release.pano_outputs(
        release.from_history(release.WEIGHTS["pano"], tmp_path), backend=backend, min_confidence=0.3
    )
    assert_as_released(outputs, recorded, "pano-lite")
    assert np.median(outputs["range"][-1]) == approx(release.ROOM_HEIGHT, abs=0.04)


@pytest.mark.parametrize("case", release.TRAINABLE)
def test_a_checkpoint_with_the_released_tensors_gives_the_same_result(tmp_path, recorded, case):
    layout = json.loads(recorded["layouts"].item())[case]
    checkpoint = release.write_seeded_checkpoint(tmp_path / "weights.safetensors", **layout)
    outputs = release.seeded_outputs(case, checkpoint)
    checkpoint.unlink()  # Up to 150 MB, and pytest keeps its folders.
    del outputs["valid"]  # It follows the default threshold, which may move with the shipped weights.
    assert_as_released(outputs, recorded, case)


def test_the_released_run_resumes_at_step_3(real_data, tmp_path):
    stored, run = release.stored_by_a_user(real_data), tmp_path / "run"
    run.mkdir()
    shutil.copyfile(stored / "run/state.safetensors", run / "state.safetensors")
    before = load_file(run / "state.safetensors")
    network = {name.removeprefix("network/"): before[name] for name in before if name.startswith("network/")}
    command = ("train", stored / "recipe.yaml", "--data", stored / "pairs", "-o", run)

    release.psdepth(*command)  # The recipe has three steps, so this only writes the stored network out.
    weights = load_file(run / "weights.safetensors")
    assert before["run/step"] == 3 and network
    assert all(np.array_equal(weights[name], values.astype(weights[name].dtype)) for name, values in network.items())

    release.psdepth(*command, "--set", "phases.0.steps=4")
    after = load_file(run / "state.safetensors")
    assert after["run/step"] == 4
    moved = max(np.abs(after[f"network/{name}"] - values).max() for name, values in network.items())
    assert 0 < moved < 1e-4  # one step at a rate of 1e-5
    counters = [name for name in before if name.endswith("/step") and name.startswith("optimiser/") and before[name]]
    assert counters and all(after[name] == 4 for name in counters)
    # Adam's running squares decay by 2% a step, and gradients only add to them. Muon's momentum decays by 5%.
    squares, momenta = ([name for name in before if name.endswith(end)] for end in ("/exp_avg_sq", "/momentum"))
    assert squares and all((after[name] >= 0.979 * before[name] - 1e-30).all() for name in squares)
    gradient = np.concatenate([(after[name] - 0.95 * before[name]).ravel() / 0.05 for name in momenta])
    assert 0 < np.linalg.norm(gradient) < 2.001  # the recipe's gradient_limit

    pair = stored / "pairs/train/wall"
    views = (cv2.cvtColor(cv2.imread(str(pair / f"{side}.jpg")), cv2.COLOR_BGR2RGB) for side in ("left", "right"))
    result = StereoEstimator(checkpoint=run / "weights.safetensors", backend="torch")(*views)
    truth = cv2.imread(str(pair / "disparity.png"), cv2.IMREAD_UNCHANGED) / 256
    assert np.median(result.disparity) == approx(np.median(truth), abs=0.2)
