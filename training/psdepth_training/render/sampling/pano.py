"""Panoramas from random heights, with their range, normals and planes."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import UP, Equirectangular, pixel_rays

from ...datasets.samples import PanoSample, PanoTruth
from ..assets.library import Assets
from ..scenes.carriers import CEILING_CLEARANCE, mount_cameras
from ..scenes.scene import Scene
from ..scenes.styles import Style
from ..tracing.tracer import Tracer
from ..tracing.views import photograph_panorama
from .places import random_scene
from .planes import exact_planes

CAMERA = Equirectangular(512, 256)
PHOTOGRAPH_WIDTH = 768  # The picture is traced larger and shrunk, which smooths its edges.

EYE_LEVEL_CHANCE = 0.72
EYE_LEVEL, EYE_LEVEL_DEVIATION = 1.48, 0.15
EYE_LEVEL_LIMITS = (1, 2)
LOWEST_CAMERA, HIGHEST_CAMERA = 0.25, 2.5  # of those that are not at eye level

ASKEW_CHANCE = 0.25
LEVEL_DEGREES, ASKEW_DEGREES = 0.2, 1.5  # standard deviations of pitch and roll
STEEPEST_DEGREES = 3

# A camera is inside or against something if a share of its view is nearer than both of these.
BLOCKED_SHARE = 0.1
BLOCKED_RANGE = 0.35
BLOCKED_SHARE_OF_HEIGHT = 0.9


def panoramas(assets: Assets, rng: Generator, style: Style) -> Iterator[PanoSample]:
    scene = random_scene(assets, rng, style, style.pano_outdoor_chance, style.pano_empty_chance)
    carried_heights = mount_cameras(scene) if style.carried else []
    tracer = Tracer(scene)
    for index, spot in enumerate(scene.spots):
        height = carried_heights[index] if style.carried else _camera_height(scene)
        orientation = _orientation(rng)
        position = spot + height * UP
        view = photograph_panorama(tracer, PHOTOGRAPH_WIDTH, orientation, position)
        beyond_carrier = view.distance[: len(view.distance) // 2] if style.carried else view.distance
        near = np.quantile(beyond_carrier, BLOCKED_SHARE, method="lower")
        if near < min(BLOCKED_RANGE, BLOCKED_SHARE_OF_HEIGHT * height):
            continue
        rgb = cv2.resize(view.rgb, (CAMERA.width, CAMERA.height), interpolation=cv2.INTER_AREA)
        yield PanoSample(rgb, _truth(tracer, orientation, position, height))


def _camera_height(scene: Scene) -> float:
    rng = scene.rng
    if rng.random() < EYE_LEVEL_CHANCE:
        return np.clip(rng.normal(EYE_LEVEL, EYE_LEVEL_DEVIATION), *EYE_LEVEL_LIMITS)
    return rng.uniform(LOWEST_CAMERA, min(HIGHEST_CAMERA, scene.headroom - CEILING_CLEARANCE))


def _orientation(rng: Generator) -> np.ndarray:
    deviation = ASKEW_DEGREES if rng.random() < ASKEW_CHANCE else LEVEL_DEGREES
    pitch, roll = rng.normal(0, deviation, 2).clip(-STEEPEST_DEGREES, STEEPEST_DEGREES)
    return Rotation.from_euler("ZYX", [rng.uniform(0, 360), pitch, roll], degrees=True).as_matrix()


def _truth(tracer: Tracer, orientation: np.ndarray, position: np.ndarray, height: float) -> PanoTruth:
    """Its rays stop at glass, unlike the photograph's."""
    rays = pixel_rays(CAMERA).reshape(-1, 3) @ orientation.T
    hits = tracer.cast(position, rays, 1 / CAMERA.pixels_per_radian)
    distance = hits.distance.reshape(CAMERA.height, CAMERA.width)
    normals = (hits.normals @ orientation).reshape(*distance.shape, 3)
    return PanoTruth(distance, normals, exact_planes(CAMERA, distance, normals), float(height))
