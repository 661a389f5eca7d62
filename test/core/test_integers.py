import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data
from pytest import approx
from scenes import INSIDE_BOX, box_before_wall, demo_panorama

from depth_core.errors import InputError
from depth_core.inference.checkpoints import read_checkpoint, write_checkpoint
from depth_tools.__main__ import main
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros import PanoEstimator


def test_integers_cost_stereo_no_accuracy():
    left, right, truth = skimage.data.stereo_motorcycle()
    rounded, exact = (
        StereoEstimator(max_disparity=70, device="cpu", backend=backend)(left, right).disparity
        for backend in ("auto", "torch")
    )
    assert 0.001 < np.median(np.abs(rounded - exact)) < 0.02
    wrong, wrong_before = (np.mean(np.abs(found - truth)[np.isfinite(truth)] > 2) for found in (rounded, exact))
    assert wrong < 1.02 * wrong_before


def test_a_processor_without_vnni_gives_the_same_disparity(tmp_path):
    script = """
import sys, numpy, skimage.data
from hsm_stereo_ros import StereoEstimator
left, right, _ = skimage.data.stereo_motorcycle()
numpy.save(sys.argv[1], StereoEstimator(max_disparity=70, device="cpu")(left, right).disparity)
"""
    environment = os.environ | dict.fromkeys(["OV_CPU_MAX_ISA", "ONEDNN_MAX_CPU_ISA"], "AVX2")
    environment["XDG_CACHE_HOME"] = str(tmp_path)
    subprocess.run([sys.executable, "-c", script, tmp_path / "avx2.npy"], env=environment, check=True)
    here = StereoEstimator(max_disparity=70, device="cpu")(*skimage.data.stereo_motorcycle()[:2]).disparity
    assert np.median(np.abs(np.load(tmp_path / "avx2.npy") - here)) < 0.01


def test_a_users_checkpoint_runs_in_float32_until_it_is_quantised(tmp_path):
    tensors, description = read_checkpoint(StereoEstimator.shipped_weights)
    own, pair = tmp_path / "own.safetensors", box_before_wall()
    write_checkpoint(own, tensors, replace(description, ranges={}))
    scene = tmp_path / "pairs/box"
    scene.mkdir(parents=True)
    for side, view in zip(("left", "right"), pair, strict=True):
        cv2.imwrite(str(scene / f"{side}.png"), view[..., ::-1])
    np.save(scene / "disparity.npy", np.zeros(pair[0].shape[:2], np.float32))
    main(["quantise", str(own), str(scene.parent), "-o", str(tmp_path / "out")])

    exact = StereoEstimator(device="cpu", backend="torch")(*pair).disparity
    before, after = (
        StereoEstimator(checkpoint=path, device="cpu")(*pair).disparity
        for path in (own, tmp_path / "out/quantised.safetensors")
    )
    assert np.median(np.abs(before - exact)) < 0.0005 < np.median(np.abs(after - exact)) < 0.02
    assert np.median(after[INSIDE_BOX]) == approx(50, abs=0.3)


def test_the_panoramas_backbone_needs_no_scenes_and_keeps_its_range(tmp_path):
    main(["quantise", str(PanoEstimator.shipped_weights), "-o", str(tmp_path)])
    checkpoint = tmp_path / "quantised.safetensors"
    assert {name.partition(".")[0] for name in read_checkpoint(checkpoint)[1].ranges} == {"backbone"}
    rounded, exact = (
        PanoEstimator(1, checkpoint=checkpoint, device="cpu", backend=backend)(demo_panorama()[0]).range
        for backend in ("auto", "torch")
    )
    assert np.quantile(np.abs(rounded / exact - 1), 0.9) < 0.01


def test_a_range_that_suits_no_layer_is_named(tmp_path):
    tensors, description = read_checkpoint(StereoEstimator.shipped_weights)
    ranges = {"stem.0.0": description.ranges["pyramid.up8.0"]}
    write_checkpoint(tmp_path / "wrong", tensors, replace(description, ranges=ranges))
    with pytest.raises(InputError, match=r"range of stem\.0\.0"):
        StereoEstimator(checkpoint=tmp_path / "wrong")
