"""The first release's Python examples, with whatever weights are shipped now."""

import cv2
import first_release as release
import numpy as np
import pytest
import yaml
from pytest import approx

from depth_core.errors import InputError
from hsm_stereo_ros import StereoEstimator
from pano_depth_ros import PanoEstimator

FLOOR = 3  # as in Plane.msg


def metres_of(result):
    return release.FOCAL * release.BASELINE / np.median(result.disparity[result.valid])


def floor_of(result):
    return next(plane for plane in result.planes if plane.kind == FLOOR)


def test_stereo():
    result = StereoEstimator(max_disparity=192)(*release.wall(2))
    assert result.disparity.shape == result.confidence.shape == result.valid.shape == (release.HEIGHT, release.WIDTH)
    assert result.disparity.dtype == np.float32 and np.isfinite(result.disparity).all()
    assert result.confidence.min() >= 0 and result.confidence.max() <= 1
    assert result.valid.dtype == bool and result.valid.mean() > 0.7
    assert metres_of(result) == approx(2, abs=0.03)


@pytest.mark.parametrize(
    "convert",
    [lambda view: view[..., 1], lambda view: view * np.uint16(257), lambda view: view / 255],
    ids=["grey", "16-bit", "floats"],
)
def test_stereo_takes_other_pictures(convert):
    result = StereoEstimator(max_disparity=64, backend="torch")(*map(convert, release.wall(2)))
    assert metres_of(result) == approx(2, abs=0.03)


def test_panorama():
    result = PanoEstimator(camera_height=1.4)(release.room())
    maps = (result.range, result.confidence, result.valid, result.sky, result.normal_class, result.planes.instance_map)
    assert {values.shape for values in maps} == {(512, 1024)}
    assert result.range.dtype == np.float32 and not np.isnan(result.range).any()
    assert result.confidence.min() >= 0 and result.confidence.max() <= 1
    assert result.valid.mean() > 0.6 and not (result.valid & result.sky).any()
    assert np.median(result.range[-1]) == approx(1.4, abs=0.04)
    assert set(np.unique(result.normal_class)) <= {0, 1, 2}
    assert np.median(result.normal_class[-1]) == 0 and np.median(result.normal_class[240]) == 1
    assert set(np.unique(result.planes.instance_map)) <= {0, *(plane.id for plane in result.planes)}
    floor = floor_of(result)
    assert floor.equation == approx([0, 0, 1, 1.4], abs=0.05) and floor.area > 2
    assert floor.outline[:, 2] == approx(-1.4, abs=0.2)
    assert np.median(result.planes.instance_map[-1]) == floor.id


def test_a_tilted_panorama():
    up = (0, 0.34, 0.94)
    row, column = np.mgrid[:256, :512] + 0.5
    latitude, longitude = np.pi * (0.5 - row / 256), np.pi * (1 - column / 256)
    x, y, z = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    y, z = up[2] * y - up[1] * z, up[1] * y + up[2] * z
    source = np.float32([256 * (1 - np.arctan2(y, x) / np.pi), 256 * (0.5 - np.arcsin(z.clip(-1, 1)) / np.pi)]) - 0.5
    tilted = cv2.remap(release.room(), source[0], source[1].clip(0, 255), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    result = PanoEstimator(camera_height=1.4)(tilted, up=up)
    assert floor_of(result).equation == approx([*up, 1.4], abs=0.05)


def offline_settings(node):
    rows = release.documented(node, "Parameter")
    return {name: yaml.safe_load(row["Default"]) for name, row in rows.items() if row["Also offline"]}


def test_every_offline_setting_is_a_keyword():
    stereo = StereoEstimator(**offline_settings("hsm_stereo_node") | {"backend": "torch", "scale": 0.5})
    assert metres_of(stereo(*release.wall(2))) == approx(2, abs=0.05)
    pano = PanoEstimator(**offline_settings("pano_depth_node") | {"camera_height": 0.7})
    assert np.median(pano(release.room()).range[-1]) == approx(0.7, abs=0.02)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: StereoEstimator(level="best"),
        lambda: StereoEstimator(checkpoint=release.RELEASED / "room.jpg"),
        lambda: StereoEstimator(backend="torch")(np.zeros((64, 64), np.uint8), np.zeros((64, 96), np.uint8)),
        lambda: PanoEstimator(camera_height=-1),
    ],
    ids=["stereo setting", "checkpoint", "array", "panorama setting"],
)
def test_a_mistake_raises_an_input_error(mistake):
    with pytest.raises(InputError) as refusal:
        mistake()
    assert isinstance(refusal.value, ValueError)
