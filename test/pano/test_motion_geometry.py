import cv2
import numpy as np
from boxes import Box, panorama, room
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from depth_core.geometry.rotations import as_pose, rotation_from_degrees
from pano_depth_ros.motion.measurement import UNMEASURED, Measurement, nearest_ranges
from pano_depth_ros.motion.pose import Matches, fitted_pose
from pano_depth_ros.motion.route import Route
from pano_depth_ros.motion.view import moved, points_of

SEEDS = st.integers(0, 10**6)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@given(SEEDS)
def test_a_pose_is_found_from_rough_ranges_and_among_wrong_matches(seed):
    rng = np.random.default_rng(seed)
    pose = as_pose(rotation_from_degrees(rng.normal(0, 1, 3)))
    pose[:3, 3] = 0.2 * unit(rng.normal(size=3))
    rays, ranges = unit(rng.normal(size=(300, 3))), rng.uniform(1.5, 6, 300)
    seen = unit(moved(rays.T * ranges, pose).T + rng.normal(0, 0.001, (300, 3)) * ranges[:, None])
    seen[:45] = unit(seen[:45] + rng.normal(0, 0.1, (45, 3)))
    matches, fitted = Matches(rays, seen, ranges * rng.lognormal(0, 0.1, 300), np.full(300, 0.1)), np.eye(4)
    for _ in range(2):
        fitted = fitted_pose(matches, fitted).pose
    assert np.degrees(np.linalg.norm(cv2.Rodrigues(fitted[:3, :3].T @ pose[:3, :3])[0])) < 0.06
    assert unit(fitted[:3, 3]) == approx(unit(pose[:3, 3]), abs=0.02) and fitted[:3, 3] == approx(pose[:3, 3], abs=0.02)


@given(st.floats(0, 1), st.floats(-60, 60))
def test_a_pose_between_two_frames_is_that_share_of_the_way(share, yaw):
    route, end = Route(), as_pose(rotation_from_degrees([0, 0, yaw]))
    end[0, 3] = 2
    route.passed(0, np.eye(4))
    route.passed(10**9, end)
    pose = route.pose_at(round(share * 10**9))
    assert pose[:3, :3] == approx(rotation_from_degrees([0, 0, share * yaw]), abs=1e-4)
    assert pose[:3, 3] == approx([2 * share, 0, 0], abs=1e-4) and route.pose_at(2 * 10**9) is None


@given(st.floats(0.5, 20), st.floats(0.01, 0.09), st.floats(0.01, 0.09), st.floats(0.3, 3), st.booleans())
def test_two_measurements_give_a_mean_or_one_of_them(metres, first, second, ratio, wins):
    one, other = (Measurement(*np.float32(pair)[:, None]) for pair in ((metres, first), (metres * ratio, second)))
    fused = one.fused(other, np.array([wins]))
    if abs(ratio - 1) < 2.9 * np.hypot(first, second):
        assert fused.deviation < min(first, second) and abs(fused.distance / metres - 1) <= abs(ratio - 1) + 1e-6
    elif abs(ratio - 1) > 3.1 * np.hypot(first, second):
        assert fused.distance == (one if wins else other).distance
    nothing = Measurement(UNMEASURED.distance[0, :1], UNMEASURED.deviation[0, :1])
    assert (
        one.fused(nothing, np.array([wins])).distance == nothing.fused(one, np.array([wins])).distance == one.distance
    )


def test_ranges_drawn_from_elsewhere_hide_what_is_behind_them():
    world, step = [*room(), Box((1.5, -0.5, 0), (1.8, 0.5, 1.6))], np.eye(4)
    step[0, 3] = -0.4
    before, after = (cv2.resize(panorama(world, x)[1], (512, 256), interpolation=cv2.INTER_AREA) for x in (0, 0.4))
    drawn = nearest_ranges(moved(points_of(before), step))
    assert drawn[110:170, 230:282] == approx(after[110:170, 230:282], rel=0.03)
