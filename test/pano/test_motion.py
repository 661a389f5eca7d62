"""Drives through rooms of boxes, with the shipped weights."""

import tracemalloc
from functools import cache

import cv2
import numpy as np
import pytest
from boxes import Box, panorama, room
from pytest import approx

from depth_core.errors import InputError
from depth_core.geometry.cameras import UP, pixel_rays
from depth_core.geometry.planes import PlaneKind
from depth_core.geometry.rotations import rotation_from_degrees
from depth_core.metrics import distance_errors
from depth_core.obstacles.scan import scan_of
from depth_core.pictures.files import read_picture
from depth_core.settings import ScanSettings
from pano_depth_ros import PanoEstimator, PanoSequenceEstimator
from pano_depth_ros.networks.conventions import CAMERA
from pano_depth_ros.sight import sight_of

HEIGHT, WAY = 1.2, (-0.3, -0.15, 0)
SHELF = Box((-0.7, 1.2, 0.7), (0.7, 1.5, 1.05), (40, 90, 200), 120)
PERSON = Box((-0.25, 1.3, 0), (0.25, 1.6, 1.75), (200, 60, 50), 120)
ON_SHELF = np.s_[285:320, 220:290]


@cache
def past_shelf(x, yaw=0):
    return panorama([*room(), SHELF], x, turn=rotation_from_degrees([0, 0, yaw]))


def driven(pictures, **settings):
    drive = PanoSequenceEstimator(HEIGHT, **settings)
    return drive, [drive(rgb) for rgb in pictures][-1]


def beams(result, degrees):
    return scan_of(sight_of(result), ScanSettings.checked()).ranges[degrees + 175 : degrees + 186]


def test_a_hanging_shelf_is_measured_where_one_picture_cannot_place_it():
    rgb, truth = past_shelf(0)
    _, result = driven(past_shelf(x)[0] for x in WAY)
    alone = PanoEstimator(HEIGHT)(rgb)
    assert not alone.measured.any() and result.measured.mean() > 0.85
    errors = distance_errors(result.kept_range, truth)
    assert errors.mre < 0.025 and errors.coverage > 0.9
    assert beams(result, 90) == approx(1.2, abs=0.08) and beams(result, -90) == approx(3, abs=0.2)
    assert np.median(alone.range[ON_SHELF] / truth[ON_SHELF]) > 1.2
    walls = [plane.equation for plane in result.planes if plane.kind == PlaneKind.VERTICAL]
    assert any(wall == approx([0, -1, 0, 3], abs=0.04) for wall in walls)


def test_it_is_kept_through_a_stop_and_a_turn_until_the_picture_changes():
    drive, _ = driven(past_shelf(x)[0] for x in (*WAY, 0, 0))
    for yaw in (20, 90):
        result = drive(past_shelf(0, yaw)[0])
        assert beams(result, 90 - yaw) == approx(1.2, abs=0.08)
    result = drive(panorama(room(), 0)[0])
    assert beams(result, 90) == approx(3, abs=0.6) and not result.measured[ON_SHELF].any()


def test_it_is_kept_as_the_robot_heads_straight_for_it():
    drive, _ = driven(past_shelf(x)[0] for x in WAY)
    for y in (0.15, 0.3, 0.45):
        result = drive(panorama([*room(), SHELF], 0, y)[0])
    assert beams(result, 90) == approx(0.75, abs=0.07)


@pytest.mark.parametrize("pace", [1, 0.6, 0.3, -1.2], ids=["keeps pace", "slower", "much slower", "oncoming"])
def test_a_walker_is_neither_pushed_away_nor_pulled_near(pace):
    _, result = driven(panorama(room(), x, rides=[(PERSON, pace * x)])[0] for x in WAY)
    assert beams(result, 90) == approx(1.25, abs=0.25)
    assert not (result.kept_range[220:340, 235:277] > 2).any()


def test_a_table_ahead_is_measured_before_the_robot_reaches_it():
    legs = [Box((x, y, 0), (x + 0.04, y + 0.04, 0.75), (50, 50, 50)) for x in (1.4, 2.1) for y in (-0.6, 0.56)]
    world = [*room(), Box((1.4, -0.6, 0.75), (2.14, 0.6, 0.8), (200, 170, 120), 120), *legs]
    _, result = driven(panorama(world, x)[0] for x in (0, 0.2, 0.4, 0.6, 0.8))
    assert beams(result, 0) == approx(0.57, abs=0.12)


def test_a_drop_ends_the_beams_at_its_edge():
    world = [Box((-9, -9, -0.5), (9, 1.4, 0)), *room()[1:]]
    _, result = driven(panorama(world, x)[0] for x in WAY)
    assert beams(result, 90) == approx(1.4, abs=0.12)


