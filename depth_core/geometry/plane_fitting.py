"""Grows planes from seed regions of a small depth or range image, by robust fitting.

A plane is held as the vector q for which q · point = 1. Then q · point - 1 is the relative error of a
pixel's distance, which is how both sensors err, and the fit is linear.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from .cameras import Camera, pixel_rays
from .plane_outline import outline_of
from .planes import MAX_PLANES, Plane, Planes, kind_of

# A plane has at least so many pixels, and this share of the view.
FEWEST_PIXELS = 12
SMALLEST_SHARE = 0.003

# Cosines of the widest angles between a plane's normal and
NORMAL_AGREEMENT = np.cos(np.radians(28))  # a pixel's local normal,
LEVEL_AGREEMENT = np.cos(np.radians(9))  # the vertical, for a pixel that is known to be level,
FRINGE_AGREEMENT = np.cos(np.radians(15))  # and the normal of its own fringe.

TILE = 6  # pixels on a side of a square seed
LEAST_FREE_TILE_SHARE = 0.7
LEAST_SEED_INLIERS = 0.6  # the share of a seed's free pixels that its own plane must fit
FEWEST_REFITS, MOST_REFITS = 3, 12  # A plane seeded on a verge needs many to settle on the road.
GROWING_FIT_PIXELS, FINAL_FIT_PIXELS = 500, 1000  # A fit takes at most so many, evenly spaced.
SEED_FIT_ROUNDS, REFIT_ROUNDS = 3, 2  # of reweighted least squares
OUTLIER_PENALTY = 9  # A pixel's weight is halved at an error of a third of its tolerance.
RIDGE = 1e-9  # keeps the normal equations solvable

# In multiples of a pixel's tolerance.
FRINGE_MISFIT = 2  # the median distance from a plane within which pixels are its fringe
FULL_SIZE_MISFIT = 1.5  # allowed to the pixels of the instance map
SIZE_BONUS = 0.5  # for a plane e times larger

EDGE_RATIO = 3  # A step to a neighbour crosses an edge if its square is this many times the opposite step's.


class PlaneFitter:
    def __init__(self, camera: Camera, distance: np.ndarray, tolerance: np.ndarray | float) -> None:
        """`distance` is not finite where unknown. `tolerance` is the relative error that a plane's pixels may have."""
        self.camera = camera
        known = np.isfinite(distance)
        points = pixel_rays(camera) * np.where(known, distance, 0)[..., None]
        # These have one entry for each pixel, in flat order.
        self._points = points.reshape(-1, 3)
        self._normals = _local_normals(points).reshape(-1, 3)
        self._tolerance = np.broadcast_to(np.where(known, tolerance, 1), known.shape).ravel().astype(np.float32)
        self._normal_agreement = np.full(known.size, NORMAL_AGREEMENT, np.float32)
        self._free = known.ravel().copy()  # known, and not yet on a plane
        self._view_shares = camera.pixel_shares().ravel()
        self._found: list[np.ndarray] = []

    def assume_level(self, mask: np.ndarray, up: np.ndarray) -> None:
        """Trust that these pixels are on level surfaces, rather than their noisy local normals."""
        self._normals[mask.ravel()] = up
        self._normal_agreement[mask.ravel()] = LEVEL_AGREEMENT

    def grow_from(self, seeds: Iterable[np.ndarray]) -> None:
        """Try each seed, an array of flat pixel indices, in turn. One on a plane already found adds nothing."""
        for seed in seeds:
            free = seed[self._free[seed]]
            if len(self._found) == MAX_PLANES or len(free) < max(len(seed) / 2, FEWEST_PIXELS):
                continue
            plane = self._fit(free, SEED_FIT_ROUNDS)
            if self._are_inliers(plane, free).mean() < LEAST_SEED_INLIERS:
                continue
            plane, members = self._grown(plane)
            if self._is_large(members):
                self._free[members] = False
                if not any(self._is_fringe_of(earlier, plane, members) for earlier in self._found):
                    self._found.append(plane)

    def grow_from_tiles(self) -> None:
        """Seed from small squares of what is left, those that the most other squares agree with first."""
        tiles = _tiles(self.camera.height, self.camera.width)
        tiles = tiles[self._free[tiles].mean(1) > LEAST_FREE_TILE_SHARE]
        points = (self._points[tiles] * self._free[tiles][..., None]).astype(float)
        planes = np.linalg.solve(points.swapaxes(1, 2) @ points + RIDGE * np.eye(3), points.sum(1)[..., None])[..., 0]
        middles = tiles[:, TILE * (TILE + 1) // 2]
        support = (np.abs(planes @ self._points[middles].T - 1) < self._tolerance[middles]).sum(1)
        self.grow_from(tiles[np.argsort(-support, kind="stable")])

    def planes(self, distance: np.ndarray, up: np.ndarray, camera_height: float | None) -> Planes:
        """Share the pixels out among the planes found. The instance map has the size of this `distance`."""
        labels, members = self._assigned_pixels()
        vectors = np.zeros((len(self._found) + 1, 3), np.float32)  # by label; zero for no plane, and for a small one
        for label, pixels in members.items():
            vectors[label] = self._fit(_thinned(pixels, FINAL_FIT_PIXELS), REFIT_ROUNDS)
        is_kept = vectors[labels].any(2)
        camera = self.camera.resized(distance.shape[1], distance.shape[0])
        labels = self._enlarged(labels * is_kept, vectors, distance, camera)

        ids = np.zeros(len(vectors), np.uint16)  # by label
        planes: list[Plane] = []
        for label, pixels in members.items():
            equation = _equation_of(vectors[label].astype(float))
            outline = outline_of(equation, self._points[pixels], labels == label, camera)
            if outline.area > 0:
                plane_id = len(planes) + 1
                ids[label] = plane_id
                kind = kind_of(equation, up, camera_height)
                planes.append(Plane(plane_id, kind, equation, outline.corners, outline.area))
        return Planes(tuple(planes), ids.take(labels))

    def _grown(self, plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The plane and its inliers among the free pixels, refitted to them until they stop growing."""
        free = np.flatnonzero(self._free)
        members = free[self._are_inliers(plane, free)]
        for refit in range(1, MOST_REFITS + 1):
            size_before = len(members)
            if size_before < FEWEST_PIXELS:
                break
            plane = self._fit(_thinned(members, GROWING_FIT_PIXELS), REFIT_ROUNDS)
            members = free[self._are_inliers(plane, free)]
            if refit >= FEWEST_REFITS and len(members) <= size_before:
                break
        return plane, members

    def _assigned_pixels(self) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """A map of labels, which count the planes found from 1; and the large ones' pixels by label, largest first."""
        all_pixels = np.arange(self._free.size)
        inliers = [self._are_inliers(plane, all_pixels) for plane in self._found]
        costs = [np.ones(self._free.size)]  # of being on no plane
        for plane, fits in zip(self._found, inliers, strict=True):
            misfit = np.abs(self._points @ plane - 1) / self._tolerance
            # Where two planes both fit, the larger is favoured, or noise would dapple one with the other.
            costs.append(np.where(fits, misfit - SIZE_BONUS * np.log1p(fits.sum()), np.inf))
        labels = np.argmin(costs, 0).astype(np.uint8).reshape(self.camera.height, self.camera.width)
        labels = cv2.medianBlur(labels, 3)

        members = {label: np.flatnonzero((labels.ravel() == label) & fits) for label, fits in enumerate(inliers, 1)}
        by_size = sorted(members, key=lambda label: len(members[label]), reverse=True)
        return labels, {label: members[label] for label in by_size if self._is_large(members[label])}

    def _fit(self, pixels: np.ndarray, rounds: int) -> np.ndarray:
        points = self._points[pixels].astype(float)
        tolerance = self._tolerance[pixels]
        weights = 1 / tolerance**2
        for _ in range(rounds):
            weighted = points.T * weights
            plane = np.linalg.solve(weighted @ points + RIDGE * np.eye(3), weighted.sum(1))
            weights = 1 / (tolerance**2 + OUTLIER_PENALTY * (points @ plane - 1) ** 2)
        return plane.astype(np.float32)

    def _are_inliers(self, plane: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        near = np.abs((self._points @ plane)[pixels] - 1) < self._tolerance[pixels]
        parallel = np.abs(self._normals @ plane)[pixels] > self._normal_agreement[pixels] * np.linalg.norm(plane)
        return near & parallel

    def _is_large(self, members: np.ndarray) -> bool:
        return len(members) >= FEWEST_PIXELS and self._view_shares[members].sum() >= SMALLEST_SHARE

    def _is_fringe_of(self, earlier: np.ndarray, plane: np.ndarray, members: np.ndarray) -> bool:
        """A surface that bows a little leaves pixels just out of tolerance, which would make it a second plane."""
        parallel = earlier @ plane > FRINGE_AGREEMENT * np.linalg.norm(earlier) * np.linalg.norm(plane)
        if not parallel:
            return False
        misfit = np.abs(self._points[members] @ earlier - 1) / self._tolerance[members]
        return bool(np.median(misfit) < FRINGE_MISFIT)

    def _enlarged(self, labels: np.ndarray, vectors: np.ndarray, distance: np.ndarray, camera: Camera) -> np.ndarray:
        """Labels at the size of `camera`. Each pixel takes the plane, of the cells around it, that fits it best."""
        size = (camera.width, camera.height)
        rays = pixel_rays(camera)
        tolerance = cv2.resize(self._tolerance.reshape(labels.shape), size, interpolation=cv2.INTER_NEAREST_EXACT)
        least_misfit = FULL_SIZE_MISFIT * tolerance
        enlarged = np.zeros(distance.shape, np.uint16)
        # The lowest and the highest label nearby stand for all the neighbours.
        neighbours = np.ones((3, 3), np.uint8)
        lowest = cv2.erode(labels - np.uint8(1), neighbours) + np.uint8(1)  # 0 wraps round, and so comes last
        highest = cv2.dilate(labels, neighbours)
        for cells in (labels, lowest, highest):
            candidate: np.ndarray = cv2.resize(cells, size, interpolation=cv2.INTER_NEAREST_EXACT)
            with np.errstate(invalid="ignore"):
                misfit = np.abs(np.einsum("ijk,ijk->ij", vectors.take(candidate, 0), rays) * distance - 1)
            better = (misfit < least_misfit) & (candidate > 0)
            np.copyto(enlarged, candidate, where=better)
            np.copyto(least_misfit, misfit, where=better)
        return enlarged


def _equation_of(plane: np.ndarray) -> np.ndarray:
    """As `Plane` holds it."""
    return np.append(-plane, 1) / np.linalg.norm(plane)


def _thinned(pixels: np.ndarray, most: int) -> np.ndarray:
    return pixels[:: len(pixels) // most + 1]


def _tiles(height: int, width: int) -> np.ndarray:
    """The flat pixel indices of each whole tile, N×TILE²."""
    rows, columns = height // TILE, width // TILE
    index = np.arange(height * width).reshape(height, width)[: rows * TILE, : columns * TILE]
    return index.reshape(rows, TILE, columns, TILE).swapaxes(1, 2).reshape(-1, TILE * TILE)


def _local_normals(points: np.ndarray) -> np.ndarray:
    """From the nearer neighbour on each axis, so that the pixels along an edge get their own surface's normal."""
    tangents = []
    for axis in (0, 1):
        after = np.roll(points, -1, axis) - points
        before = points - np.roll(points, 1, axis)
        after_squared, before_squared = (np.einsum("ijk,ijk->ij", step, step)[..., None] for step in (after, before))
        after_is_on_surface = after_squared < EDGE_RATIO * before_squared
        before_is_on_surface = before_squared < EDGE_RATIO * after_squared
        tangents.append(after * after_is_on_surface + before * before_is_on_surface)
    normals = np.cross(*tangents)
    return normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-20)


def sampled(image: np.ndarray, camera: Camera) -> np.ndarray:
    """A map at a smaller camera's size. Interpolating keeps each value on its pixel's ray, and unknowns unknown."""
    return cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_LINEAR)
