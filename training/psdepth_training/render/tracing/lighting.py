"""Turns hits into radiance.

Soft shadows and bounced light are sampled sparsely into a grid in world space. That is cheap and
smooth, and the two views of a stereo pair see the same light.
"""

from dataclasses import dataclass

import numpy as np

from ..scenes.scene import Lamp
from ..scenes.vectors import unit
from . import kernels
from .sky import sky_radiance
from .tracer import LIFT, Hits, Tracer

LAMPS_PER_VIEW = 4  # the nearest
IN_SIGHT_BONUS = 3  # A lamp that the camera sees counts as so many metres nearer.
# What stands within these metres of a lamp does not hide it from the camera, or cast a shadow.
SIGHT_CLEARANCE, SHADOW_CLEARANCE = 0.5, 0.2

SAMPLES = 24_000
CELL = 0.11  # in the logarithm of distance from the camera, so that cells look about equally large
CENTRE_CELL = 512  # the camera's, which keeps every index positive
PRIOR_WEIGHT = 0.01  # of the samples' mean, which lights the cells that got none
# Columns of a sample, and of the grid's sums.
WEIGHT, BOUNCED, VISIBILITY = slice(0, 1), slice(1, 4), slice(4, 4 + LAMPS_PER_VIEW)
COLUMNS = VISIBILITY.stop

BOUNCES_PER_SAMPLE = 4
R2_STEPS = (0.7548776662, 0.5698402910)  # of the R2 low-discrepancy sequence
BOUNCE_SPREAD = 0.99  # Below 1, so that no direction cancels the normal that it is added to.
BOUNCED_SHARE = 0.5  # of the indirect light. The rest is the scene's ambient light.
OCCLUSION, OCCLUSION_REACH = 0.8, 0.5  # the share of it that a touching surface blocks; metres over which that fades
SECONDARY_PIXEL_ANGLE = 0.03
SECONDARY_VISIBILITY = 0.6  # of every lamp, since secondary rays test no shadows

DIRECTIONAL_SHADING = np.array(
    [0.1, 0.05, 0.08], np.float32
)  # brings back the small shapes that the grid averages away
SUN_RADIUS = 0.004  # radians
ROUGHNESS = 0.005  # radians by which a dull surface scatters its reflection
HEAD_ON_REFLECTANCE, GRAZING_REFLECTANCE = 0.4, 3  # times the gloss. The second adds to the first.
MIRROR_GLOSS = 0.5  # Anything glossier is a mirror, and nothing else reflects a larger share than this.
MIRROR_REFLECTANCE = 0.9


@dataclass(frozen=True)
class Lamps:
    """One row per lamp."""

    positions: np.ndarray
    powers: np.ndarray
    axes: np.ndarray
    radii: np.ndarray

    @classmethod
    def of(cls, lamps: list[Lamp]) -> "Lamps":
        return cls(
            positions=np.array([lamp.position for lamp in lamps], np.float32).reshape(-1, 3),
            powers=np.array([lamp.power for lamp in lamps], np.float32).reshape(-1, 3),
            axes=np.array([lamp.axis for lamp in lamps], np.float32).reshape(-1, 3),
            radii=np.array([lamp.radius for lamp in lamps], np.float32),
        )

    def irradiance(self, points: np.ndarray, normals: np.ndarray, visibility: np.ndarray) -> np.ndarray:
        return kernels.lamp_light(points, normals, self.positions, self.powers, self.axes, visibility)


