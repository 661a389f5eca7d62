import os
import shutil
import signal
import subprocess
import time

import cv2
import numpy as np
import pytest
import torch
import yaml
from pytest import approx
from safetensors.torch import load_file
from scenes import DEMO_HEIGHT, box_room, demo_panorama, shifted_pair, write, write_walls
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from depth_core.inference.checkpoints import read_checkpoint
from depth_tools.__main__ import main
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros import PanoEstimator
from psdepth_training.tasks import pano_lite, pano_resnet50
from psdepth_training.tasks.registry import architecture_named

SOURCE_KEYS = {"hsm": {"scale": [0.8, 1.3]}}
PHASE_KEYS = {"hsm": {"crop": [64, 192], "search": 64}, "hsm-lite": {"crop": [64, 192]}}


def command(folder, architecture, steps, run="run", **changes):
    """The arguments of a small run on the data in the folder."""
    source = {"kind": f"{architecture_named(architecture).sensor.name}-folder"} | SOURCE_KEYS.get(architecture, {})
    phase = {"steps": steps, "batch": 2} | PHASE_KEYS.get(architecture, {})
    recipe = {
        "architecture": architecture,
        "data": [source],
        "phases": [phase],
        "learning_rate": 0.006,
        "warmup_steps": 2,
    }
    (folder / "recipe.yaml").write_text(yaml.dump(recipe | changes))
    return ["train", f"{folder}/recipe.yaml", "--data", f"{folder}/data", "-o", f"{folder}/{run}"]


@pytest.fixture
def walls(tmp_path):
    write_walls(tmp_path / "data", range(4, 36, 5))
    return tmp_path


@pytest.fixture
def room(tmp_path):
    """The demo's picture with another room's depth, which only training on it can teach."""
    write(tmp_path / "data/room/rgb.png", cv2.resize(demo_panorama()[0], (512, 256)))
    write(tmp_path / "data/room/depth.npy", box_room())
    return tmp_path


def room_error(checkpoint=None):
    estimate = PanoEstimator(camera_height=DEMO_HEIGHT, checkpoint=checkpoint, backend="torch")(
        demo_panorama()[0]
    ).range
    return np.abs(estimate / box_room(width=1024) - 1).mean()


@pytest.mark.parametrize("architecture", ["hsm-lite", "hsm"])
def test_stereo_networks_learn_to_match(walls, architecture):
    main(command(walls, architecture, 120, without=["colour", "masking"]))
    estimator = StereoEstimator(checkpoint=walls / "run/weights.safetensors", max_disparity=56, backend="torch")
    errors = [np.median(np.abs(estimator(*shifted_pair(shift, 192, 64)).disparity - shift)) for shift in (7, 31)]
    assert max(errors) < 5  # One guess for both is 12 px wrong.


def test_a_network_grows_only_when_asked_and_keeps_what_it_had_learned(walls):
    main(command(walls, "hsm-lite", 1, "first", settings={"surfaces": False}))
    second = {"start_from": f"{walls}/first/weights.safetensors", "learning_rate": 1e-7, "seed": 1}
    with pytest.raises(SystemExit, match="not the recipe's"):
        main(command(walls, "hsm-lite", 1, settings={"surfaces": True}, **second))
    for steps in (1, 2):  # The second resumes the first.
        main(command(walls, "hsm-lite", steps, "tuned", decay_steps=1, **second))
        assert read_checkpoint(walls / "tuned/weights.safetensors")[1].settings == {"surfaces": False}
    main(command(walls, "hsm-lite", 1, grow=True, **second))
    small, grown = (load_file(walls / run / "weights.safetensors") for run in ("first", "run"))
    name = "refine_again.choose.weight"
    assert len(grown[name]) > len(small[name]) and small.keys() < grown.keys()
    assert torch.allclose(grown[name][: len(small[name])], small[name], atol=1e-5)


def test_pano_lite_fine_tunes_and_logs_its_validation(room):
    main(
        command(
            room,
            "pano-lite",
            30,
            start_from="shipped",
            without=["flip"],
            learning_rate=0.002,
            validation=[{"kind": "pano-folder"}],
        )
    )
    error = room_error(room / "run/weights.safetensors")
    assert error < room_error() / 2
    log = EventAccumulator(str(room / "run")).Reload()
    assert log.Scalars("pano-folder . all/mre")[-1].value == approx(error, abs=0.02)
    assert log.Tags()["images"] and "loss/offsets" in log.Tags()["scalars"]


@pytest.mark.parametrize("switches", [{}, {"normalised": False, "normal_head": False, "plane_head": False}])
def test_pano_resnet50_trains_with_and_without_its_parts(room, switches):
    settings = {
        "settings": {"height": 64} | switches,
        "optimiser": "adam",
        "weight_decay": 0,
        "learning_rate": 0.001,
        "decay": "polynomial",
    }
    main(command(room, "pano-resnet50", 45, start_from="random", without=["colour", "flip", "yaw"], **settings))
    blind = np.abs(np.median(box_room()) / box_room() - 1).mean()
    assert room_error(room / "run/weights.safetensors") < 0.7 * blind
    losses = {tag for tag in EventAccumulator(str(room / "run")).Reload().Tags()["scalars"] if tag.startswith("loss/")}
    assert losses == {"loss/range"} | (set() if switches else {"loss/class", "loss/centres", "loss/offsets"})


