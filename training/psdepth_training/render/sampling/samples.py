"""Random training samples. Each scene follows from its seed alone."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import OPTICAL_TO_BODY, UP, Equirectangular, Pinhole, pixel_rays
from psdepth_training.datasets.samples import PanoSample, PanoTruth, SceneStyle, StereoSample

from ..assets.library import Assets
from ..scenes.floaters import add_floaters
from ..scenes.indoors.house import build_house
from ..scenes.outdoors.street import build_street
from ..tracing.lighting import unit
from ..tracing.tracer import Tracer
from ..tracing.views import photograph_pair, photograph_panorama
from .planes import exact_planes

VIEWS_PER_SCENE = 4
PAIR_SIZE = (640, 384)
PANORAMA_WIDTH = 512


def panoramas(assets: Assets, rng: Generator, style: SceneStyle = "plain") -> Iterator[PanoSample]:
    outdoors = rng.random() < (0.13 if style == "plain" else 0.06)
    scene = (
        build_street(assets, rng, VIEWS_PER_SCENE)
        if outdoors
        else build_house(assets, rng, VIEWS_PER_SCENE, 0.22 if style == "plain" else 0.08, style)
    )
    tracer = Tracer(scene)
    camera = Equirectangular(PANORAMA_WIDTH, PANORAMA_WIDTH // 2)
    for spot in scene.spots:
        height = (
            np.clip(rng.normal(1.48, 0.15), 1, 2)
            if rng.random() < 0.72
            else rng.uniform(0.25, min(2.5, scene.headroom - 0.45))
        )
        tilt = rng.normal(0, 1.5 if rng.random() < 0.25 else 0.2, 2).clip(-3, 3)
        orientation = Rotation.from_euler("ZYX", [rng.uniform(0, 360), *tilt], degrees=True).as_matrix()
        view = photograph_panorama(tracer, PANORAMA_WIDTH * 3 // 2, orientation, spot + height * UP)
        if np.quantile(view.distance, 0.1, method="lower") < min(0.35, 0.9 * height):  # inside or against something
            continue
        hits = tracer.cast(
            spot + height * UP, pixel_rays(camera).reshape(-1, 3) @ orientation.T, 2 * np.pi / camera.width
        )
        distance = hits.distance.reshape(camera.height, camera.width)
        normals = (hits.normals @ orientation).reshape(*distance.shape, 3)
        rgb = cv2.resize(view.rgb, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
        yield PanoSample(rgb, PanoTruth(distance, normals, exact_planes(camera, distance, normals), float(height)))


def stereo_pairs(assets: Assets, rng: Generator, style: SceneStyle = "plain") -> Iterator[StereoSample]:
    outdoors = rng.random() < (0.3 if style == "plain" else 0.12)
    scene = (
        build_street(assets, rng, VIEWS_PER_SCENE)
        if outdoors
        else build_house(assets, rng, VIEWS_PER_SCENE, 0.05, style)
    )
    width, height = PAIR_SIZE
    rigs = []
    for spot, sightline in zip(scene.spots, scene.sightlines, strict=True):
        focal = width * rng.uniform(0.55, 1.1)
        camera = Pinhole(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        driving = outdoors and rng.random() < 0.7
        yaw = np.degrees(np.arctan2(sightline[1], sightline[0]))
        tilt = rng.normal([2, 0], [3, 1.5]) if driving else rng.normal([8, 0], [9, 6])
        body = Rotation.from_euler("ZYX", [yaw, *tilt], degrees=True).as_matrix()
        position = spot + rng.uniform(1.2 if driving else 0.4, 1.9) * UP
        rigs.append((camera, body, position))
        if rng.random() < (0.15 if driving else 0.6 if style == "fitted" else 0.8):
            busy = style == "busy" or (style == "fitted" and rng.random() < 0.5)
            add_floaters(scene, camera, body @ OPTICAL_TO_BODY, position, np.hypot(*sightline[:2]).clip(1.5, 9), busy)
    tracer = Tracer(scene)
    for camera, body, position in rigs:
        probes = pixel_rays(camera.resized(40, 24)).reshape(-1, 3)
        depth = tracer.cast(position, unit(probes) @ (body @ OPTICAL_TO_BODY).T, 0.01).distance * unit(probes)[:, 2]
        near, far = np.quantile(depth, [0.03, 0.9], method="lower")
        if near < 0.35 or far < 1.3 * near or np.isinf(near):  # blocked, or nothing but a wall
            continue
        baseline = min(2 ** rng.uniform(4.3, 6.8) * near / camera.fx, 1 if outdoors else 0.35)
        left, right = photograph_pair(tracer, camera, body, position, baseline)
        yield StereoSample(left.rgb, right.rgb, camera.fx * baseline / left.distance)
