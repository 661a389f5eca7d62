import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from scenes import DEMO_HEIGHT, demo_panorama, room_range, shifted_pair

from depth_core.cameras import Equirectangular, pixel_rays
from depth_core.errors import InputError
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros import PanoEstimator
from psdepth_training.pano_task import PanoTask
from psdepth_training.recipe import Phase, Recipe
from psdepth_training.render.truth import exact_planes
from psdepth_training.samples import PanoSample, StereoSample
from psdepth_training.stereo_task import StereoTask
from psdepth_training.trainer import train


def recipe(architecture, steps, **changes):
    phases = [Phase(steps=steps, batch=2, crop=(64, 160))]
    settings = {
        "scenes": 1,
        "learning_rate": 0.006,
        "warmup_steps": 2,
        "decay_steps": steps // 2,
        "save_every": 2,
    } | changes
    return Recipe(architecture=architecture, phases=phases, **settings)


@pytest.fixture
def stereo_task(tmp_path):
    folders = [tmp_path / f"wall{shift}" for shift in range(4, 30, 5)]
    for folder, shift in zip(folders, range(4, 30, 5), strict=True):
        StereoSample(*shifted_pair(shift), np.full((272, 480), shift, np.float32)).save(folder)
    return StereoTask(folders)


def test_stereo_learns_to_match(stereo_task, tmp_path):
    weights = train(stereo_task, recipe("hsm-lite", 160, save_every=500), tmp_path / "run")
    estimator = StereoEstimator(checkpoint=weights, max_disparity=48, backend="torch")
    assert all(np.median(np.abs(estimator(*shifted_pair(shift)).disparity - shift)) < 2 for shift in (7, 27))


def test_an_interrupted_run_resumes_to_the_same_weights(stereo_task, tmp_path, monkeypatch):
    unbroken = load_file(train(stereo_task, recipe("hsm-lite", 6), tmp_path / "unbroken"))
    real_batch, steps = stereo_task.batch, iter(range(3))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            stereo_task, "batch", lambda *arguments: real_batch(*arguments) if next(steps, None) is not None else 1 / 0
        )
        train(stereo_task, recipe("hsm-lite", 6), tmp_path / "broken")
    with pytest.raises(InputError, match="another recipe"):
        train(stereo_task, recipe("hsm-lite", 6, seed=1), tmp_path / "broken")
    resumed = load_file(train(stereo_task, recipe("hsm-lite", 6), tmp_path / "broken"))
    assert all(torch.equal(resumed[name], tensor) for name, tensor in unbroken.items())


def test_pano_learns_a_room(tmp_path):
    camera, low, high = Equirectangular(512, 256), [-4, -4, -DEMO_HEIGHT], [4, 4, 2.5]
    distance, rgb = room_range(camera, low, high), cv2.resize(demo_panorama()[0], (512, 256))
    points = pixel_rays(camera) * distance[..., None]
    normals = np.isclose(points, low, atol=1e-3).astype(np.float32) - np.isclose(points, high, atol=1e-3)
    PanoSample(rgb, distance, normals, exact_planes(camera, distance, normals), DEMO_HEIGHT).save(tmp_path / "room")
    backbone = PanoEstimator(
        camera_height=1, device="cpu"
    ).engine.network.backbone  # saves downloading the published one
    save_file(
        {name: tensor.contiguous() for name, tensor in backbone.state_dict().items()}, tmp_path / "backbone.safetensors"
    )

    weights = train(PanoTask([tmp_path / "room"], tmp_path), recipe("pano-lite", 40, save_every=500), tmp_path / "run")
    learnt = PanoEstimator(camera_height=DEMO_HEIGHT, checkpoint=weights, backend="torch")(rgb).range
    assert np.median(np.abs(learnt[::2, ::2] / distance - 1)) < 0.1
