"""Photographs a scene with either camera, and labels each pixel exactly."""

from dataclasses import dataclass

import cv2
import numpy as np

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Camera, Equirectangular, Pinhole, pixel_rays

from ..scenes.vectors import unit
from .lighting import Lighting
from .tracer import Tracer

METERED_QUANTILE = 0.7  # of the first view's radiance
EXPOSED_LEVELS = (0.4, 1)  # The exposure brings that radiance into this range, where 1 is white.
SHOULDERS = (0.1, 0.8)  # how strongly the tone curve compresses highlights


@dataclass(frozen=True)
class View:
    rgb: np.ndarray  # H×W×3 uint8
    distance: np.ndarray  # H×W metres along `pixel_rays`: depth for a pinhole, range for a panorama; +Inf for sky
    normals: np.ndarray  # H×W×3, in the camera's frame, towards the camera


def photograph(
    tracer: Tracer,
    camera: Camera,
    orientation: np.ndarray,
    positions: list[np.ndarray],
    lit_from: np.ndarray | None = None,
) -> list[View]:
    """One view from each position, under the same light and exposure. `orientation` takes camera to world.

    The lamps are those nearest to the first position, or to `lit_from`, which keeps them through a drive.
    """
    shape = (camera.height, camera.width)
    local = pixel_rays(camera).reshape(-1, 3)
    rays = unit(local) @ orientation.T.astype(np.float32)
    pixel_angle = 1 / camera.pixels_per_radian
    hits = [tracer.cast(position, rays, pixel_angle, through_glass=True) for position in positions]
    lighting = Lighting(tracer, positions[0] if lit_from is None else lit_from, hits)
    radiance = [lighting.radiance(seen, rays).reshape(*shape, 3).astype(np.float32) for seen in hits]

    rng = tracer.scene.rng
    metered = np.quantile(radiance[0][::8, ::8], METERED_QUANTILE)
    exposure = np.float32(rng.uniform(*EXPOSED_LEVELS) / (metered + 1e-4))
    shoulder = np.float32(rng.uniform(*SHOULDERS))
    length = np.sqrt(np.einsum("ij,ij->i", local, local))
    views = []
    for seen, light in zip(hits, radiance, strict=True):
        exposed = np.maximum(light * exposure, 0)
        rgb = cv2.convertScaleAbs(cv2.sqrt(exposed / (1 + shoulder * exposed)), alpha=255)  # with a gamma of 2
        normals = seen.normals @ orientation.astype(np.float32)
        views.append(View(rgb, (seen.distance / length).reshape(shape), normals.reshape(*shape, 3)))
    return views


def photograph_panorama(
    tracer: Tracer, width: int, orientation: np.ndarray, position: np.ndarray, lit_from: np.ndarray | None = None
) -> View:
    return photograph(tracer, Equirectangular(width, width // 2), orientation, [position], lit_from)[0]


def photograph_pair(
    tracer: Tracer, camera: Pinhole, body: np.ndarray, position: np.ndarray, baseline: float
) -> list[View]:
    """Left and right views from a rig whose `body` frame has x forward and z up."""
    return photograph(tracer, camera, body @ OPTICAL_TO_BODY, [position, position - baseline * body[:, 1]])
