"""Sees a panorama's tilt in its upright edges, which all run towards the zenith."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from depth_core.geometry.cameras import UP, Equirectangular, pixel_rays
from depth_core.geometry.rotations import tilt_of
from depth_core.pictures.arrays import shrunk

# Finding edges.
VIEW = Equirectangular(512, 256)
POLE_ROWS = VIEW.height // 8  # are left out at each end, since poles hold smears and mounts
CANNY_THRESHOLDS = (30, 60)
STRUCTURE_WINDOW = (7, 7)  # pixels over which an edge's direction is averaged
LEAST_COHERENCE = 0.85  # of the structure tensor: 1 on a straight edge, and 0 where no direction leads
FEWEST_EDGES, MOST_EDGES = 300, 1500  # pixels

# Voting for a zenith.
HEMISPHERE_DIRECTIONS = 8000  # about 1.6° apart
AGREEMENT = np.radians(2)  # by which an edge may miss the zenith that it votes for
SAME_LINE = np.cos(np.radians(4))  # between the normals of two edges' planes
FITTING_ROUNDS = 4
STEEPEST = 0.6  # sine of the elevation. Near a zenith, nearly any edge points at it.

# The verdict. Tilts are in degrees, and votes in multiples of what edges of random directions would give.
NEARLY_UPRIGHT = 5
STRONG_TILT = 10
WIDEST_TILT = 56  # Some axis of a room is always within this.
UPRIGHT_VOTES = 2.5
TILTED_VOTES = 2.0
LEAD_OVER_UPRIGHT = 2  # times as many votes


class Edges(NamedTuple):
    """N×3 unit vectors, for points on straight edges."""

    rays: np.ndarray
    normals: np.ndarray  # of the planes through each edge and the camera


def seen_tilt(rgb: np.ndarray) -> float | None:
    """Degrees, if the edges agree on a strong tilt and not on being upright."""
    edges = _straight_edges(rgb)
    if len(edges.rays) < FEWEST_EDGES:
        return None
    weights = _weights(edges)
    upright_votes = _votes(_zeniths(0, NEARLY_UPRIGHT), edges, weights).max()
    if upright_votes > UPRIGHT_VOTES:
        return None
    zeniths = _zeniths(STRONG_TILT, WIDEST_TILT)
    votes = _votes(zeniths, edges, weights)
    if votes.max() > max(TILTED_VOTES, LEAD_OVER_UPRIGHT * upright_votes):
        return tilt_of(zeniths[votes.argmax()])
    return None


def edge_zenith(rgb: np.ndarray) -> np.ndarray | None:
    """Where the upright edges of a nearly upright picture meet, if enough of them do."""
    edges = _straight_edges(rgb)
    if len(edges.rays) < FEWEST_EDGES:
        return None
    weights = _weights(edges)
    zeniths = _zeniths(0, NEARLY_UPRIGHT)
    votes = _votes(zeniths, edges, weights)
    if votes.max() < UPRIGHT_VOTES:
        return None
    zenith = zeniths[votes.argmax()]
    weights = weights * (np.abs(edges.rays @ zenith) < STEEPEST)
    for _ in range(FITTING_ROUNDS):
        agreement = weights / (1 + (edges.normals @ zenith / AGREEMENT) ** 2) ** 2  # Geman-McClure
        _, axes = np.linalg.eigh(edges.normals.T * agreement @ edges.normals)
        zenith = axes[:, 0] * np.sign(axes[2, 0])
    return zenith


def _weights(edges: Edges) -> np.ndarray:
    """Many short lines are better evidence than one long one."""
    points_on_line = np.count_nonzero(np.abs(edges.normals @ edges.normals.T) > SAME_LINE, 1)
    return points_on_line.astype(np.float32) ** -0.5


def _votes(zeniths: np.ndarray, edges: Edges, weights: np.ndarray) -> np.ndarray:
    points_at_zenith = np.abs(zeniths @ edges.normals.T) < AGREEMENT
    is_far_from_zenith = np.abs(zeniths @ edges.rays.T) < STEEPEST
    by_chance = weights.sum() * AGREEMENT
    return (points_at_zenith & is_far_from_zenith) @ weights / by_chance


@cache
def _zeniths(least: float, greatest: float) -> np.ndarray:
    """Evenly spread directions, on a Fibonacci spiral, between two tilts."""
    index = np.arange(HEMISPHERE_DIRECTIONS)
    z = 1 - index / HEMISPHERE_DIRECTIONS
    azimuth = index * np.pi * (3 - 5**0.5)  # the golden angle
    radius = np.sqrt(1 - z**2)
    points = np.stack([radius * np.cos(azimuth), radius * np.sin(azimuth), z], 1).astype(np.float32)
    return points[(z <= np.cos(np.radians(least))) & (z >= np.cos(np.radians(greatest)))]


def _straight_edges(rgb: np.ndarray) -> Edges:
    grey = cv2.cvtColor(shrunk(rgb, (VIEW.height, VIEW.width)), cv2.COLOR_RGB2GRAY)
    is_edge = cv2.Canny(grey, *CANNY_THRESHOLDS) > 0
    is_edge[:POLE_ROWS] = is_edge[-POLE_ROWS:] = False

    # The structure tensor at each edge pixel.
    dx = cv2.Scharr(grey, cv2.CV_32F, 1, 0)
    dy = cv2.Scharr(grey, cv2.CV_32F, 0, 1)
    xx, yy, xy = (cv2.blur(product, STRUCTURE_WINDOW)[is_edge] for product in (dx * dx, dy * dy, dx * dy))
    straight = np.flatnonzero(np.hypot(xx - yy, 2 * xy) > LEAST_COHERENCE * (xx + yy))
    straight = straight[:: len(straight) // MOST_EDGES + 1]
    gradient_angle = np.arctan2(2 * xy, xx - yy)[straight] / 2
    rays = pixel_rays(VIEW)[is_edge][straight]

    # The gradient, carried onto the sphere, is the normal. Rows are stretched by one over the latitude's cosine.
    cos_latitude = np.hypot(rays[:, :1], rays[:, 1:2])
    rightwards = np.cross(rays, UP.astype(np.float32)) / cos_latitude
    downwards = np.cross(rays, rightwards)
    normals = np.cos(gradient_angle)[:, None] / cos_latitude * rightwards + np.sin(gradient_angle)[:, None] * downwards
    return Edges(rays, normals / np.linalg.norm(normals, axis=1, keepdims=True))
