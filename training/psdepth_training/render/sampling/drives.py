"""A 360° camera's frames as its robot drives among walking people, with noise, blur and a rolling shutter."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from depth_core.geometry.cameras import UP, Equirectangular, pixel_rays

from ...datasets.samples import PanoSample, PanoTruth
from ..assets.catalogue import PERSON
from ..assets.library import Assets
from ..scenes.chance import happens
from ..scenes.scene import Scene, Triangles
from ..scenes.styles import Style
from ..scenes.vectors import about_z
from ..tracing.tracer import Tracer
from ..tracing.views import View, photograph_panorama
from .places import random_scene

CAMERA = Equirectangular(1024, 512)
FRAMES, PERIOD = 8, 0.15  # seconds
HEIGHTS = (0.4, 1.6)
INDOOR_SPEEDS, OUTDOOR_SPEEDS = (0.4, 1.2), (0.8, 2.5)  # metres a second
TURN_RATE, WOBBLE = 0.2, np.radians(0.3)  # deviations: of radians a second, and of the pitch and roll
CLEARANCE = 0.35  # metres round the robot's way, and a walker's
TRIES = 40

WALKERS, WALKING_SPEEDS, WALKER_DISTANCES = 3, (0.5, 1.5), (1, 4)
PARALLEL_CHANCE = 0.6  # that someone walks along the robot's line, where parallax cannot tell

READOUT, EXPOSURE = (0.01, 0.03), (0.002, 0.012)  # seconds
NOISE = (1, 4)  # grey levels
GAIN_DEVIATION = 0.03  # from frame to frame


class Way(NamedTuple):
    start: np.ndarray
    bearing: float
    speed: float
    turn_rate: float = 0

    def at(self, time: float) -> np.ndarray:
        return self.start + self.speed * time * about_z(self.bearing + self.turn_rate * time / 2)[:, 0]

    def points(self) -> np.ndarray:
        return np.array([self.at(frame * PERIOD) for frame in range(FRAMES)])


def drive(assets: Assets, rng: Generator, style: Style) -> Iterator[PanoSample]:
    """There are no frames if the scene has no room for a drive."""
    scene = random_scene(assets, rng, style, style.pano_outdoor_chance, style.pano_empty_chance)
    still, height = Tracer(scene), rng.uniform(*HEIGHTS)
    speed = rng.uniform(*(OUTDOOR_SPEEDS if scene.outdoors else INDOOR_SPEEDS))
    ways = (
        Way(scene.spots[index % len(scene.spots)], rng.uniform(0, 2 * np.pi), speed, rng.normal(0, TURN_RATE))
        for index in range(TRIES)
    )
    if (way := next((way for way in ways if _is_clear(still, way)), None)) is None:
        return
    walkers = list(_walkers(still, way))
    readout, exposure, noise = (rng.uniform(*limits) for limits in (READOUT, EXPOSURE, NOISE))
    light_seed = rng.integers(1 << 31)
    for frame in range(FRAMES):
        time = frame * PERIOD
        now = scene.without_triangles(np.random.default_rng(light_seed))
        for triangles, offset in [(scene.triangles(), 0), *((body, path.at(time)) for body, path in walkers)]:
            now.add(triangles.corners + offset, triangles.materials, triangles.normals, triangles.uv)
        tracer = Tracer(now)
        angles = [way.bearing + way.turn_rate * time, *rng.normal(0, WOBBLE, 2)]
        orientation, position = Rotation.from_euler("ZYX", angles).as_matrix(), way.at(time) + height * UP
        view = photograph_panorama(tracer, CAMERA.width, orientation, position, lit_from=way.start + height * UP)
        rgb = _in_motion(view, way, readout, exposure) * rng.normal(1, GAIN_DEVIATION)
        rgb = (rgb + rng.normal(0, noise, rgb.shape)).clip(0, 255).astype(np.uint8)
        hits = tracer.cast(position, pixel_rays(CAMERA).reshape(-1, 3) @ orientation.T, 1 / CAMERA.pixels_per_radian)
        yield PanoSample(rgb, PanoTruth(hits.distance.reshape(rgb.shape[:2]), camera_height=height))


def _is_clear(tracer: Tracer, way: Way) -> bool:
    """Whether there is level floor all along it, and nothing near."""
    around = [about_z(angle)[:, 0] for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)]
    for point in way.points():
        ground = tracer.cast(point + HEIGHTS[1] * UP, -UP[None], 0).distance[0]
        beside = (tracer.cast(point + height * UP, np.array(around), 0).distance for height in (0.2, 0.5, 0.9, 1.5))
        if abs(ground - HEIGHTS[1]) > 0.03 or min(map(np.min, beside)) < CLEARANCE:
            return False
    return True


def _walkers(tracer: Tracer, robot: Way) -> Iterator[tuple[Triangles, Way]]:
    scene, rng = tracer.scene, tracer.scene.rng
    taken = [robot]
    for _ in range(TRIES):
        end = robot.points()[-1] + rng.uniform(*WALKER_DISTANCES) * about_z(rng.uniform(0, 2 * np.pi))[:, 0]
        is_parallel = happens(rng, PARALLEL_CHANCE)
        bearing = robot.bearing + np.pi * rng.integers(2) if is_parallel else rng.uniform(0, 2 * np.pi)
        way = Way(end, bearing, rng.uniform(*WALKING_SPEEDS))
        way = way._replace(start=way.at(-(FRAMES - 1) * PERIOD))
        gaps = (np.linalg.norm(way.points() - other.points(), axis=1).min() for other in taken)
        if min(gaps) > 2 * CLEARANCE and _is_clear(tracer, way):
            taken.append(way)
            yield _person(scene, bearing), way
            if len(taken) > WALKERS:
                return


def _person(scene: Scene, bearing: float) -> Triangles:
    alone = scene.without_triangles(scene.rng)
    alone.place(scene.assets.model(scene.rng, PERSON), np.zeros(3), about_z(bearing + np.pi / 2), restyle=0)
    return alone.triangles()


def _in_motion(view: View, way: Way, readout: float, exposure: float) -> np.ndarray:
    """Each row is exposed for a while, and a little later than the one above it."""
    rays = pixel_rays(CAMERA)
    velocity = way.speed * np.array([1, 0, 0]) / view.distance[..., None] + way.turn_rate * np.cross(UP, rays)
    delays = np.linspace(-readout / 2, readout / 2, CAMERA.height)[:, None, None]
    taps = []
    for moment in (-exposure / 3, 0, exposure / 3):
        column, row = CAMERA.project((rays + (delays + moment) * velocity).astype(np.float32))
        row = row.clip(0, CAMERA.height - 1)
        taps.append(cv2.remap(view.rgb, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
    return cv2.GaussianBlur(np.mean(taps, 0), (3, 3), 0.5)
