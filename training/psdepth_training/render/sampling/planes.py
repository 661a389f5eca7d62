"""Plane instances of a rendered view, from its exact geometry."""

import numpy as np

from depth_core.geometry.cameras import Camera, pixel_rays
from depth_core.geometry.planes import MAX_PLANES

SMALLEST_SHARE = 0.001  # of the pixels
NORMAL_STEP = 0.01  # Normals that round to the same multiples of this are parallel.
OFFSET_STEP = 0.05  # Rugs, skirting and pictures mostly join the plane that they lie on.


def exact_planes(camera: Camera, distance: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Label the largest planes from 1, by pixel count. 0 is no plane."""
    struck = np.isfinite(distance)
    offset = -np.einsum("ij,ij->i", normals[struck], pixel_rays(camera)[struck]) * distance[struck]
    # A rounded component spans fewer than 256 values, so one integer holds all three.
    direction = np.round(normals[struck] / NORMAL_STEP).astype(np.int64) @ [1, 1 << 8, 1 << 16]
    order = np.lexsort((offset, direction))
    starts = (np.diff(direction[order]) != 0) | (np.diff(offset[order]) > OFFSET_STEP)
    group = np.empty(len(order), int)
    group[order] = np.concatenate([[0], np.cumsum(starts)])[: len(order)]
    sizes = np.bincount(group)
    largest = np.argsort(-sizes, kind="stable")[:MAX_PLANES]
    largest = largest[sizes[largest] >= SMALLEST_SHARE * distance.size]
    rank = np.zeros(len(sizes), np.uint8)
    rank[largest] = np.arange(1, len(largest) + 1)
    labels = np.zeros(distance.shape, np.uint8)
    labels[struck] = rank[group]
    return labels
