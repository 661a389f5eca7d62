import numpy as np
import pytest
import torch
from pytest import approx

from hsm_stereo_ros.networks.hsm_lite.surfaces import PLANES, TERMS, fitted_planes

HEIGHT, WIDTH = 40, 200


def open_terms():
    """No resistance anywhere, and all cells look alike."""
    terms = torch.zeros(1, PLANES, TERMS, HEIGHT, WIDTH)
    terms[:, :, :4] = -5
    return terms


def slanted(rng):
    row, column = np.indices((HEIGHT, WIDTH))
    across, down = rng.uniform(-0.1, 0.1), rng.uniform(-0.4, 0.4)
    return torch.tensor(50 + across * column + down * row).float()[None, None], across, down


@pytest.mark.parametrize("seed", range(5))
def test_a_slanted_surface_is_continued_through_a_hole_and_past_the_left_edge(seed):
    truth, across, down = slanted(np.random.default_rng(seed))
    confidence = torch.ones_like(truth)
    confidence[..., :12] = confidence[..., 10:25, 60:110] = 0
    planes = fitted_planes(torch.where(confidence > 0, truth, 3), confidence, open_terms())
    assert (planes.disparity - truth).abs().max() < 0.15
    assert [planes.slope_x.median().item(), planes.slope_y.median().item()] == approx([across, down], abs=0.005)


def test_a_surface_is_not_bent_by_one_that_looks_different():
    truth = slanted(np.random.default_rng(0))[0]
    terms, box = open_terms(), np.s_[..., 10:30, 80:120]
    truth[box], terms[:, :, -1][box] = 90, 4
    assert (fitted_planes(truth, torch.ones_like(truth), terms).disparity - truth).abs().max() < 0.1
