import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from pytest import approx
from scenes import demo_panorama

from depth_core.errors import InputError
from depth_core.inference.checkpoints import Description, write_checkpoint
from hsm_stereo_ros import StereoEstimator
from hsm_stereo_ros.networks.hsm import Hsm
from pano_depth_ros import PanoEstimator
from pano_depth_ros.networks.pano_resnet50 import PanoResNet50


@pytest.fixture(scope="module")
def published(real_data, tmp_path_factory):
    """A checkpoint in the authors' format with seeded weights, and what their code gives with it."""
    folder, path = real_data.parent / "hsm-published", tmp_path_factory.mktemp("hsm") / "final-768px.tar"
    subprocess.run([sys.executable, folder / "make_checkpoint.py", path], check=True)
    return path, np.load(folder / "expected.npz")


@pytest.mark.parametrize(
    ("level", "number", "backend"),
    [("fine", 1, "auto"), ("fine", 1, "torch"), ("medium", 2, "torch"), ("coarse", 3, "torch")],
)
def test_hsm_matches_the_authors_code(published, level, number, backend):
    path, expected = published
    result = StereoEstimator(checkpoint=path, max_disparity=256, level=level, backend=backend, device="cpu")(
        expected["left"], expected["right"]
    )
    assert np.abs(result.disparity[::2, ::2] - expected[f"disparity_level{number}"]).max() < 0.05
    assert np.abs(-np.log2(result.confidence[::2, 256::2]) - expected[f"entropy_level{number}"][:, 128:]).max() < 0.01


def test_old_published_files_load_and_incomplete_ones_do_not(published, tmp_path):
    tensors = torch.load(published[0])["state_dict"]
    old = {name: tensor for name, tensor in tensors.items() if "num_batches" not in name}
    torch.save({"state_dict": old}, tmp_path / "old.tar")
    assert StereoEstimator(checkpoint=tmp_path / "old.tar", backend="torch")(
        *np.zeros((2, 70, 99), np.uint8)
    ).disparity.shape == (70, 99)
    old.pop("module.decoder3.classify.2.0.bias")
    torch.save({"state_dict": old}, tmp_path / "short.tar")
    with pytest.raises(InputError, match="Missing key"):
        StereoEstimator(checkpoint=tmp_path / "short.tar")


def test_code_in_a_checkpoint_never_runs(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": MakesAFolder()}, tmp_path / "bad.tar", _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match="only tensors"):
        StereoEstimator(checkpoint=tmp_path / "bad.tar")
    assert not (tmp_path / "ran").exists()


def test_hsm_has_the_papers_size_and_its_pooling_switches_off():
    def size(**settings):
        return sum(weight.numel() for weight in Hsm(**settings).parameters())

    assert size() == 3_174_132
    assert size() - size(volume_pooling=False) == 8 * (32 * 32 + 64)
    assert size() - size(feature_pooling=False) == 4 * (128 * 128 + 256)


def test_pano_resnet50_has_no_seam_and_may_give_metres_directly(tmp_path):
    torch.manual_seed(0)
    settings = {"height": 128, "normalised": False, "plane_head": False}
    network = PanoResNet50(**settings)
    rgb = demo_panorama()[0]
    with torch.no_grad():  # Random weights need statistics that suit them.
        for _ in range(20):
            network(torch.tensor(rgb[None, ::4, ::4]))
    write_checkpoint(tmp_path / "random", network.state_dict(), Description("pano-resnet50", "metres", settings))
    first = PanoEstimator(camera_height=1, checkpoint=tmp_path / "random", device="cpu")(rgb).range
    turned = PanoEstimator(camera_height=2, checkpoint=tmp_path / "random", backend="torch")(np.roll(rgb, 256, 1)).range
    assert first.std() > 0.02 and np.abs(np.roll(first, 256, 1) / turned - 1).max() == approx(0, abs=0.001)