def test_what_rides_along_is_masked_and_the_scan_goes_on():
    deck = Box((-0.45, -0.35, 0.2), (0.45, 0.35, 0.6), (200, 200, 60), 120)
    frames = [panorama(room(), x, rides=[(deck, x)]) for x in (-0.45, *WAY, 0.15)]
    _, result = driven(rgb for rgb, _ in frames)
    on_deck = frames[-1][1] < 0.95
    assert np.isnan(result.kept_range[on_deck]).mean() > 0.99
    assert result.valid[350:385].mean() > 0.9 and beams(result, 90) == approx(3, abs=0.2)
    ahead = beams(result, 0)  # There is no parallax there, so it is the guess, which leans nearer.
    assert ahead.min() > 0.8 * 3.85 and ahead.max() < 4.2


def test_a_plain_rug_hides_nothing_that_steps_onto_it():
    def on_rug(x, *boxes):
        rgb, truth = panorama([*room(), *boxes], x)
        points = pixel_rays(CAMERA) * truth[..., None] + [x, 0, HEIGHT]
        rgb[(np.abs(points) < [1.5, 1.2, 0.001]).all(2)] = (70, 110, 90)
        return rgb

    drive, _ = driven(map(on_rug, (-0.45, *WAY, 0.15)))
    result = drive(on_rug(0.15, Box((-0.1, 0.6, 0), (0.4, 0.9, 0.45), (200, 60, 50), 120)))
    assert not result.hidden[390:420, 230:280].any() and beams(result, 90).max() < 1


def test_a_tilted_camera_is_measured_in_its_own_axes():
    turn, drive = rotation_from_degrees([170, 12, 0]), PanoSequenceEstimator(HEIGHT)
    for x in WAY:
        rgb, truth = panorama([*room(), SHELF], x, turn=turn)
        result = drive(rgb, up=turn.T @ UP)
    assert distance_errors(result.kept_range, truth).mre < 0.03 and result.measured.mean() > 0.8
    assert beams(result, 90) == approx(1.2, abs=0.08)


def blank_corridor(_):
    rows = np.repeat(np.uint8([230, 180, 80]), [180, 150, 182])
    return np.tile(rows[:, None, None], (1, 1024, 3))


@pytest.mark.parametrize(
    "picture",
    [lambda _: past_shelf(0)[0], lambda step: past_shelf(0, 20 * (step % 2))[0], blank_corridor],
    ids=["still", "turning", "blank"],
)
def test_with_nothing_to_measure_the_result_is_the_single_pictures(picture):
    _, result = driven(map(picture, range(3)))
    alone = PanoEstimator(HEIGHT)(picture(2))
    assert np.array_equal(result.kept_range, alone.kept_range, equal_nan=True) and not result.measured.any()


def test_a_cut_to_another_place_starts_afresh():
    elsewhere = np.ascontiguousarray(panorama(room(), 2.5, height=0.6)[0][:, ::-1])
    _, result = driven([*(past_shelf(x)[0] for x in WAY), elsewhere])
    assert np.array_equal(result.range, PanoEstimator(HEIGHT)(elsewhere).range)


def test_memory_is_flat_over_a_long_drive():
    there_and_back = [past_shelf(x)[0] for x in (*WAY, -0.15)]
    tracemalloc.start()
    drive, _ = driven(2 * there_and_back)
    held = tracemalloc.get_traced_memory()[0]
    for rgb in 2 * there_and_back:
        _ = drive(rgb)
    grown = tracemalloc.get_traced_memory()[0] - held
    tracemalloc.stop()
    assert grown < 3e6


def test_a_pose_must_be_one():
    with pytest.raises(InputError, match="4×4"):
        PanoSequenceEstimator(HEIGHT)(past_shelf(0)[0], pose=np.ones((4, 4)))


def test_a_real_bedroom_is_measured(real_data):
    folder, drive = real_data / "pano/moving/bedroom", PanoSequenceEstimator(1.39)
    for frame in (2, 1, 0):
        result = drive(read_picture(folder / f"{frame}.jpg"))
    truth = cv2.resize(read_picture(folder / "0.depth.png"), (1024, 512), interpolation=cv2.INTER_NEAREST) / 1000
    errors = distance_errors(result.kept_range, np.where(truth > 0, truth, np.nan))
    assert errors.mre < 0.03 and errors.coverage > 0.9


def test_real_stairs_go_down(real_data):
    drive = PanoSequenceEstimator(1.6)
    for camera in ("lower", "upper"):
        result = drive(read_picture(real_data / f"pano/stacked/stairs.{camera}.jpg"), up=UP)
    landing = np.s_[365:385, 305:345]
    heights = 1.6 - result.range[landing] * np.sin((np.mgrid[landing][0] + 0.5 - 256) * np.pi / 512)
    assert np.median(heights) < -0.6
