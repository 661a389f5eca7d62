import cv2
import numpy as np
import pytest
from pytest import approx

from depth_core.geometry.cameras import Equirectangular, pixel_rays
from psdepth_training.augment.hsm_lite import augmented
from psdepth_training.datasets.annotation import annotate
from psdepth_training.render.assets.furniture import DEBIAN_FOLDER
from psdepth_training.render.assets.library import Assets
from psdepth_training.render.sampling.samples import panoramas, stereo_pairs
from psdepth_training.render.scenes.indoors.fittings import add_glass_doors
from psdepth_training.render.scenes.indoors.walls import Wall
from psdepth_training.render.scenes.scene import Scene
from psdepth_training.render.tracing.tracer import Tracer

pytestmark = pytest.mark.skipif(not DEBIAN_FOLDER.is_dir(), reason="sweethome3d-furniture is not installed")


@pytest.fixture(scope="module")
def assets():
    return Assets()


def best_offset(samples):
    """The correction to the disparity, in quarter pixels, at which the views match best."""
    costs = np.zeros(5)
    for sample in samples:
        row, column = np.indices(sample.disparity.shape, np.float32)
        for index in range(5):
            matched = cv2.remap(sample.right, column - sample.disparity + (index - 2) / 4, row, cv2.INTER_LINEAR)
            difference = matched.astype(np.float32) - sample.left
            costs[index] += (
                np.abs(difference - cv2.blur(difference, (9, 9)))[column > sample.disparity + 6].clip(0, 10).mean()
            )
    return costs.argmin() - 2


@pytest.mark.parametrize("style", ["plain", "fitted"])
def test_disparity_is_exact_and_stays_so_under_augmentation(assets, style):
    rng = np.random.default_rng(3)
    pairs = list(stereo_pairs(assets, rng, style))
    assert pairs and best_offset(pairs) == 0
    assert best_offset(augmented(rng, pair, (128, 320)) for pair in pairs * 12) == 0


@pytest.mark.parametrize(("seed", "outdoors"), [(0, False), (3, True)])
def test_panoramas_have_exact_planes_and_follow_from_their_seed(assets, seed, outdoors):
    first, again = (next(panoramas(assets, np.random.default_rng(seed))) for _ in range(2))
    sample = first.truth
    assert np.array_equal(first.rgb, again.rgb) and np.isposinf(sample.range).any() == outdoors
    assert np.median(sample.range[-1]) == approx(sample.camera_height, abs=0.02)
    for label in range(1, 4):
        on_plane = sample.planes == label
        points = pixel_rays(Equirectangular(512, 256))[on_plane] * sample.range[on_plane][:, None]
        offsets = points @ sample.normals[on_plane][0]
        assert np.median(np.abs(offsets - np.median(offsets))) < 0.001
    assert annotate(sample.range).camera_height == approx(sample.camera_height, rel=0.01)


def test_range_ends_at_a_glass_door_though_the_picture_shows_the_terrace(assets):
    scene = Scene(assets, np.random.default_rng(0))
    wall = Wall(
        scene, np.array([2.0, -1, 0]), np.eye(3)[1], -np.eye(3)[0], 2, 2.6, *[scene.paint(np.ones(3))] * 2, True
    )
    add_glass_doors(wall, 1, None)
    tracer, (doors,) = Tracer(scene), wall.openings
    eyes = np.array([wall.point(along, 2, 1.5) for along in np.linspace(doors.start + 0.01, doors.end - 0.01, 30)])
    ahead = np.tile([1.0, 0, 0], (30, 1))
    assert tracer.cast(eyes, ahead, 0.01).distance == approx(2.04, abs=0.04)
    assert np.median(tracer.cast(eyes, ahead, 0.01, through_glass=True).distance) > 3
