"""Grows planes from seed regions of a small depth or range image, by robust fitting.

A plane is held as the vector q for which q · point = 1. Then q · point - 1 is the relative error of a
pixel's distance, which is how both sensors err, and the fit is linear.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from .cameras import Camera, pixel_rays
from .planes import MAX_PLANES, Plane, Planes, kind_of, outline_of

SMALLEST_SHARE = 0.003  # of the view
FEWEST_PIXELS = 12
SEED_AGREEMENT = 0.6
NORMAL_AGREEMENT = np.cos(np.radians(28))
LEVEL_AGREEMENT = np.cos(np.radians(9))
FRINGE_AGREEMENT = np.cos(np.radians(15))
SIZE_BONUS = 0.5  # tolerances, for a plane e times larger
FEWEST_REFITS, MOST_REFITS = 3, 12  # A plane seeded on a verge needs many to settle on the road.
TILE = 6


class PlaneFitter:
    def __init__(self, camera: Camera, distance: np.ndarray, tolerance: np.ndarray | float) -> None:
        """`distance` is not finite where unknown. `tolerance` is the relative error that a plane's pixels may have."""
        self.camera = camera
        known = np.isfinite(distance)
        points = pixel_rays(camera) * np.where(known, distance, 0)[..., None]
        self._points, self._normals = points.reshape(-1, 3), _local_normals(points).reshape(-1, 3)
        self._tolerance = np.broadcast_to(np.where(known, tolerance, 1), known.shape).ravel().astype(np.float32)
        self._agreement = np.full(known.size, NORMAL_AGREEMENT, np.float32)
        self._free = known.ravel().copy()
        self._shares = camera.pixel_shares().ravel()
        self._found: list[np.ndarray] = []

    def assume_level(self, mask: np.ndarray, up: np.ndarray) -> None:
        """Trust that these pixels are on level surfaces, rather than their noisy local normals."""
        self._normals[mask.ravel()], self._agreement[mask.ravel()] = up, LEVEL_AGREEMENT

    def grow_from(self, seeds: Iterable[np.ndarray]) -> None:
        """Try each seed, an array of flat pixel indices, in turn. One on a plane already found adds nothing."""
        for seed in seeds:
            free = seed[self._free[seed]]
            if len(self._found) == MAX_PLANES or len(free) < max(len(seed) / 2, FEWEST_PIXELS):
                continue
            plane = self._fit(free, rounds=3)
            if self._agreeing(plane, free).mean() < SEED_AGREEMENT:
                continue
            pool = np.flatnonzero(self._free)
            members = pool[self._agreeing(plane, pool)]
            for refit in range(1, MOST_REFITS + 1):
                if (before := len(members)) < FEWEST_PIXELS:
                    break
                plane = self._fit(members[:: before // 500 + 1], rounds=2)
                members = pool[self._agreeing(plane, pool)]
                if refit >= FEWEST_REFITS and len(members) <= before:
                    break
            if self._is_large(members):
                self._free[members] = False
                if not any(self._is_fringe_of(earlier, plane, members) for earlier in self._found):
                    self._found.append(plane)

    def grow_from_tiles(self) -> None:
        """Seed from small squares of what is left, those that the most other squares agree with first."""
        rows, columns = self.camera.height // TILE, self.camera.width // TILE
        index = np.arange(self._free.size).reshape(self.camera.height, -1)[: rows * TILE, : columns * TILE]
        tiles = index.reshape(rows, TILE, columns, TILE).swapaxes(1, 2).reshape(-1, TILE * TILE)
        tiles = tiles[self._free[tiles].mean(1) > 0.7]
        points = (self._points[tiles] * self._free[tiles][..., None]).astype(float)
        planes = np.linalg.solve(points.swapaxes(1, 2) @ points + 1e-9 * np.eye(3), points.sum(1)[..., None])[..., 0]
        middles = tiles[:, TILE * (TILE + 1) // 2]
        support = (np.abs(planes @ self._points[middles].T - 1) < self._tolerance[middles]).sum(1)
        self.grow_from(tiles[np.argsort(-support, kind="stable")])

    def planes(self, distance: np.ndarray, up: np.ndarray, camera_height: float | None) -> Planes:
        """Share the pixels out among the planes found. The instance map has the size of this `distance`."""
        shape, everything = (self.camera.height, self.camera.width), np.arange(self._free.size)
        agreeing = [self._agreeing(plane, everything) for plane in self._found]
        # Where two planes both fit, the larger is favoured, or noise would dapple one with the other.
        costs = [
            np.where(
                fits, np.abs(self._points @ plane - 1) / self._tolerance - SIZE_BONUS * np.log1p(fits.sum()), np.inf
            )
            for plane, fits in zip(self._found, agreeing, strict=True)
        ]
        labels = np.argmin([np.ones(self._free.size), *costs], 0).astype(np.uint8).reshape(shape)
        labels = cv2.medianBlur(labels, 3)
        members = [np.flatnonzero((labels.ravel() == label) & fits) for label, fits in enumerate(agreeing, 1)]
        kept = [
            index
            for index in np.argsort([-len(pixels) for pixels in members], kind="stable")
            if self._is_large(members[index])
        ]
        vectors = np.zeros((len(members) + 1, 3), np.float32)
        for index in kept:
            vectors[index + 1] = self._fit(members[index][:: len(members[index]) // 1000 + 1], rounds=2)
        labels, camera = (
            self._enlarged(labels * vectors[labels].any(2), vectors, distance),
            self.camera.resized(*distance.shape[::-1]),
        )

        ids = np.zeros(len(vectors), np.uint16)
        planes: list[Plane] = []
        for index in kept:
            vector = vectors[index + 1].astype(float)
            equation = np.append(-vector, 1) / np.linalg.norm(vector)
            outline, area = outline_of(equation, self._points[members[index]], labels == index + 1, camera)
            if area > 0:
                ids[index + 1] = len(planes) + 1
                planes.append(Plane(len(planes) + 1, kind_of(equation, up, camera_height), equation, outline, area))
        return Planes(tuple(planes), ids.take(labels))

    def _fit(self, pixels: np.ndarray, rounds: int) -> np.ndarray:
        points, tolerance = self._points[pixels].astype(float), self._tolerance[pixels]
        weights = 1 / tolerance**2
        for _ in range(rounds):
            weighted = points.T * weights
            plane = np.linalg.solve(weighted @ points + 1e-9 * np.eye(3), weighted.sum(1))
            weights = 1 / (tolerance**2 + 9 * (points @ plane - 1) ** 2)
        return plane.astype(np.float32)

    def _agreeing(self, plane: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        near = np.abs((self._points @ plane)[pixels] - 1) < self._tolerance[pixels]
        return near & (np.abs(self._normals @ plane)[pixels] > self._agreement[pixels] * np.linalg.norm(plane))

    def _is_large(self, members: np.ndarray) -> bool:
        return len(members) >= FEWEST_PIXELS and self._shares[members].sum() >= SMALLEST_SHARE

    def _is_fringe_of(self, earlier: np.ndarray, plane: np.ndarray, members: np.ndarray) -> bool:
        """A surface that bows a little leaves pixels just out of tolerance, which would make it a second plane."""
        parallel = earlier @ plane > FRINGE_AGREEMENT * np.linalg.norm(earlier) * np.linalg.norm(plane)
        return bool(parallel and np.median(np.abs(self._points[members] @ earlier - 1) / self._tolerance[members]) < 2)

    def _enlarged(self, labels: np.ndarray, vectors: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Each pixel takes the plane, among those of the cells around it, that fits it best."""
        size = distance.shape[::-1]
        rays = pixel_rays(self.camera.resized(*size))
        best = 1.5 * cv2.resize(self._tolerance.reshape(labels.shape), size, interpolation=cv2.INTER_NEAREST_EXACT)
        enlarged, neighbours = np.zeros(distance.shape, np.uint16), np.ones((3, 3), np.uint8)
        lowest = cv2.erode(labels - np.uint8(1), neighbours) + np.uint8(1)  # 0 wraps round, and so comes last
        for cells in (labels, lowest, cv2.dilate(labels, neighbours)):
            candidate: np.ndarray = cv2.resize(cells, size, interpolation=cv2.INTER_NEAREST_EXACT)
            with np.errstate(invalid="ignore"):
                misfit = np.abs(np.einsum("ijk,ijk->ij", vectors.take(candidate, 0), rays) * distance - 1)
            better = (misfit < best) & (candidate > 0)
            np.copyto(enlarged, candidate, where=better)
            np.copyto(best, misfit, where=better)
        return enlarged


def _local_normals(points: np.ndarray) -> np.ndarray:
    """From the nearer neighbour on each axis, so that the pixels along an edge get their own surface's normal."""
    tangents = []
    for axis in (0, 1):
        after, before = np.roll(points, -1, axis) - points, points - np.roll(points, 1, axis)
        lengths = [np.einsum("ijk,ijk->ij", step, step)[..., None] for step in (after, before)]
        tangents.append(after * (lengths[0] < 3 * lengths[1]) + before * (lengths[1] < 3 * lengths[0]))
    normals = np.cross(*tangents)
    return normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-20)


def sampled(image: np.ndarray, camera: Camera) -> np.ndarray:
    """A map at a smaller camera's size. Interpolating keeps each value on its pixel's ray, and unknowns unknown."""
    return cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_LINEAR)
