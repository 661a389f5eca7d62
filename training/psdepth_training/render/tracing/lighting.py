"""Turns hits into radiance.

Soft shadows and bounced light are sampled sparsely into a grid in world space. That is cheap and
smooth, and the two views of a stereo pair see the same light.
"""

import numpy as np

from depth_core.geometry.cameras import UP

from . import kernels
from .tracer import LIFT, Hits, Tracer

LAMPS_PER_VIEW = 4
SAMPLES = 24_000
BOUNCES_PER_SAMPLE = 4
CELL = 0.11  # in the logarithm of distance from the camera, so that cells look about equally large


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-12)


class Lighting:
    def __init__(self, tracer: Tracer, eye: np.ndarray, views: list[Hits]) -> None:
        self._tracer, self._scene, self._eye = tracer, tracer.scene, eye.astype(np.float32)
        rng = self._scene.rng
        lamps = np.array([np.hstack(lamp) for lamp in self._scene.lamps], np.float32).reshape(-1, 10)
        distance = np.linalg.norm(lamps[:, :3] - eye, axis=1)
        in_sight = tracer.reaches(np.tile(eye, (len(lamps), 1)), unit(lamps[:, :3] - eye), distance - 0.5)
        self._lamps = lamps[np.argsort(distance - 3 * in_sight)[:LAMPS_PER_VIEW]]

        stride = max(sum(len(view.points) for view in views) // SAMPLES, 1) | 1
        points, normals = (
            np.concatenate([getattr(view, name)[::stride][np.isfinite(view.distance[::stride])] for view in views])
            for name in ("points", "normals")
        )
        points = points + LIFT * normals
        samples = np.ones((len(points), 4 + LAMPS_PER_VIEW), np.float32)  # weight, bounced RGB, each lamp's visibility
        samples[:, 1:4] = self._bounced(points, normals)
        for index, lamp in enumerate(self._lamps):
            towards = lamp[:3] + lamp[9] * rng.uniform(-1, 1, points.shape) - points
            samples[:, 4 + index] = tracer.reaches(
                points, unit(towards), np.linalg.norm(towards, axis=1) - lamp[9] - 0.2
            )
        self._grid = (
            np.zeros(kernels.CACHE_SLOTS, np.int64),
            np.zeros((kernels.CACHE_SLOTS, samples.shape[1]), np.float32),
        )
        kernels.exchange(*self._grid, self._cells(points), normals, samples, True)
        self._prior = 0.01 * samples.sum(0) / max(len(samples), 1) + 1e-9

    def radiance(self, hits: Hits, rays: np.ndarray) -> np.ndarray:
        scene = self._scene
        stored = np.tile(self._prior, (len(rays), 1))
        kernels.exchange(*self._grid, self._cells(hits.points), hits.normals, stored, False)
        stored /= stored[:, :1].copy()
        light = stored[:, 1:4] + kernels.lamp_light(hits.points, hits.smooth_normals, self._lamps, stored[:, 4:])
        # Shading by direction brings back the small shapes that the grid averages away.
        light *= (1 + hits.smooth_normals @ np.array([0.1, 0.05, 0.08], np.float32))[:, None]
        if scene.sun_power.any():
            facing = hits.smooth_normals @ scene.sun_direction.astype(np.float32)
            lit = np.flatnonzero(facing > 0)
            towards = scene.sun_direction + scene.rng.uniform(-0.004, 0.004, (len(lit), 3))
            lit = lit[self._tracer.reaches(hits.points[lit] + LIFT * hits.normals[lit], towards, np.inf)]
            light[lit] += facing[lit, None] * scene.sun_power
        radiance = self._emitted(hits, rays, light)

        shiny = np.flatnonzero(hits.gloss > 0)
        if len(shiny):
            normals, gloss = hits.smooth_normals[shiny], hits.gloss[shiny, None]
            cosine = -np.einsum("ij,ij->i", rays[shiny], normals)[:, None]
            mirrored = unit(
                rays[shiny] + 2 * cosine * normals + 0.005 * (1 - gloss) * scene.rng.uniform(-1, 1, normals.shape)
            )
            weight = np.minimum(gloss * (0.4 + 3 * (1 - cosine.clip(0, 1)) ** 3), np.maximum(gloss, 0.5))
            weight[gloss > 0.5] = 0.9
            seen = self._glance(hits.points[shiny] + LIFT * hits.normals[shiny], mirrored)[0]
            radiance[shiny] += weight * (seen - radiance[shiny])
        return radiance

    def _bounced(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        # A low-discrepancy sequence gives neighbouring samples very different directions.
        index = np.arange(len(points) * BOUNCES_PER_SAMPLE)
        height, turn = 2 * (index * 0.7548776662 % 1) - 1, 2 * np.pi * (index * 0.5698402910 % 1)
        sphere = np.stack([np.cos(turn) * np.sqrt(1 - height**2), np.sin(turn) * np.sqrt(1 - height**2), height], 1)
        rays = unit(np.repeat(normals, BOUNCES_PER_SAMPLE, 0) + 0.99 * sphere)
        seen, distance = self._glance(np.repeat(points, BOUNCES_PER_SAMPLE, 0), rays)
        openness = 1 - 0.8 * np.exp(-distance / 0.5)[:, None]
        light = (0.5 * np.minimum(seen, 1) + 0.5 * self._scene.ambient) * openness
        return light.reshape(-1, BOUNCES_PER_SAMPLE, 3).mean(1)

    def _glance(self, origins: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Radiance and distance along secondary rays, lit without shadows."""
        hits = self._tracer.cast(origins, rays, 0.03, layers=0)
        unshadowed = np.full((len(rays), 2 * LAMPS_PER_VIEW), 0.6, np.float32)[:, LAMPS_PER_VIEW:]
        light = self._scene.ambient + kernels.lamp_light(hits.points, hits.normals, self._lamps, unshadowed)
        return self._emitted(hits, rays, light), hits.distance

    def _emitted(self, hits: Hits, rays: np.ndarray, light: np.ndarray) -> np.ndarray:
        glow = hits.glow[:, None]
        radiance = hits.albedo * np.where(glow > 0, glow, light)
        sky = np.flatnonzero(np.isinf(hits.distance))
        radiance[sky] = self._sky(rays[sky])
        return radiance

    def _sky(self, rays: np.ndarray) -> np.ndarray:
        scene, height = self._scene, np.abs(rays @ UP)[:, None]
        clear = scene.zenith_colour + (scene.horizon_colour - scene.zenith_colour) * (1 - height) ** 4
        overhead = rays[:, :2] / (height + 0.15) + 50 * scene.sun_direction[:2]
        billows = sum(
            np.sin(
                overhead @ [np.cos(2.4 * octave), np.sin(2.4 * octave)] * 1.5**octave
                + 1.5 * np.sin(overhead[:, octave % 2] * 1.4**octave)
            )
            / 1.3**octave
            for octave in range(1, 8)
        )
        cloud = np.clip(billows + 4 * scene.cloud_cover - 2, 0, 1)[:, None]
        shade = scene.horizon_colour.mean() * (1.1 - 0.15 * np.reshape(billows, (-1, 1)))
        glare = np.exp(60 * (rays @ scene.sun_direction - 1))[:, None] * scene.sun_power
        return clear + cloud * (shade - clear) + glare

    def _cells(self, points: np.ndarray) -> np.ndarray:
        offset = points - self._eye
        distance = np.sqrt(np.einsum("ij,ij->i", offset, offset))[:, None] + 1e-6
        return offset * (np.log1p(distance) / (distance * CELL)) + 512
