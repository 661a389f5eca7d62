import json
from typing import get_args

import cv2
import numpy as np
import pytest
from pytest import approx

from depth_core.files.output_folder import OutputFolder
from depth_core.geometry.cameras import Equirectangular, pixel_rays
from depth_tools.__main__ import main
from depth_tools.arguments import training as arguments
from psdepth_training.augment.hsm_lite import augmented
from psdepth_training.datasets import find_items
from psdepth_training.datasets.annotation import annotate
from psdepth_training.datasets.samples import SceneStyle
from psdepth_training.render.assets.furniture import DEBIAN_FOLDER
from psdepth_training.render.assets.library import Assets
from psdepth_training.render.folder import SAMPLERS
from psdepth_training.render.sampling.pano import panoramas
from psdepth_training.render.sampling.stereo import stereo_pairs
from psdepth_training.render.scenes.indoors.fittings import add_glass_doors
from psdepth_training.render.scenes.indoors.walls import Wall
from psdepth_training.render.scenes.scene import Scene
from psdepth_training.render.scenes.styles import PLAIN, STYLES
from psdepth_training.render.tracing.tracer import Tracer


@pytest.fixture(scope="module")
def assets():
    if not DEBIAN_FOLDER.is_dir():
        pytest.skip("sweethome3d-furniture is not installed")
    return Assets()


def best_offset(samples):
    """The correction to the disparity, in quarter pixels, at which the views match best."""
    costs = dict.fromkeys(range(-2, 3), 0.0)
    for sample in samples:
        row, column = np.indices(sample.disparity.shape, np.float32)
        in_both_views = column > sample.disparity + 6
        for quarters in costs:
            matched = cv2.remap(sample.right, column - sample.disparity + quarters / 4, row, cv2.INTER_LINEAR)
            difference = matched.astype(np.float32) - sample.left
            detail = difference - cv2.blur(difference, (9, 9))
            costs[quarters] += np.abs(detail)[in_both_views].clip(0, 10).mean()
    return min(costs, key=costs.get)


def test_each_style_has_its_own_folder_names_and_its_own_seeds_for_each_sensor():
    assert set(STYLES) == set(get_args(SceneStyle)) == set(arguments.STYLES)
    assert len({style.prefix for style in STYLES.values()}) == len(STYLES)
    streams = [style.stream + sampler.stream for style in STYLES.values() for sampler in SAMPLERS.values()]
    assert len(set(streams)) == len(streams)


@pytest.mark.parametrize("style", ["plain", "fitted"])
def test_disparity_is_exact_and_stays_so_under_augmentation(assets, style):
    rng = np.random.default_rng(3)
    pairs = list(stereo_pairs(assets, rng, STYLES[style]))
    assert pairs and best_offset(pairs) == 0
    assert best_offset(augmented(rng, pair, (128, 320)) for pair in pairs * 12) == 0


@pytest.mark.parametrize(("seed", "outdoors"), [(0, False), (3, True)])
def test_panoramas_have_exact_planes_and_follow_from_their_seed(assets, seed, outdoors):
    first, again = (next(panoramas(assets, np.random.default_rng(seed), PLAIN)) for _ in range(2))
    truth = first.truth
    assert np.array_equal(first.rgb, again.rgb)
    assert np.isposinf(truth.range).any() == outdoors
    assert np.median(truth.range[-1]) == approx(truth.camera_height, abs=0.02)
    for label in range(1, 4):
        on_plane = truth.planes == label
        points = pixel_rays(Equirectangular(512, 256))[on_plane] * truth.range[on_plane][:, None]
        offsets = points @ truth.normals[on_plane][0]
        assert np.median(np.abs(offsets - np.median(offsets))) < 0.001
    assert annotate(truth.range).camera_height == approx(truth.camera_height, rel=0.01)


def test_range_ends_at_a_glass_door_though_the_picture_shows_the_terrace(assets):
    scene = Scene(assets, np.random.default_rng(0))
    paint = scene.paint(np.ones(3))
    wall = Wall(
        scene,
        origin=np.array([2.0, -1, 0]),
        along=np.array([0.0, 1, 0]),
        inward=np.array([-1.0, 0, 0]),
        length=2,
        height=2.6,
        material=paint,
        trim=paint,
        exterior=True,
    )
    add_glass_doors(wall, daylight=1, curtain=None)
    (doors,) = wall.openings
    tracer = Tracer(scene)
    eyes = np.array([wall.point(along, 2, 1.5) for along in np.linspace(doors.start + 0.01, doors.end - 0.01, 30)])
    ahead = np.tile([1.0, 0, 0], (30, 1))
    assert tracer.cast(eyes, ahead, 0.01).distance == approx(2.04, abs=0.04)
    assert np.median(tracer.cast(eyes, ahead, 0.01, through_glass=True).distance) > 3


@pytest.mark.parametrize("style", ["robot", "city", "banked-city", "halls", "car-parks", "shadowless"])
def test_carried_cameras_know_their_height_and_pairs_their_calibration(assets, style, tmp_path):
    for sample in panoramas(assets, np.random.default_rng(1), STYLES[style]):
        truth = sample.truth
        heights = truth.camera_height + truth.range * pixel_rays(Equirectangular(512, 256))[..., 2]
        is_ground = (
            (np.abs(heights) < 0.02 + 0.05 * truth.range) & np.isfinite(heights) & (truth.normals[..., 2] > 0.99)
        )
        assert 0.25 <= truth.camera_height < 3.6 and is_ground.mean() > 0.01
    pair = next(stereo_pairs(assets, np.random.default_rng(1), STYLES[style]))
    pair.save(OutputFolder(tmp_path, "render"), "pair")
    read = find_items("stereo-folder", tmp_path)[0].load()
    assert best_offset([read]) == 0 and read.rig.depth_at(np.ones(1)) == approx(pair.rig.depth_at(np.ones(1)))


def test_a_rendered_drive_is_scored_with_motion_and_without(assets, tmp_path):
    main(["render", "drives", "--scenes", "1", "--seed", "21", "--style", "robot", "-o", str(tmp_path / "drives")])
    main(["eval", "pano-folder", str(tmp_path / "drives"), "--sequences", "-o", str(tmp_path / "scores")])
    (scores,) = json.loads((tmp_path / "scores/metrics.json").read_text())["sets"].values()
    moving, still = (scores["means"][method] for method in ("ours", "one picture"))
    assert len(scores["samples"]) == 1 and moving["band/measured"] > 0.5 and still["band/measured"] == 0
    assert moving["band/kept_mre"] < 0.8 * still["band/kept_mre"] and moving["band/kept"] > 0.7
