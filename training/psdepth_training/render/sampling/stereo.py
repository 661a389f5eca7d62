"""Stereo pairs from random rigs, with their disparity."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import OPTICAL_TO_BODY, UP, Pinhole, pixel_rays
from hsm_stereo_ros.rig.calibration import StereoRig

from ...datasets.samples import StereoSample
from ..assets.library import Assets
from ..scenes.chance import happens
from ..scenes.floaters import add_floaters
from ..scenes.scene import Scene
from ..scenes.styles import Style
from ..scenes.vectors import heading, unit
from ..tracing.tracer import Tracer
from ..tracing.views import photograph_pair
from .places import random_scene

WIDTH, HEIGHT = 640, 384
FOCAL_LENGTHS = (0.55, 1.1)  # in picture widths
EMPTY_HOUSE_CHANCE = 0.05
CAR_CHANCE = 0.7  # that a rig outdoors is on a car
CAR_FLOATERS_CHANCE = 0.15
FLOATER_DEPTH_LIMITS = (1.5, 9)  # Floaters fill the sightline's length, kept within these metres.

# A few rays find how near and how far a view reaches, before it is photographed.
PROBE_SIZE = (40, 24)
PROBE_PIXEL_ANGLE = 0.01
NEAR_AND_FAR_QUANTILES = (0.03, 0.9)
BLOCKED_DEPTH = 0.35
LEAST_FAR_TO_NEAR = 1.3  # A shallower view is of nothing but a wall.

LOG2_NEAR_DISPARITIES = (4.3, 6.8)  # The baseline gives what is near from 20 to 111 pixels of disparity.
LONGEST_INDOOR_BASELINE, LONGEST_OUTDOOR_BASELINE = 0.35, 1


@dataclass(frozen=True)
class Mount:
    """How a rig is carried."""

    heights: tuple[float, float]  # lowest and highest
    pitch_degrees: tuple[float, float]  # mean and standard deviation, looking down
    roll_degrees: tuple[float, float]


ON_CAR = Mount(heights=(1.2, 1.9), pitch_degrees=(2, 3), roll_degrees=(0, 1.5))
ON_ROBOT = Mount(heights=(0.3, 1.7), pitch_degrees=(8, 9), roll_degrees=(0, 6))
ANY_MOUNT = Mount(heights=(0.4, 1.9), pitch_degrees=(8, 9), roll_degrees=(0, 6))


@dataclass(frozen=True)
class Viewpoint:
    """The left camera, and its pose in the world."""

    camera: Pinhole
    body: np.ndarray  # takes x forward and z up to the world
    position: np.ndarray

    @property
    def orientation(self) -> np.ndarray:
        """Takes the optical axes to the world."""
        return self.body @ OPTICAL_TO_BODY


def stereo_pairs(assets: Assets, rng: Generator, style: Style) -> Iterator[StereoSample]:
    scene = random_scene(assets, rng, style, style.stereo_outdoor_chance, EMPTY_HOUSE_CHANCE)
    viewpoints = [
        _set_up_view(scene, style, spot, sightline)
        for spot, sightline in zip(scene.spots, scene.sightlines, strict=True)
    ]
    tracer = Tracer(scene)
    for viewpoint in viewpoints:
        near, far = _near_and_far(tracer, viewpoint)
        if near < BLOCKED_DEPTH or far < LEAST_FAR_TO_NEAR * near or np.isinf(near):
            continue
        rig = _random_rig(scene, viewpoint.camera, near)
        left, right = photograph_pair(tracer, rig.camera, viewpoint.body, viewpoint.position, rig.baseline)
        yield StereoSample(left.rgb, right.rgb, rig.disparity_at(left.distance), rig=rig)


def _set_up_view(scene: Scene, style: Style, spot: np.ndarray, sightline: np.ndarray) -> Viewpoint:
    """Pose a camera over a spot, and perhaps hang floaters before it."""
    rng = scene.rng
    focal = WIDTH * rng.uniform(*FOCAL_LENGTHS)
    camera = Pinhole(WIDTH, HEIGHT, focal, focal, (WIDTH - 1) / 2, (HEIGHT - 1) / 2)
    on_car = scene.outdoors and not style.rigs_on_robots and rng.random() < CAR_CHANCE
    mount = ON_CAR if on_car else ON_ROBOT if style.rigs_on_robots else ANY_MOUNT
    angles = [np.degrees(heading(sightline)), rng.normal(*mount.pitch_degrees), rng.normal(*mount.roll_degrees)]
    body = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix()
    viewpoint = Viewpoint(camera, body, spot + rng.uniform(*mount.heights) * UP)
    if rng.random() < (CAR_FLOATERS_CHANCE if on_car else style.floaters_chance):
        busy = happens(rng, style.busy_floaters_chance)
        farthest = np.hypot(*sightline[:2]).clip(*FLOATER_DEPTH_LIMITS)
        add_floaters(scene, camera, viewpoint.orientation, viewpoint.position, farthest, busy)
    return viewpoint


def _near_and_far(tracer: Tracer, viewpoint: Viewpoint) -> np.ndarray:
    probes = unit(pixel_rays(viewpoint.camera.resized(*PROBE_SIZE)).reshape(-1, 3))
    hits = tracer.cast(viewpoint.position, probes @ viewpoint.orientation.T, PROBE_PIXEL_ANGLE)
    depth = hits.distance * probes[:, 2]
    return np.quantile(depth, NEAR_AND_FAR_QUANTILES, method="lower")


def _random_rig(scene: Scene, camera: Pinhole, near: float) -> StereoRig:
    near_disparity = 2 ** scene.rng.uniform(*LOG2_NEAR_DISPARITIES)
    longest = LONGEST_OUTDOOR_BASELINE if scene.outdoors else LONGEST_INDOOR_BASELINE
    return StereoRig(camera, baseline=min(near_disparity * near / camera.fx, longest), principal_shift=0)
