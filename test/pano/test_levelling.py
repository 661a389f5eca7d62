import json

import cv2
import numpy as np
import pytest
from field_cases import assert_metres, pano_frame, stereo_frame
from hypothesis import given
from hypothesis import strategies as st
from offline import bag_results, command_result
from pytest import approx
from scenes import DEMO_HEIGHT, demo_panorama, floor_below, imu_message, tilted, wall_at
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import UP, pixel_rays
from depth_core.geometry.planes import PlaneKind
from depth_core.geometry.rotations import rotation_from_degrees, to_level
from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.metrics import distance_errors
from depth_core.pictures.files import read_picture
from pano_depth_ros import PanoEstimator
from pano_depth_ros.levelling.bare_room import room_zenith
from pano_depth_ros.levelling.gravity import Gravity
from pano_depth_ros.levelling.tilt import seen_tilt
from pano_depth_ros.networks.conventions import CAMERA

RGB, TRUTH = demo_panorama()
ANGLES = st.floats(-80, 80)


def errors_when_tilted(rgb, truth, height, roll, pitch):
    """Both are of the same pixels of the upright picture."""
    picture, turn = tilted(rgb, roll, pitch)
    estimator = PanoEstimator(camera_height=height)
    result = estimator(picture, turn.inv().apply(UP))
    back = tilted(result.range, *turn.inv().as_euler("xyz", degrees=True), interpolation=cv2.INTER_NEAREST)[0]
    return [distance_errors(distance.clip(0, 20), truth).mre for distance in (estimator(rgb).range, back)], result


def test_a_levelled_panorama_is_as_good_and_comes_back_in_the_sensors_frame():
    (upright, levelled), result = errors_when_tilted(RGB, TRUTH, DEMO_HEIGHT, 12, -16)
    assert levelled < 1.15 * upright
    floor = next(plane for plane in result.planes if plane.kind == PlaneKind.FLOOR)
    assert floor.equation == approx([*tilted(RGB, 12, -16)[1].inv().apply(UP), DEMO_HEIGHT], abs=0.04)
    assert np.mean(result.normal_class[result.planes.instance_map == floor.id] == 0) > 0.95
    assert seen_tilt(tilted(RGB, 12, -16)[0]) == approx(20, abs=3) and seen_tilt(result.seen) is None


def test_real_rooms_at_20_degrees(real_data):
    errors = []
    for path in sorted(real_data.glob("pano/scored/*/meta.json"))[:8]:
        truth = read_picture(path.with_name("depth.png")) / 1000
        rgb, height = read_picture(path.with_name("rgb.jpg")), json.loads(path.read_text())["camera_height_m"]
        errors.append(errors_when_tilted(rgb, np.where((truth > 0) & (truth < 10), truth, np.nan), height, 16, 12)[0])
    upright, levelled = np.mean(errors, 0)
    assert levelled < 1.15 * upright


@given(ANGLES, ANGLES, st.floats(-180, 180), st.booleans())
def test_an_imu_gives_the_zenith_with_or_without_an_orientation(roll, pitch, yaw, oriented):
    turn, gravity = Rotation.from_euler("xyz", [roll, pitch, yaw], degrees=True), Gravity()
    gravity.add(imu_message(Builder(BagTypes(), 10**9, "imu"), turn, oriented))
    up = gravity.up_at(10**9 + 10**7)
    assert to_level(up) == approx(Rotation.from_euler("xyz", [roll, pitch, 0], degrees=True).as_matrix(), abs=1e-6)
    assert rotation_from_degrees([roll, pitch, yaw]) == approx(turn.as_matrix(), abs=1e-6)
    assert gravity.up_at(2 * 10**9) is None


def test_the_gyroscope_follows_a_quick_turn_that_a_shaken_accelerometer_cannot():
    gravity, rng = Gravity(), np.random.default_rng(0)
    for step in range(400):
        turn = Rotation.from_rotvec([0, max(step - 349, 0) * 0.01, 0])
        sample = imu_message(Builder(BagTypes(), step * 10**7, "imu"), turn, oriented=False)
        sample.angular_velocity.y = float(step > 349)
        sample.linear_acceleration.x += rng.normal(0, 3)
        gravity.add(sample)
    assert gravity.up_at(399 * 10**7) == approx(turn.inv().apply(UP), abs=0.04)


