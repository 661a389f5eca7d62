import json

import numpy as np
import pytest
import torch
from scenes import box_room, write

from pano_depth_ros import PanoEstimator
from psdepth_training.datasets import find_items
from psdepth_training.datasets.mixture import Mixture
from psdepth_training.datasets.source import Source
from psdepth_training.tasks import frozen_backbone
from psdepth_training.tasks.frozen_backbone import FeatureCache, quantised_weights


@pytest.fixture(scope="module")
def backbone():
    return PanoEstimator(camera_height=1, backend="torch", device="cpu").network.backbone


@pytest.fixture
def folder(tmp_path):
    write_picture(tmp_path, seed=0)
    write(tmp_path / "data/room/depth.npy", box_room())
    return tmp_path


def write_picture(folder, seed):
    write(folder / "data/room/rgb.png", np.random.default_rng(seed).integers(0, 256, (256, 512, 3), np.uint8))


def filled_cache(folder, backbone, without=("flip", "colour")):
    """The cache, and its one panorama."""
    mixture = Mixture([(Source(kind="pano-folder"), find_items("pano-folder", folder / "data"))])
    cache = FeatureCache(backbone, mixture, without, folder / "cache")
    ((_, (panorama,)),) = cache.fill(torch.device("cpu")).sets
    return cache, panorama


def cached_maps(folder, backbone, **keywords):
    cache, panorama = filled_cache(folder, backbone, **keywords)
    return cache.read(panorama)


def damage_the_entry(folder):
    (entry,) = folder.iterdir()
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 0xFF
    entry.write_bytes(content)


def test_a_damaged_entry_is_rebuilt_even_during_a_run_and_a_sound_one_is_reused(folder, backbone, monkeypatch):
    cache, panorama = filled_cache(folder, backbone)
    sound = cache.read(panorama)
    damage_the_entry(folder / "cache/features")
    torch.testing.assert_close(cache.read(panorama), sound, rtol=0, atol=0)
    monkeypatch.delattr(frozen_backbone, "labelled")
    torch.testing.assert_close(cached_maps(folder, backbone), sound, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("change", "changed_map"),
    [
        (lambda folder: write_picture(folder, seed=1), "features"),
        (lambda folder: write(folder / "data/room/depth.npy", box_room(1.0)), "log_range"),
        (lambda folder: write(folder / "data/room/meta.json", json.dumps({"camera_height_m": 3})), "log_range"),
    ],
    ids=["picture", "depth", "height"],
)
def test_a_changed_sample_is_computed_again(folder, backbone, change, changed_map):
    before = cached_maps(folder, backbone)
    change(folder)
    assert not torch.equal(cached_maps(folder, backbone)[changed_map], before[changed_map])


def test_features_follow_the_augmentation(folder, backbone):
    plain = cached_maps(folder, backbone)
    assert not torch.equal(cached_maps(folder, backbone, without=["flip"])["features"], plain["features"])


def test_the_backbone_is_quantised_again_only_after_damage_or_for_other_pictures(folder, monkeypatch):
    calibrations = []
    monkeypatch.setattr(frozen_backbone, "published_backbone", lambda: torch.nn.Linear(50, 50))
    monkeypatch.setattr(frozen_backbone, "quantise", lambda _, images: calibrations.append(images))

    def times_quantised():
        quantised_weights(find_items("pano-folder", folder / "data"), folder / "cache")
        return len(calibrations)

    assert [times_quantised(), times_quantised()] == [1, 1]
    damage_the_entry(folder / "cache/backbone")
    assert times_quantised() == 2
    write_picture(folder, seed=1)
    assert times_quantised() == 3
