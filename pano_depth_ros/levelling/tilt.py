"""Sees a panorama's tilt in its upright edges, which all run towards the zenith."""

from functools import cache

import cv2
import numpy as np

from depth_core.geometry.cameras import UP, Equirectangular, pixel_rays
from depth_core.pictures.arrays import shrunk

from .turning import tilt_of

VIEW = Equirectangular(512, 256)
MOST_EDGES = 1500
FEWEST_EDGES = 300
AGREEMENT = np.radians(2)
SAME_LINE = np.cos(np.radians(4))
STEEPEST = 0.6  # sine of the elevation. Near a zenith, nearly any edge points at it.
NEARLY_UPRIGHT, STRONG_TILT, WIDEST_TILT = 5, 10, 56  # degrees. Some axis of a room is always within the last.
PLAINLY_UPRIGHT, PLAINLY_TILTED = 2.5, 2.0  # times the votes that edges of random directions would give
LEAD = 2


def seen_tilt(rgb: np.ndarray) -> float | None:
    """Degrees, if the edges agree on a strong tilt and not on being upright."""
    rays, normals = _edges(rgb)
    if len(rays) < FEWEST_EDGES:
        return None
    # Many short lines are better evidence than one long one.
    weights = np.count_nonzero(np.abs(normals @ normals.T) > SAME_LINE, 1).astype(np.float32) ** -0.5

    def votes_for(zeniths: np.ndarray) -> np.ndarray:
        agreeing = (np.abs(zeniths @ normals.T) < AGREEMENT) & (np.abs(zeniths @ rays.T) < STEEPEST)
        return agreeing @ weights / (weights.sum() * AGREEMENT)

    if (upright := votes_for(_zeniths(0, NEARLY_UPRIGHT)).max()) > PLAINLY_UPRIGHT:
        return None
    zeniths = _zeniths(STRONG_TILT, WIDEST_TILT)
    votes = votes_for(zeniths)
    return tilt_of(zeniths[votes.argmax()]) if votes.max() > max(PLAINLY_TILTED, LEAD * upright) else None


@cache
def _zeniths(least: float, greatest: float) -> np.ndarray:
    """Directions about 1.6° apart, on a Fibonacci spiral, between two tilts."""
    index = np.arange(8000)
    z, turn = 1 - index / len(index), index * np.pi * (3 - 5**0.5)
    points = np.stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z], 1).astype(np.float32)
    return points[(z <= np.cos(np.radians(least))) & (z >= np.cos(np.radians(greatest)))]


def _edges(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rays to points on straight edges, and the normals of the planes through each edge and the camera."""
    grey = cv2.cvtColor(shrunk(rgb, (VIEW.height, VIEW.width)), cv2.COLOR_RGB2GRAY)
    across, down = (cv2.Scharr(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    is_edge = cv2.Canny(grey, 30, 60) > 0
    is_edge[: VIEW.height // 8] = is_edge[-VIEW.height // 8 :] = False  # Poles hold smears and mounts.
    xx, yy, xy = (cv2.blur(a * b, (7, 7))[is_edge] for a, b in ((across, across), (down, down), (across, down)))
    straight = np.flatnonzero(np.hypot(xx - yy, 2 * xy) > 0.85 * (xx + yy))
    straight = straight[:: len(straight) // MOST_EDGES + 1]
    angle, rays = np.arctan2(2 * xy, xx - yy)[straight] / 2, pixel_rays(VIEW)[is_edge][straight]
    level = np.hypot(rays[:, :1], rays[:, 1:2])
    rightwards = np.cross(rays, UP.astype(np.float32)) / level
    normals = np.cos(angle)[:, None] / level * rightwards + np.sin(angle)[:, None] * np.cross(rays, rightwards)
    return rays, normals / np.linalg.norm(normals, axis=1, keepdims=True)
