"""Decodes the plane head: each pixel votes for a centre, and joins the nearest peak of the heat map."""

import cv2
import numpy as np

from depth_core.geometry.planes import MAX_PLANES

from .conventions import NormalClass, rays_of, turned_to_longitude

FAINTEST_PEAK = 0.05
WIDEST_MISS = np.cos(np.radians(25))


def plane_seeds(centres: np.ndarray, offsets: np.ndarray, normal_class: np.ndarray) -> list[np.ndarray]:
    """The flat pixel indices of each instance, largest first. Centres are directions, so the seam plays no part."""
    rays = rays_of(centres)
    highest = cv2.dilate(np.pad(centres, ((0, 0), (2, 2)), "wrap"), np.ones((5, 5), np.uint8))[:, 2:-2]
    peaks = np.flatnonzero((centres == highest) & (centres > FAINTEST_PEAK))
    peaks = peaks[np.argsort(-centres.ravel()[peaks])[: 2 * MAX_PLANES]]
    if not len(peaks):
        return []
    votes = (rays + turned_to_longitude(offsets, 1)).reshape(-1, 3)
    nearness = votes @ rays.reshape(-1, 3)[peaks].T / (np.linalg.norm(votes, axis=1, keepdims=True) + 1e-9)
    voters = np.flatnonzero(nearness.max(1) > WIDEST_MISS)
    instance = (nearness.argmax(1) * len(NormalClass) + normal_class.ravel())[voters]
    return sorted((voters[instance == label] for label in np.unique(instance)), key=len, reverse=True)