def test_a_bag_and_the_command_level_a_panorama(tmp_path):
    picture, turn = tilted(RGB, 25, 0)
    truth = tilted(TRUTH.astype(np.float32), 25, 0, interpolation=cv2.INTER_NEAREST)[0]
    frames = [lambda build: pano_frame(picture)(build) | {"imu": imu_message(build, turn)}] * 3
    distances, metrics = bag_results(tmp_path, frames, "--camera-height", DEMO_HEIGHT)
    assert distance_errors(distances[2], truth).mre < 0.1 and not metrics["notes"]
    assert (
        distance_errors(command_result(tmp_path, pano_frame(picture), "--up", *turn.inv().apply(UP)), truth).mre < 0.1
    )


def test_a_wrongly_mounted_imu_is_found_out(tmp_path):
    with pytest.raises(SystemExit, match="even after levelling"):
        command_result(tmp_path, pano_frame(RGB), "--up", 0, 0.4, 0.9)


def test_the_height_follows_the_stereo_ground_but_not_a_table_and_is_held(tmp_path):
    def both(pair):
        return lambda build: stereo_frame(*pair)(build) | pano_frame(RGB)(build)

    frames = [both(floor_below(0.25)), both(floor_below(0.6)), both(floor_below(0.25)), both(wall_at(2))]
    options = "--camera-height", 1, "--height-from-stereo", "--height-above-stereo", 0.5, "--topics", "range/image"
    distances, _ = bag_results(tmp_path, frames, *options, "--panorama", "/camera/image")
    for distance, metres in zip(distances.values(), [1, 1.1, 1.1, 1.1], strict=True):
        assert_metres(distance, metres)


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(first @ second, -1, 1)))


@pytest.mark.parametrize(("roll", "pitch"), [(0, 0), (0, 7), (-30, 20), (90, 0), (180, 0), (130, -50)])
def test_the_picture_alone_tells_which_way_is_up(roll, pitch):
    picture, turn = tilted(RGB, roll, pitch, 40)
    result = PanoEstimator(camera_height=DEMO_HEIGHT)(picture)
    assert degrees_between(result.up, turn.inv().apply(UP)) < 2
    truth = tilted(TRUTH.astype(np.float32), roll, pitch, 40, interpolation=cv2.INTER_NEAREST)[0]
    assert distance_errors(result.kept_range, truth).mre < 0.1


def test_real_pictures_are_levelled_from_any_tilt(real_data):
    rng, errors = np.random.default_rng(0), []
    for path in sorted(real_data.glob("pano/scored/*/rgb.jpg"))[::4]:
        picture, turn = tilted(read_picture(path), *rng.uniform(-180, 180, 3))
        errors.append(degrees_between(PanoEstimator(camera_height=1.5)(picture).up, turn.inv().apply(UP)))
    assert np.median(errors) < 1.5 and np.quantile(errors, 0.9) < 3


def test_real_rooms_that_are_upside_down_are_turned_over(real_data):
    for path in sorted(real_data.glob("pano/scored/*/rgb.jpg"))[::7]:
        assert degrees_between(PanoEstimator(camera_height=1.5)(read_picture(path)[::-1, ::-1]).up, -UP) < 2


@given(st.floats(-9, 9), st.floats(-9, 9), st.floats(0.8, 1.8))
def test_a_bare_room_is_levelled_by_its_ceiling(roll, pitch, height):
    turn = Rotation.from_euler("xy", [roll, pitch], degrees=True)
    rays = pixel_rays(CAMERA, 1)[:, ::8] @ turn.as_matrix().T
    with np.errstate(divide="ignore"):
        is_wall = np.maximum(np.array([-2, -3, -height]) / rays, np.array([3, 1.5, 2.6 - height]) / rays).argmin(2) < 2
    zenith, fits = room_zenith(is_wall.repeat(8, 1).astype(np.uint8))
    assert fits and degrees_between(zenith, turn.inv().apply(UP)) < 0.5
