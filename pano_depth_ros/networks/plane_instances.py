"""Decodes the plane head: each pixel votes for a centre, and joins the nearest peak of the heat map."""

import cv2
import numpy as np

from depth_core.geometry.planes import MAX_PLANES

from .conventions import rays_of, turned_to_longitude
from .output_format import NormalClass

FAINTEST_PEAK = 0.05  # of the heat map, which runs from 0 to 1
PEAK_RADIUS = 2  # pixels within which a peak is the highest
MOST_PEAKS = 2 * MAX_PLANES
WIDEST_MISS = np.cos(np.radians(25))  # between a pixel's vote and the peak that it joins


def plane_seeds(centres: np.ndarray, offsets: np.ndarray, normal_class: np.ndarray) -> list[np.ndarray]:
    """The flat pixel indices of each instance, largest first. Centres are directions, so the seam plays no part."""
    rays = rays_of(centres)
    peaks = _peaks(centres)
    if not len(peaks):
        return []
    votes = (rays + turned_to_longitude(offsets, 1)).reshape(-1, 3)
    peak_rays = rays.reshape(-1, 3)[peaks]
    cosines = votes @ peak_rays.T / (np.linalg.norm(votes, axis=1, keepdims=True) + 1e-9)
    voters = np.flatnonzero(cosines.max(1) > WIDEST_MISS)
    # Pixels that vote for one peak, but are of different normal classes, make separate instances.
    labels = (cosines.argmax(1) * len(NormalClass) + normal_class.ravel())[voters]
    instances = [voters[labels == label] for label in np.unique(labels)]
    return sorted(instances, key=len, reverse=True)


def _peaks(heat: np.ndarray) -> np.ndarray:
    """The flat indices of the local maxima, highest first."""
    wrapped = np.pad(heat, ((0, 0), (PEAK_RADIUS, PEAK_RADIUS)), "wrap")
    window = np.ones((2 * PEAK_RADIUS + 1, 2 * PEAK_RADIUS + 1), np.uint8)
    highest_nearby = cv2.dilate(wrapped, window)[:, PEAK_RADIUS:-PEAK_RADIUS]
    peaks = np.flatnonzero((heat == highest_nearby) & (heat > FAINTEST_PEAK))
    return peaks[np.argsort(-heat.ravel()[peaks])[:MOST_PEAKS]]
