import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scenes import box_room, shifted_pair, write

from psdepth_training.augment import hsm as hsm_augmentation
from psdepth_training.augment import hsm_lite as lite_augmentation
from psdepth_training.augment.pano import rearranged
from psdepth_training.datasets import find_items
from psdepth_training.datasets.samples import StereoSample
from psdepth_training.tasks.pano_targets import box_centres, labelled

LEFT, RIGHT = shifted_pair(12.5, 96, 64)


@given(st.integers(0, 999), st.floats(0.225, 4.8))
def test_scaling_sparse_truth_invents_no_disparities(seed, scale):
    rng = np.random.default_rng(seed)
    sparse = rng.choice(np.float32([np.nan, np.nan, 10, 30]), (64, 96))
    crop = hsm_augmentation.augmented(rng, StereoSample(LEFT, RIGHT, sparse), (64, 128), (scale, scale), ())
    known = crop.disparity[np.isfinite(crop.disparity)]
    assert np.abs(np.abs(known / scale - 20) - 10).max() < 0.31  # Only nearly equal neighbours are blended.
    assert len(known) / (min(64, 64 * scale) * min(128, 96 * scale)) == approx(0.5, abs=0.15)


@pytest.mark.parametrize("kept", [None, "colour", "y_disparity", "masking", "scale", "crop"])
def test_each_of_hsms_augmentations_switches_off(kept):
    sample, rng = StereoSample(*shifted_pair(12), np.full((272, 480), 12, np.float32)), np.random.default_rng(0)
    without = {"colour", "y_disparity", "masking", "scale", "crop"} - {kept}
    crops = [hsm_augmentation.augmented(rng, sample, (128, 256), (0.9, 2.4), without) for _ in range(8)]
    changed = [
        any(not np.array_equal(getattr(crop, side), getattr(sample, side)[72:200, 112:368]) for crop in crops)
        for side in ("left", "right")
    ]
    assert changed == [kept in ("colour", "scale", "crop"), kept is not None]


@given(st.integers(0, 999))
def test_augmented_views_still_match_at_their_disparity(seed):
    ramp = np.broadcast_to(np.arange(240, dtype=np.uint8)[:, None], (90, 240, 3))
    sample = StereoSample(ramp[:, :200].copy(), ramp[:, 12:212].copy(), np.full((90, 200), 12, np.float32))
    without, rng = ("colour", "masking"), np.random.default_rng(seed)
    for crop in (
        lite_augmentation.augmented(rng, sample, (32, 128), without),
        hsm_augmentation.augmented(rng, sample, (64, 128), (0.9, 2), without),
    ):
        assert np.interp(100 - crop.disparity[16, 100], np.arange(128), crop.right[16, :, 0]) == approx(
            crop.left[16, 100, 0], abs=1.1
        )


def test_a_panorama_turns_and_mirrors_with_its_labels(tmp_path):
    distance = box_room()
    write(tmp_path / "a/rgb.png", np.dstack([(30 * distance).astype(np.uint8)] * 3))
    write(tmp_path / "a/depth.npy", distance)
    sample = labelled(find_items("pano-folder", tmp_path)[0], (256, 512), needs_height=True)
    turned = rearranged(sample, mirror=True, yaw=32)
    assert np.abs(turned.rgb[..., 0] / 30 - turned.truth.range).max() < 0.04
    ahead, floor = sample.truth.planes[32, 64], sample.truth.planes[-1, 0]
    assert turned.truth.planes[32, 96] == ahead and turned.truth.range[128, 384] == approx(4, abs=0.01)
    centres = box_centres(sample.truth.planes)
    assert (
        centres[floor].tolist() == [0, 0, -1] and centres[sample.truth.planes[32, 0]][0] < -0.95
    )  # the wall on the seam
