import cv2
import numpy as np
import pytest
import skimage.data
from pytest import approx
from scenes import INSIDE_BOX, WALL, box_before_wall, shifted_pair, wall_at

from depth_core.errors import InputError
from hsm_stereo_ros import StereoEstimator


def test_each_level_refines_a_real_pair():
    left, right, truth = skimage.data.stereo_motorcycle()
    known, wrong = np.isfinite(truth), {}
    for level in ("coarse", "medium", "fine", "finest"):
        result = StereoEstimator(max_disparity=70, level=level)(left, right)
        assert result.disparity.shape == truth.shape and result.disparity.dtype == np.float32
        wrong[level] = np.abs(result.disparity - truth)[known] > 2
    assert wrong["finest"].mean() < wrong["fine"].mean() < wrong["medium"].mean() < wrong["coarse"].mean() < 0.2
    assert wrong["fine"].mean() < 0.1
    kept = result.valid[known]
    assert kept.mean() > 0.75 and wrong["finest"][kept].mean() < 0.5 * wrong["finest"].mean()


@pytest.mark.parametrize(
    ("width", "height", "shift", "limits"),
    [
        (333, 97, 20.5, {}),
        (400, 150, -17, {"min_disparity": -40, "max_disparity": 24}),
        (400, 150, 130, {"min_disparity": 100, "max_disparity": 150}),
        (1700, 300, 600, {"max_disparity": 700}),
        (333, 97, -9.5, {"level": "finest", "min_disparity": -20}),
        (643, 301, 51, {"scale": 0.5, "min_disparity": -7}),
    ],
)
def test_any_size_and_range(width, height, shift, limits):
    result = StereoEstimator(**limits)(*shifted_pair(shift, width, height))
    assert result.disparity.shape == (height, width)
    assert result.valid.mean() > 0.85 * (1 - abs(shift) / width)
    assert np.mean(np.abs(result.disparity[result.valid] - shift) < 1) > 0.98


@pytest.mark.parametrize("size", [(1, 1), (5, 40)])
def test_it_answers_even_for_tiny_pictures(size):
    result = StereoEstimator()(*np.random.default_rng(0).integers(0, 255, (2, *size), np.uint8))
    assert result.disparity.shape == size and np.isfinite(result.disparity).all()


def test_grey_deep_and_float_pictures_give_the_same_disparity():
    views = [view[..., 1] for view in box_before_wall()]
    expected = StereoEstimator()(*views).disparity
    assert np.median(expected[INSIDE_BOX]) == approx(50, abs=0.3)
    for convert in (lambda view: view * np.uint16(257), lambda view: view / 255, lambda view: np.dstack([view] * 3)):
        assert np.array_equal(StereoEstimator()(*map(convert, views)).disparity, expected)


def test_what_is_nearer_than_the_range_is_never_far_away():
    result = StereoEstimator(max_disparity=24)(*box_before_wall())
    assert result.valid[INSIDE_BOX].mean() < 0.01 and result.valid[WALL].mean() > 0.95


@pytest.mark.parametrize("brightness", [3, 128, 252])
def test_a_covered_lens_gives_no_confident_depth(brightness):
    left, _ = box_before_wall()
    covered = np.random.default_rng(0).integers(brightness - 3, brightness + 4, left.shape, np.uint8)
    for pair in ((left, covered), (covered, left), (covered, covered)):
        assert not StereoEstimator()(*pair).valid.any()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"level": "best"}, "'medium', 'fine' or 'finest'"),
        ({"min_disparity": 9, "max_disparity": 4}, "must be above"),
        ({"max_disp": 4}, "max_disp"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        StereoEstimator(**settings)


def test_a_width_that_needs_padding_keeps_its_right_edge():
    left, right, truth = skimage.data.stereo_motorcycle()
    error = np.abs(StereoEstimator(max_disparity=70)(left, right).disparity - truth)[:, -6:]
    assert np.mean(error[np.isfinite(error)] > 5) < 0.15


@pytest.mark.parametrize("size", [(8, 60000), (100000, 8)])
def test_a_thin_strip_is_refused_before_it_is_padded(size):
    with pytest.raises(InputError, match="8192 pixels a side"):
        StereoEstimator()(*np.zeros((2, *size), np.uint8))


@pytest.mark.parametrize("thickness", [12, 30, 60])
def test_a_plain_rail_across_the_view_never_takes_the_distance_of_the_wall_behind(thickness):
    left, right = wall_at(4)
    rail = np.s_[100 : 100 + thickness]
    left[rail] = right[rail] = (200, 170, 40)
    result = StereoEstimator()(left, right)
    assert np.mean(result.valid[rail] & (50 / result.disparity[rail].clip(0.1) > 3)) < 0.1
    assert np.nanmedian(50 / np.where(result.valid, result.disparity, np.nan)[190:]) == approx(4, abs=0.08)


@pytest.mark.parametrize("side", [11, 16, 23])
def test_chequers_at_one_metre_are_never_taken_for_farther_ones(side):
    row, column = np.mgrid[:272, :530]
    wall = 60 + 120 * ((row // side + column // side) % 2)
    noise = np.random.default_rng(0).normal(0, 1.5, (2, 272, 480))
    result = StereoEstimator()(*np.uint8(np.stack([wall[:, :480], wall[:, 50:]]) + noise))
    assert np.mean(result.valid & (50 / result.disparity.clip(0.1) > 1.25)) < 0.1


def test_a_pair_that_is_halved_for_the_search_keeps_as_much_as_a_smaller_one():
    left, right, truth = skimage.data.stereo_motorcycle()
    large = [cv2.resize(view, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for view in (left, right)]
    small, halved = StereoEstimator(max_disparity=70)(left, right), StereoEstimator(max_disparity=400)(*large)
    assert halved.valid.mean() > small.valid.mean() - 0.02
    kept = halved.valid[::2, ::2] & np.isfinite(truth)
    assert np.mean(np.abs(halved.disparity[::2, ::2] / 2 - truth)[kept] > 2) < 0.02


def test_finest_refuses_a_pair_that_it_has_no_memory_for():
    with pytest.raises(InputError, match="use fine"):
        StereoEstimator(level="finest")(*np.zeros((2, 3000, 5000), np.uint8))