def assert_same_weights(run, other_run):
    weights, others = (load_file(folder / "weights.safetensors") for folder in (run, other_run))
    assert weights.keys() == others.keys()
    assert all(torch.equal(others[name], tensor) for name, tensor in weights.items())


def steps_done(run):
    return int(read_checkpoint(run / "state.safetensors")[0]["run/step"]) if (run / "state.safetensors").exists() else 0


def test_two_ranks_killed_at_any_moment_resume_to_the_same_weights(walls, torchrun):
    def arguments(run):
        return [
            *torchrun,
            *command(walls, "hsm-lite", 30, run, save_every=1, precision="no", validation=[{"kind": "stereo-folder"}]),
        ]

    subprocess.run(arguments("unbroken"), check=True, timeout=400)
    with subprocess.Popen(arguments("broken")) as launcher:
        while steps_done(walls / "broken") < 4:
            assert launcher.poll() is None
            time.sleep(0.02)
        ranks = subprocess.check_output(["pgrep", "-P", str(launcher.pid)]).split()
        for process in (*map(int, ranks), launcher.pid):
            os.kill(process, signal.SIGKILL)
    assert len(ranks) == 2 and steps_done(walls / "broken") < 30
    subprocess.run(arguments("broken"), check=True, timeout=400)
    assert_same_weights(walls / "broken", walls / "unbroken")
    assert EventAccumulator(str(walls / "unbroken")).Reload().Scalars("stereo-folder . all/avgerr")[0].step == 30


def test_mixed_precision_trains_and_another_recipe_never_overwrites_a_run(walls):
    subprocess.run(
        ["psdepth", *command(walls, "hsm-lite", 2, start_from="shipped", precision="bf16", learning_rate=1e-5)],
        check=True,
    )
    result = StereoEstimator(checkpoint=walls / "run/weights.safetensors", backend="torch")(*shifted_pair(20))
    assert np.median(result.disparity) == approx(20, abs=0.3)
    with pytest.raises(SystemExit, match="another recipe"):
        main(command(walls, "hsm-lite", 2, seed=1))


def test_a_run_resumes_without_the_checkpoint_that_it_started_from(walls):
    first = shutil.copy(StereoEstimator.shipped_weights, walls / "first.safetensors")
    keys = {"start_from": str(first), "decay_steps": 1}
    main(command(walls, "hsm-lite", 2, "unbroken", **keys))
    main(command(walls, "hsm-lite", 1, **keys))
    first.unlink()
    main(command(walls, "hsm-lite", 2, **keys))
    assert_same_weights(walls / "run", walls / "unbroken")


@pytest.mark.parametrize(("architecture", "settings"), [("pano-lite", {}), ("pano-resnet50", {"height": 64})])
def test_a_run_resumes_without_its_published_backbone(room, monkeypatch, architecture, settings):
    shipped_backbone = PanoEstimator(camera_height=1, backend="torch").network.backbone.state_dict()
    monkeypatch.setattr(pano_lite, "quantised_weights", lambda *_: shipped_backbone)
    monkeypatch.setattr(pano_resnet50, "load_published_resnet", lambda _: None)
    keys = {"settings": settings, "start_from": "published", "decay_steps": 1, "optimiser": "sgd"}
    main(command(room, architecture, 1, **keys))
    monkeypatch.delattr(pano_lite, "quantised_weights")
    monkeypatch.delattr(pano_resnet50, "load_published_resnet")
    shutil.rmtree(room / "run/cache", ignore_errors=True)
    main(command(room, architecture, 2, **keys))
    assert steps_done(room / "run") == 2
    shutil.rmtree(room / "run")  # It is large, and pytest keeps its folders.


def test_one_recipe_makes_its_earlier_runs_and_resumes_to_the_same_weights(walls):
    main(command(walls, "hsm-lite", 2, "first", settings={"surfaces": False}))
    first = yaml.safe_load((walls / "recipe.yaml").read_text())
    main(command(walls, "hsm-lite", 2, "second", start_from=f"{walls}/first/weights.safetensors", grow=True))
    for _ in range(2):
        main(command(walls, "hsm-lite", 2, earlier_runs=[first], grow=True))
        assert_same_weights(walls / "run/earlier/1", walls / "first")
        assert_same_weights(walls / "run", walls / "second")


def test_calibration_learns_to_doubt_wrong_ranges_and_leaves_them_as_they_are(room):
    main(command(room, "pano-lite", 60, start_from="shipped", calibrate=True, without=["flip"]))
    before, after = (
        PanoEstimator(camera_height=DEMO_HEIGHT, checkpoint=weights, backend="torch")(demo_panorama()[0])
        for weights in (None, room / "run/weights.safetensors")
    )
    assert after.range == approx(before.range, rel=1e-4)
    assert after.confidence.mean() < before.confidence.mean() - 0.1
