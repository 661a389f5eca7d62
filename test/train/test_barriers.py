import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from psdepth_training.augment.barriers import with_barrier
from psdepth_training.datasets.samples import StereoSample

HEIGHT, WIDTH = 96, 320
ROW, COLUMN = np.indices((HEIGHT, WIDTH), np.float32)


def blank_scene(disparity):
    black = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    return StereoSample(black + 100, black + 100, np.broadcast_to(np.float32(disparity), (HEIGHT, WIDTH)))


def test_a_barriers_views_match_best_at_its_label():
    costs = np.zeros(5)
    for seed in range(60):
        sample = with_barrier(np.random.default_rng(seed), blank_scene(2))
        on_barrier = (sample.disparity > 2) & (sample.disparity + 2 < COLUMN)
        for index, offset in enumerate((-0.5, -0.25, 0, 0.25, 0.5)):
            right = sample.right.astype(np.float32)
            matched = cv2.remap(right, COLUMN - sample.disparity + offset, ROW, cv2.INTER_LINEAR)
            costs[index] += np.square(matched - sample.left)[on_barrier].sum()
    assert costs.argmin() == 2


@given(st.integers(0, 10**6))
def test_a_barrier_only_brings_surfaces_nearer_and_passes_behind_what_is_nearer_still(seed):
    scene = blank_scene(np.where(COLUMN < WIDTH - 10, 2, 400))
    sample = with_barrier(np.random.default_rng(seed), scene)
    assert (sample.disparity >= scene.disparity).all()
    assert (sample.disparity[:, -10:] == 400).all() and (sample.left[:, -10:] == 100).all()
    is_painted = np.abs(sample.left.astype(int) - 100).max(2) > 60
    assert (sample.disparity[is_painted] > 2).all()