class LightGrid:
    """Holds samples of the light, and interpolates between them."""

    def __init__(self, eye: np.ndarray, points: np.ndarray, normals: np.ndarray, samples: np.ndarray) -> None:
        self._eye = eye.astype(np.float32)
        self._keys = np.zeros(kernels.GRID_SLOTS, np.int64)
        self._sums = np.zeros((kernels.GRID_SLOTS, COLUMNS), np.float32)
        kernels.exchange_with_grid(self._keys, self._sums, self._cells(points), normals, samples, store=True)
        self._prior = PRIOR_WEIGHT * samples.sum(0) / max(len(samples), 1) + 1e-9

    def at(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        samples = np.tile(self._prior, (len(points), 1))
        kernels.exchange_with_grid(self._keys, self._sums, self._cells(points), normals, samples, store=False)
        samples /= samples[:, WEIGHT].copy()
        return samples

    def _cells(self, points: np.ndarray) -> np.ndarray:
        offset = points - self._eye
        distance = np.sqrt(np.einsum("ij,ij->i", offset, offset))[:, None] + 1e-6
        return offset * (np.log1p(distance) / (distance * CELL)) + CENTRE_CELL


class Lighting:
    def __init__(self, tracer: Tracer, eye: np.ndarray, views: list[Hits]) -> None:
        self._tracer = tracer
        self._scene = tracer.scene
        self._lamps = self._nearest_lamps(eye)
        points, normals = _sampled_surfaces(views)
        self._grid = LightGrid(eye, points, normals, self._sample_light(points, normals))

    def radiance(self, hits: Hits, rays: np.ndarray) -> np.ndarray:
        stored = self._grid.at(hits.points, hits.normals)
        light = stored[:, BOUNCED] + self._lamps.irradiance(hits.points, hits.smooth_normals, stored[:, VISIBILITY])
        light *= (1 + hits.smooth_normals @ DIRECTIONAL_SHADING)[:, None]
        if self._scene.sun_power.any() and self._scene.shadows:
            self._add_sunlight(light, hits)
        radiance = self._emitted(hits, rays, light)
        self._add_reflections(radiance, hits, rays)
        return radiance

    def _nearest_lamps(self, eye: np.ndarray) -> Lamps:
        lamps = self._scene.lamps
        towards = Lamps.of(lamps).positions - eye
        distance = np.linalg.norm(towards, axis=1)
        in_sight = self._tracer.reaches(np.tile(eye, (len(lamps), 1)), unit(towards), distance - SIGHT_CLEARANCE)
        order = np.argsort(np.where(in_sight, distance - IN_SIGHT_BONUS, distance))
        return Lamps.of([lamps[index] for index in order[:LAMPS_PER_VIEW]])

    def _sample_light(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        samples = np.ones((len(points), COLUMNS), np.float32)
        if not self._scene.shadows:
            samples[:, BOUNCED] = self._scene.ambient
            return samples
        samples[:, BOUNCED] = self._bounced(points, normals)
        visibility = samples[:, VISIBILITY]
        for index, (position, radius) in enumerate(zip(self._lamps.positions, self._lamps.radii, strict=True)):
            towards = position + radius * self._scene.rng.uniform(-1, 1, points.shape) - points
            distance = np.linalg.norm(towards, axis=1) - radius - SHADOW_CLEARANCE
            visibility[:, index] = self._tracer.reaches(points, unit(towards), distance)
        return samples

    def _bounced(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        sphere = _spread_directions(len(points) * BOUNCES_PER_SAMPLE)
        rays = unit(np.repeat(normals, BOUNCES_PER_SAMPLE, 0) + BOUNCE_SPREAD * sphere)
        seen, distance = self._trace_secondary(np.repeat(points, BOUNCES_PER_SAMPLE, 0), rays)
        openness = 1 - OCCLUSION * np.exp(-distance / OCCLUSION_REACH)[:, None]
        light = (BOUNCED_SHARE * np.minimum(seen, 1) + (1 - BOUNCED_SHARE) * self._scene.ambient) * openness
        return light.reshape(-1, BOUNCES_PER_SAMPLE, 3).mean(1)

    def _add_sunlight(self, light: np.ndarray, hits: Hits) -> None:
        scene = self._scene
        facing = hits.smooth_normals @ scene.sun_direction.astype(np.float32)
        sunward = np.flatnonzero(facing > 0)
        towards = scene.sun_direction + scene.rng.uniform(-SUN_RADIUS, SUN_RADIUS, (len(sunward), 3))
        lit = sunward[self._tracer.reaches(hits.points[sunward] + LIFT * hits.normals[sunward], towards, np.inf)]
        light[lit] += facing[lit, None] * scene.sun_power

    def _add_reflections(self, radiance: np.ndarray, hits: Hits, rays: np.ndarray) -> None:
        shiny = np.flatnonzero(hits.gloss > 0)
        if not len(shiny):
            return
        normals = hits.smooth_normals[shiny]
        gloss = hits.gloss[shiny, None]
        cosine = -np.einsum("ij,ij->i", rays[shiny], normals)[:, None]
        scatter = ROUGHNESS * (1 - gloss) * self._scene.rng.uniform(-1, 1, normals.shape)
        mirrored = unit(rays[shiny] + 2 * cosine * normals + scatter)
        fresnel = HEAD_ON_REFLECTANCE + GRAZING_REFLECTANCE * (1 - cosine.clip(0, 1)) ** 3
        reflectance = np.minimum(gloss * fresnel, MIRROR_GLOSS)
        reflectance[gloss > MIRROR_GLOSS] = MIRROR_REFLECTANCE
        seen, _ = self._trace_secondary(hits.points[shiny] + LIFT * hits.normals[shiny], mirrored)
        radiance[shiny] += reflectance * (seen - radiance[shiny])

    def _trace_secondary(self, origins: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Radiance and distance along bounced or reflected rays, lit without shadows."""
        hits = self._tracer.cast(origins, rays, SECONDARY_PIXEL_ANGLE, layers=0)
        # A slice like the grid's, so that Numba compiles the kernel for one layout only.
        visibility = np.full((len(rays), COLUMNS), SECONDARY_VISIBILITY, np.float32)[:, VISIBILITY]
        light = self._scene.ambient + self._lamps.irradiance(hits.points, hits.normals, visibility)
        return self._emitted(hits, rays, light), hits.distance

    def _emitted(self, hits: Hits, rays: np.ndarray, light: np.ndarray) -> np.ndarray:
        glow = hits.glow[:, None]
        radiance = hits.albedo * np.where(glow > 0, glow, light)
        sky = np.flatnonzero(np.isinf(hits.distance))
        radiance[sky] = sky_radiance(self._scene, rays[sky])
        return radiance


def _sampled_surfaces(views: list[Hits]) -> tuple[np.ndarray, np.ndarray]:
    """About SAMPLES points just off the surfaces in view, and their normals."""
    # An odd stride, so that the samples do not fall in the same columns of every row.
    stride = max(sum(len(view.points) for view in views) // SAMPLES, 1) | 1
    points, normals = [], []
    for view in views:
        struck = np.isfinite(view.distance[::stride])
        normals.append(view.normals[::stride][struck])
        points.append(view.points[::stride][struck] + LIFT * normals[-1])
    return np.concatenate(points), np.concatenate(normals)


def _spread_directions(count: int) -> np.ndarray:
    """Unit vectors all round, of which neighbours in the list differ widely."""
    first, second = (np.arange(count) * step % 1 for step in R2_STEPS)
    height = 2 * first - 1
    turn = 2 * np.pi * second
    radius = np.sqrt(1 - height**2)
    return np.stack([np.cos(turn) * radius, np.sin(turn) * radius, height], 1)
